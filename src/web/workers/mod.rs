//! The web workers, from both sides. One, the desk, checks scenarios and replays runs; the rest are the pool, which
//! computes. A long computation therefore never holds up an error message or an animation.

mod channel;
mod desk;
mod opening;
mod pool;
pub mod protocol;
mod server;

pub use channel::Signal;
pub use desk::Desk;
pub use pool::Pool;
pub use server::serve;
