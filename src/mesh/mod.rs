//! Replicated operators on a network whose nodes fail: Kurose et al., "Adaptive Data Stream Processing for Hybrid
//! Coalition Networks", section III.

pub mod exact;
pub mod metrics;
mod placement;
mod routes;
pub mod scene;
pub mod settings;
pub mod simulation;
mod solve;

pub use settings::Settings;
pub use solve::solve;
