//! The page, with the engine of the offload study.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::start(headwater::study::Engine::OFFLOAD);
}
