//! The mesh model's cases.

use crate::memory::time_and_weigh;
use crate::timing::time_scenario;

pub fn measure() {
    time_scenario("mesh: Figure 5, 55 points × 200 runs", include_str!("../../examples/kurose-figure5.toml"));
    time_scenario("mesh: Figure 5 under AODV, 18 points × 120 runs", include_str!("../../examples/figure5-aodv.toml"));
    time_plans();
    for size in [(5, 1000, 3), (16, 1000, 3), (5, 10_000, 3), (5, 1000, 30)] {
        weigh_chain(size);
    }
}

/// Exactly-once by measured knowledge, which keeps the most state, at the usual size and at ten times each side of it.
fn weigh_chain((side, seconds, operators): (u32, u32, u32)) {
    let chain: String = (0..operators).map(|index| format!("{{ name = 'o{index}' }},")).collect();
    let text = format!(
        "study = 'mesh'
        replications = 5
        duration = {seconds}
        network.grid = {{ rows = {side}, columns = {side}, spacing = 100 }}
        churn = {{ dynamicity = 0.1, cycle = 100 }}
        placement = {{ replicas = 2, capacity = 4 }}
        routing = {{ knowledge = 'measured', guarantee = 'exactly-once' }}
        operator = [
            {{ name = 'camera', kind = 'source', nodes = [0], rate = 5, size = '512 B' }}, {chain}
            {{ name = 'display', kind = 'sink', nodes = [{}] }},
        ]",
        side * side - 1
    );
    time_and_weigh(&format!("mesh: size, {} nodes, {seconds} s, {operators} operators", side * side), &text);
}

/// Three operators between two corners, with the exact or sampled figures that go with the plan.
fn time_plans() {
    let networks = [
        ("the 5 × 5 grid", 24, "network.grid = { rows = 5, columns = 5, spacing = 100 }"),
        ("500 nodes", 499, "network.grid = { rows = 20, columns = 25, spacing = 100 }"),
        ("5,000 nodes", 4999, "network.grid = { rows = 50, columns = 100, spacing = 100 }"),
        (
            "500 moving nodes",
            499,
            "network = { random = { nodes = 500, width = 2000, height = 2000 }, range = 160 }\nmobility.model = 'random-waypoint'",
        ),
    ];
    for (name, last, network) in networks {
        for goal in ["replicas = 3", "target = 0.6", "target = 1"] {
            let text = format!(
                "study = 'mesh'
                replications = 0
                duration = 200
                churn.dynamicity = 0.3
                placement = {{ strategy = 'planned', {goal} }}
                operator = [
                    {{ name = 'camera', kind = 'source', nodes = [0], rate = 1, size = '512 B' }},
                    {{ name = 'A' }}, {{ name = 'B' }}, {{ name = 'C' }},
                    {{ name = 'display', kind = 'sink', nodes = [{last}] }},
                ]
                {network}"
            );
            time_scenario(&format!("mesh: plan, {name}, {goal}"), &text);
        }
    }
}
