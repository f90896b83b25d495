//! The running system (sections 2, 3.6 and 4): a sensor proxy and a stream engine that watch a simulated field, and
//! move operators while its queries run.
//!
//! `proxy` and `engine` do not know each other, only the traits in `interfaces`. Neither sees the field's true
//! conditions: `simulation` hands them what their monitors have counted, and carries out what they decide.

mod changes;
mod engine;
mod interfaces;
mod load;
pub mod log;
mod monitor;
mod optimizers;
mod proxy;
pub mod report;
pub mod settings;
pub mod simulation;
mod statistics;
mod wrapper;

pub(super) use optimizers::Control;
pub use settings::Running;
