//! Results in words and tables.

mod answer;
mod csv;
pub mod method;
pub mod numbers;
mod table;

pub use answer::answer;
pub use csv::to_csv;
pub use table::{Table, warnings};
