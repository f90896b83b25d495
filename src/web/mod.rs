//! The page and its workers. The page edits one document and draws; the workers parse, check and compute.

mod address;
mod app;
mod browser;
mod form;
pub mod paint;
mod session;
mod view;
pub mod workers;

/// Starts the page.
pub fn start() {
    std::panic::set_hook(Box::new(|panic| browser::show_crash(&panic.to_string())));
    browser::root().into_iter().for_each(|root| _ = yew::Renderer::<app::App>::with_root(root).render());
}
