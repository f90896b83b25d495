//! The page's web worker.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::workers::serve();
}
