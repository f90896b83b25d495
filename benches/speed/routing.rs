//! The routing model's cases.

use crate::timing::time_scenario;

pub fn measure() {
    time_scenario("offload: the policies example", include_str!("../../examples/kurose-policies.toml"));
}
