//! The LRU cache, fork and join, and the virtual cluster in a network.

use proptest::prelude::*;
use serde_json::json;

use super::{SYSTEM, simulated};
use crate::support::{
    assert_near, assert_refusals, assert_simulated, changed, exact, example, has_warning, mean, point, run, seeded,
};

fn with_cache(cache: &str) -> String {
    format!("cluster={{ service_rate = 14, matches = 5, image_size = '40 kbit', cache = {{ {cache} }} }}")
}

#[test]
fn the_simulated_cache_agrees_with_ches_approximation() {
    // Worked out apart, with a term for every image.
    for (cache, hit_rate) in [
        ("capacity = 300, images = 1000, zipf = 0", 0.3),
        ("capacity = 1000, images = 10000, zipf = 0.8", 0.436_660),
        ("capacity = 100, images = 100000, zipf = 1.2", 0.605_672),
    ] {
        let result = simulated(&[&with_cache(cache), "routing.policy=fixed", "replications=3"]);
        assert_near(result.metrics["hit_rate"].approx.unwrap(), hit_rate, 1e-5);
        assert_near(mean(&result, "hit_rate"), hit_rate, 0.004);
        assert_near(mean(&result, "delay") / result.metrics["delay"].approx.unwrap(), 1.0, 0.04);
    }
}

#[test]
fn a_cache_that_fills_slowly_is_warned_of() {
    let result = point(SYSTEM, &[&with_cache("capacity = 50000, images = 100000"), "replications=1"]);
    assert!(has_warning(&result, "the cache takes"));
}

#[test]
fn fork_and_join_hides_the_shorter_branch() {
    let lone = ["sensor=[{ rate = 0.002, size = '100 kbit', share = 1 }]", "duration=1e7 s", "routing.policy=fixed"];
    let result = simulated(&[&lone[..], &["cluster.fork_join=true"]].concat());
    // The download and the work on the cached 80% are exponential, so the shorter takes 1 / (25 + 14 / 0.8).
    assert_simulated(&result, "delay", 1.0 / 30.0 + 1.0 / 25.0 + 1.0 / 14.0 - 1.0 / (25.0 + 14.0 / 0.8));
    assert_eq!((result.metrics["delay"].exact, result.metrics["best_fixed_delay"].exact), (None, None));
}

#[test]
fn every_policy_accounts_for_every_tuple_with_all_features_at_once() {
    let cluster = "cluster={ service_rate = 16, node_rate = 4, matches = 5, image_size = '80 kbit', fork_join = true, \
                   cache = { capacity = 300, images = 1000 } }";
    let policies = "sweep={ load = [0.3, 1.3, 4], 'routing.policy' = ['fixed', 'min-delay', 'backpressure', \
                    'backpressure-lifo', 'backpressure-delay', 'bwar'] }";
    let short = [cluster, policies, "replications=1", "warmup=0 s", "duration=1000 s", "sensor.1.node=8"];
    let points = run(example("offload-virtual-cluster"), &short).points;
    for (policies, is_carried) in points.chunks(6).zip([true, true, false]) {
        let counted = |point| (mean(point, "throughput") * 1000.0 + mean(point, "undelivered")).round();
        assert!(policies.iter().all(|point| counted(point) == counted(&policies[0])));
        assert!(policies[2..].iter().all(|point| (mean(point, "undelivered") < 200.0) == is_carried));
    }
}

/// Sensors at both ends of a row of five nodes, whose links serve 10 tuples a second.
const ROW: &str = r#"
    study = "offload"
    replications = 0
    network = { grid = { rows = 1, columns = 5, spacing = "100 m" }, rate = "1 Mbit/s" }
    sensor = [{ node = 0, rate = 4, size = "100 kbit", share = 1 }, { node = 4, rate = 6, size = "100 kbit", share = 1 }]
    uplink.rate = "500 kbit/s"
    downlink.rate = "2000 kbit/s"
    cluster = { service_rate = "30/s", matches = 5, hit_rate = 1, image_size = "80 kbit" }
"#;

