//! The page, with the engine of the mesh study.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::start(headwater::study::Engine::MESH);
}
