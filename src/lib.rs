//! Operator allocation, offloading and replication for stream queries in sensor and mobile wireless networks.
//!
//! A [`Scenario`] goes in, and [`Results`] come out.
//!
//! ```
//! let scenario = headwater::Scenario::parse(
//!     r#"
//!     study = "mesh"
//!     network.grid = { rows = 1, columns = 3, spacing = "100 m" }
//!     churn = { dynamicity = 0.25, start = "steady" }
//!     operator = [
//!         { name = "camera", kind = "source", nodes = [0], rate = "1/s", size = "512 B" },
//!         { name = "display", kind = "sink", nodes = [2] },
//!     ]
//!     "#,
//! )?;
//! // The one relay is up three quarters of the time.
//! assert_eq!(scenario.run().points[0].metrics["delivery"].exact, Some(0.75));
//! # Ok::<(), headwater::Refusal>(())
//! ```
//!
//! Only the items on this page are the library's interface. The hidden modules serve the project's own programs and
//! tests, and may change at any time.

pub use base::{Problem, Refusal};
pub use scenario::Scenario;
pub use sim::Status;
pub use study::{Metric, PointResult, Results};

// Each module uses only those above it, and the three models do not use each other.
#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod sim;

#[doc(hidden)]
pub mod network;

#[doc(hidden)]
pub mod query;

#[doc(hidden)]
pub mod allocation;
#[doc(hidden)]
pub mod mesh;
#[doc(hidden)]
pub mod routing;

#[doc(hidden)]
pub mod import;

#[doc(hidden)]
pub mod scenario;

#[doc(hidden)]
pub mod study;

#[doc(hidden)]
pub mod report;

#[doc(hidden)]
pub mod draw;

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub mod web;

#[cfg(not(target_arch = "wasm32"))]
#[doc(hidden)]
pub mod cli;