#[test]
fn tuples_cross_each_real_hop_to_the_head() {
    let result = point(ROW, &["cluster.head=1", "routing.policy=fixed", "replications=10", "duration=4000 s"]);
    let backlog = 4.0 / 6.0 + 3.0 * 6.0 / 4.0 + 10.0 / 20.0;
    assert_near(exact(&result, "backlog"), backlog, 1e-12);
    assert_simulated(&result, "backlog", backlog);
    // Two links and the uplink carry 25 tuples a second.
    assert_near(exact(&result, "headroom"), 2.5, 1e-9);
}

#[test]
fn the_head_is_nearest_to_the_traffic_and_members_are_well_connected() {
    assert_eq!(point(ROW, &[]).detail["cluster"], json!({ "head": "4", "members": ["4"], "hops": 4 }));
    // The fourth member closes a square, where another neighbour of the head would have only one link.
    let cluster = &point(example("offload-virtual-cluster"), &["replications=0"]).detail["cluster"];
    assert_eq!(cluster["members"], json!(["8", "2", "7", "1"]));
    // Node 9 is cut off from the rest in one direction, so it cannot gather a second member.
    let links = "network.links=[{ from = 4, to = 9, one_way = true }, { from = 0, to = 9, one_way = true }]";
    let spur = [links, "sensor.1.rate=4", "network.links.0.rate=9 Mbit/s", "network.links.1.rate=9 Mbit/s"];
    assert_eq!(point(ROW, &spur).detail["cluster"]["head"], "9");
    assert_eq!(point(ROW, &[&spur[..], &["cluster.node_rate=15"]].concat()).detail["cluster"]["head"], "0");
}

#[test]
fn unsound_clusters_are_refused() {
    let cases = [
        ("manet.rate=1 Mbit/s", "cannot be combined with a network"),
        ("sensor=[{ rate = 1, size = '1 kbit' }]", "sensor.0.node: is missing"),
        ("cluster.head=5", "is not a node"),
        ("cluster.node_rate=5", "needs 6 members"),
        ("cluster.node_rate=1e-3", "the limit is 1000"),
        ("network.range=5 m", "no node that every sensor can reach"),
    ];
    assert_refusals(ROW, &cases);
    let cases = [
        ("sensor.0.node=3", "there is no network"),
        ("cluster.cache={ capacity = 5, images = 9 }", "cannot be combined with cluster.cache"),
        ("cluster={ service_rate = 1, matches = 1, image_size = '1 bit' }", "cluster.hit_rate: is missing"),
        (&with_cache("capacity = 9, images = 9"), "must be less than the 9 images"),
    ];
    assert_refusals(SYSTEM, &cases);
    assert_refusals(
        &changed(SYSTEM, &[&with_cache("capacity = 5, images = 9")]),
        &[("cluster.matches=2.5", "whole number")],
    );
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn in_a_network_the_optimum_is_gallagers_and_no_split_beats_it(nodes in prop::array::uniform3(0..24), load in 0.2..0.85) {
        let placed = [0, 1, 2].map(|sensor| format!("sensor.{sensor}.node={}", nodes[sensor]));
        let scenario = changed(example("offload-virtual-cluster"), &[&placed[0], &placed[1], &placed[2], "replications=0"]);
        let scenario = changed(&scenario, &[&format!("load={}", load * exact(&point(&scenario, &[]), "headroom"))]);
        let best = point(&scenario, &[]);
        let ratio = best.detail["gallager_final"].as_f64().unwrap() / exact(&best, "backlog");
        prop_assert!((1.0 - 1e-9..1.001).contains(&ratio), "{ratio}");
        let steps = "[0, 0.2, 0.4, 0.6, 0.8, 1]";
        let sweep = format!("sweep={{ 'sensor.0.share' = {steps}, 'sensor.1.share' = {steps}, 'sensor.2.share' = {steps} }}");
        for fixed in run(&scenario, &["routing.policy=fixed", &sweep]).points {
            prop_assert!(fixed.metrics.get("delay").is_none_or(|delay| delay.exact.unwrap() >= exact(&best, "delay") * (1.0 - 1e-9)));
        }
    }
}
