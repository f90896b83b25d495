//! The mesh model's cases.

use headwater::Scenario;

use crate::memory::time_and_weigh;
use crate::timing::{time, time_scenario};

pub fn measure() {
    time_scenario("mesh: Figure 5, 55 points × 200 runs", include_str!("../../examples/kurose-figure5.toml"));
    time_scenario("mesh: Figure 5 under AODV, 18 points × 120 runs", include_str!("../../examples/figure5-aodv.toml"));
    time_plans();
    for size in [(5, 1000, 3), (16, 1000, 3), (5, 10_000, 3), (5, 1000, 30)] {
        weigh_chain(size);
    }
    for (moves, rate) in [(false, 10.0), (false, 0.1), (true, 10.0), (true, 0.1)] {
        for (side, replications) in [(5, 100), (15, 10), (50, 1)] {
            time_frames(side, moves, rate, replications);
        }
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

/// A stream crosses a square of nodes that churn, at the same density whatever its side.
///
/// A hello costs more than a data frame, since every neighbour handles it. At the higher rate most frames of a small
/// network are data and most of a large one are hellos; at the lower rate all sizes have much the same mix.
fn time_frames(side: u32, moves: bool, rate: f64, replications: u32) {
    let (nodes, last, width) = (side * side, side * side - 1, side * 100);
    let (name, layout) = match moves {
        true => (
            "moving",
            format!(
                "random = {{ nodes = {nodes}, width = {width}, height = {width} }}\n[mobility]\nmodel = 'random-waypoint'"
            ),
        ),
        false => ("grid", format!("grid = {{ rows = {side}, columns = {side}, spacing = 100 }}")),
    };
    let text = format!(
        "study = 'mesh'
        replications = {replications}
        duration = 300
        radio.model = '802.11b'
        routing.protocol = 'aodv'
        aodv.net_diameter = 255
        churn = {{ dynamicity = 0.1, cycle = 300 }}
        operator = [
            {{ name = 'camera', kind = 'source', nodes = [0], rate = {rate}, size = '512 B' }},
            {{ name = 'display', kind = 'sink', nodes = [{last}] }},
        ]
        [network]
        range = 130
        {layout}"
    );
    let mut frames = 0.0;
    let seconds = time(&format!("mesh: scale, {name}, {rate} tuples a second, {nodes} nodes"), || {
        let results = Scenario::parse(&text).unwrap_or_else(|refusal| panic!("{refusal}")).run();
        frames = results.points[0].metrics["frames"].mean.expect("runs were made") * f64::from(replications);
    });
    if let Some(seconds) = seconds {
        println!("{:>10.0} ns   for each of {frames:.0} frames", seconds / frames * 1e9);
    }
}
