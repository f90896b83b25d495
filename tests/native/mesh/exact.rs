//! Exact delivery and the connectivity ceiling.

use proptest::prelude::*;
use serde_json::json;

use super::grid;
use crate::support::{assert_near, assert_simulated, exact, example, has_warning, mean, point, run, seeded};

/// Dynamicity in tenths, replicas, and delivery as it was worked out apart from Headwater.
const FIGURE_5: [(usize, usize, f64); 16] = [
    (1, 1, 0.7366),
    (1, 2, 0.9506),
    (1, 3, 0.973),
    (1, 5, 0.9757),
    (3, 1, 0.3688),
    (3, 2, 0.6275),
    (3, 3, 0.7057),
    (3, 5, 0.7348),
    (6, 1, 0.1186),
    (6, 2, 0.2041),
    (6, 3, 0.2403),
    (6, 5, 0.2628),
    (9, 1, 0.0243),
    (9, 2, 0.0388),
    (9, 3, 0.0439),
    (9, 5, 0.0466),
];

#[test]
fn figure_5_has_the_independent_values_and_the_papers_findings() {
    let results = run(example("kurose-figure5"), &[]);
    let delivery = |tenths: usize, replicas: usize| exact(&results.points[tenths * 5 + replicas - 1], "delivery");
    for (tenths, replicas, wanted) in FIGURE_5 {
        assert_near(delivery(tenths, replicas), wanted, 3e-4);
    }
    assert_near(exact(&results.points[15], "ceiling"), 0.738_2, 1e-4);
    for replicas in 1..=5 {
        assert_eq!((delivery(0, replicas), delivery(10, replicas)), (1.0, 0.0));
    }
    // More replicas deliver more, with diminishing returns.
    for tenths in 1..10 {
        let gains = [1, 2, 3, 4].map(|replicas| delivery(tenths, replicas + 1) - delivery(tenths, replicas));
        assert!(gains.is_sorted_by(|a, b| a > b) && gains[3] > 0.0, "{gains:?}");
    }
    for point in &results.points {
        assert_simulated(point, "delivery", exact(point, "delivery"));
        assert_simulated(point, "ceiling", exact(point, "ceiling"));
    }
}

#[test]
fn steady_churn_with_failing_ends_has_the_independent_values() {
    let scenario = [
        "network.grid={ rows = 4, columns = 4, spacing = 100 }",
        "operator=[{ name = 's', kind = 'source', nodes = [5], rate = 0.5, size = '512 B' }, { name = 'A' }, { name = 'B' }, { name = 'k', kind = 'sink', nodes = [15] }]",
        "churn={ start = 'steady', endpoints_fail = true, cycle = 50 }",
        "sweep={ 'churn.dynamicity' = [0.1, 0.3], 'placement.replicas' = [1, 3] }",
    ];
    for (point, wanted) in
        run(&grid(), &scenario).points.iter().zip([0.646_157_079, 0.795_712_268, 0.194_169_856, 0.364_593_155])
    {
        assert_near(exact(point, "delivery"), wanted, 1e-8);
        assert_simulated(point, "delivery", wanted);
    }
}

#[test]
fn outages_warm_up_and_pinned_replicas_agree_with_the_simulation() {
    let outages = "churn.outages=[{ node = 1, from = 20, to = 90 }, { node = 23, from = 70 }, { node = 24, from = 150, to = 160 }]";
    let result = point(&grid(), &[outages, "warmup=40 s", "operator.B.nodes=[12, 0]", "replications=3000"]);
    assert!(exact(&result, "delivery") < exact(&point(&grid(), &["replications=0"]), "delivery") - 0.2);
    assert_simulated(&result, "delivery", exact(&result, "delivery"));
}

#[test]
fn any_network_of_25_nodes_is_solved_and_so_is_any_without_churn() {
    // In a complete graph only the replicas matter.
    let complete = point(&grid(), &["network.range=1 km", "churn.start=steady", "replications=0"]);
    assert_near(exact(&complete, "delivery"), 0.91 * 0.91 * 0.91, 1e-12);
    let large = ["network.grid.rows=100", "network.grid.columns=100", "replications=2", "duration=40 s"];
    let calm = point(&grid(), &[&large[..], &["churn.dynamicity=0"]].concat());
    assert_eq!((exact(&calm, "delivery"), mean(&calm, "delivery")), (1.0, 1.0));
    let churning = point(&grid(), &large);
    assert!(churning.metrics["delivery"].exact.is_none() && has_warning(&churning, "too many possible components"));
}

const NODES: usize = 7;

proptest! {
    #![proptest_config(seeded(60))]

    /// Node 0 is the source and node 1 the sink. Two operators get two replicas each, in every possible way.
    #[test]
    fn exact_delivery_is_the_sum_over_every_state_and_placement(
        links in prop::collection::btree_set((0..NODES, 0..NODES), 4..16),
        dynamicity in 0.05..0.9f64,
        endpoints_fail: bool,
    ) {
        let links: Vec<(usize, usize)> = links.into_iter().filter(|(a, b)| a != b).chain([(0, 2)]).collect();
        let pairs: Vec<u32> = (0..1u32 << NODES).filter(|pair| pair.count_ones() == 2 && pair & 3 == 0).collect();
        let placements: Vec<(u32, u32)> = pairs.iter().flat_map(|&a| pairs.iter().map(move |&b| (a, b))).filter(|(a, b)| a & b == 0).collect();
        let (mut delivery, mut ceiling) = (0.0, 0.0);
        for up in (0..1u32 << NODES).filter(|up| up & 3 == 3) {
            let fallible = (if endpoints_fail { 0 } else { 2 })..NODES;
            let chance: f64 = fallible.map(|node| if up >> node & 1 == 1 { 1.0 - dynamicity } else { dynamicity }).product();
            let grow = |reached: u32, _| links.iter().map(|(a, b)| 1 << a | 1 << b).filter(|ends| ends & up == *ends && ends & reached != 0).fold(reached, |all, ends| all | ends);
            let reached = (0..NODES).fold(1, grow);
            if reached & 2 != 0 {
                ceiling += chance;
                delivery += chance * placements.iter().filter(|(a, b)| a & reached != 0 && b & reached != 0).count() as f64 / placements.len() as f64;
            }
        }
        let scenario = json!({
            "study": "mesh", "replications": 0, "placement": { "replicas": 2 },
            "network": {
                "nodes": (0..NODES).map(|id| json!({ "id": id })).collect::<Vec<_>>(),
                "links": links.iter().map(|(from, to)| json!({ "from": from, "to": to })).collect::<Vec<_>>(),
            },
            "churn": { "dynamicity": dynamicity, "start": "steady", "endpoints_fail": endpoints_fail },
            "operator": [
                { "name": "s", "kind": "source", "nodes": [0], "rate": 1, "size": "1 B" }, { "name": "A" }, { "name": "B" },
                { "name": "k", "kind": "sink", "nodes": [1] },
            ],
        });
        let result = point(&scenario.to_string(), &[]);
        assert_near(exact(&result, "delivery"), delivery, 1e-12);
        assert_near(exact(&result, "ceiling"), ceiling, 1e-12);
    }
}
