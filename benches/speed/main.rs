//! Measures speed on one thread: `cargo bench`, or `cargo bench -- WORD` for the cases whose names hold the word.

#[cfg(not(target_arch = "wasm32"))]
mod allocation;
#[cfg(not(target_arch = "wasm32"))]
mod mesh;
#[cfg(not(target_arch = "wasm32"))]
mod routing;
#[cfg(not(target_arch = "wasm32"))]
mod timing;

fn main() {
    #[cfg(not(target_arch = "wasm32"))]
    {
        allocation::measure();
        routing::measure();
        mesh::measure();
    }
}
