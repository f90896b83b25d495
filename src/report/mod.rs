//! Results in words and tables.

mod csv;
pub mod numbers;
mod studies;
mod table;

pub use csv::to_csv;
pub use studies::{Method, answer, method};
pub use table::{Table, warnings};
