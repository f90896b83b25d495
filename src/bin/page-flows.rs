//! The page, with the engine of the flows study.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::start(headwater::study::Engine::FLOWS);
}
