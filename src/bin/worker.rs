//! The page's fast worker, for every study.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::worker::serve(headwater::study::Engine::ALL);
}
