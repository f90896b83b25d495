//! Queries: the graph of operators, which of them commute, and expressions.

mod commutation;
pub mod expression;
mod graph;
pub mod settings;

pub use commutation::Commutation;
pub use graph::{Arrivals, Operator, OperatorKind, Query};
