//! The allocation model's cases.

use crate::timing::time_scenario;

pub fn measure() {
    time_scenario("allocation: the greedy search example", include_str!("../../examples/lindner-greedy-search.toml"));
}
