//! Networks: their nodes and links, and nodes that fail and recover.

pub mod churn;
mod listing;
mod range;
pub mod settings;
mod topology;

pub use listing::Listing;
pub use topology::{Network, Node, Position};
