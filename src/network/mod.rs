//! Networks: their nodes and links, and nodes that fail and recover.

pub mod churn;
mod listing;
mod quality;
mod range;
pub mod settings;
mod topology;

pub use listing::{Listing, Stated};
pub use quality::Quality;
pub use topology::{Link, Network, Node, Position};
