//! The page's end of its web workers. One, the desk, checks scenarios and replays runs; the rest are the pool, which
//! computes. A long computation therefore never holds up an error message or an animation.
//!
//! The first workers run the page's own module, which is small and slow, and has one study. The fast worker, which has
//! them all, takes their place once it has been fetched.

mod channel;
mod code;
mod desk;
mod errand;
mod pool;

pub use channel::Signal;
pub use code::Build;
pub use desk::Desk;
pub use errand::Errand;
pub use pool::Pool;
