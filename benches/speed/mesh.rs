//! The mesh model's cases.

use crate::timing::time_scenario;

pub fn measure() {
    time_scenario("mesh: Figure 5, 55 points × 200 runs", include_str!("../../examples/kurose-figure5.toml"));
}
