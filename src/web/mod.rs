//! The page and its workers. The page edits one document and draws; the workers parse, check and compute.

mod address;
mod app;
mod browser;
mod form;
pub mod paint;
mod session;
mod view;
pub mod workers;

/// Starts the page, or a worker where there is no page.
///
/// They are one WebAssembly module: what they share is downloaded and compiled once, and their versions cannot differ.
pub fn start() {
    if web_sys::window().is_none() {
        return workers::serve();
    }
    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    if let Some(root) = browser::root() {
        yew::Renderer::<app::App>::with_root(root).render();
    }
}
