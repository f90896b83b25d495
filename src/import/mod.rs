//! Readers of outside files. Each takes bytes or text, and fails with a message that names the line and the cause.

mod cells;
mod dates;
mod epochs;
pub mod node_list;
pub mod readings;
mod table;
pub mod text;
