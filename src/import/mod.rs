//! Readers of outside files. Each takes bytes or text, and fails with a message that names the line and the cause.

pub mod node_list;
mod table;
pub mod text;
