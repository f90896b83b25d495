//! The page and its workers. The page edits one document and draws; the workers parse, check and compute.

pub mod protocol;
pub mod worker;

#[cfg(feature = "page")]
mod address;
#[cfg(feature = "page")]
mod app;
#[cfg(feature = "page")]
mod browser;
#[cfg(feature = "page")]
mod form;
#[cfg(feature = "page")]
pub mod paint;
#[cfg(feature = "page")]
mod session;
#[cfg(feature = "page")]
mod view;
#[cfg(feature = "page")]
mod workers;

#[cfg(feature = "page")]
pub use app::start;
