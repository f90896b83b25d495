//! The page, and its web workers, which run the same module.

fn main() {
    #[cfg(target_arch = "wasm32")]
    headwater::web::start();
}
