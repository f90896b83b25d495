//! The offload study: each tuple goes up to the cloud, or through the MANET to a virtual cluster (Figure 3).

mod gallager;
pub mod metrics;
mod optimum;
pub mod scene;
pub mod settings;
pub mod simulation;
mod solve;
mod system;

pub use settings::{Policy, Settings};
pub use solve::solve;
pub use system::Station;
