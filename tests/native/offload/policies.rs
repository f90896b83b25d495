//! Backpressure's variants, control messages, percentiles and schedules.

use headwater::Status;

use super::{CHANNELS, SYSTEM, simulated};
use crate::support::{assert_near, assert_simulated, exact, example, has_warning, mean, point, run};

const BACKPRESSURE: [&str; 4] = [
    "routing.policy=backpressure",
    "routing.policy=backpressure-lifo",
    "routing.policy=backpressure-delay",
    "routing.policy=bwar",
];

#[test]
fn every_variant_carries_92_percent_of_capacity() {
    for policy in BACKPRESSURE {
        let result = simulated(&["sensor.0.rate=9", "sensor.1.rate=8", "sensor.2.rate=5", "replications=3", policy]);
        assert_near(mean(&result, "throughput"), 22.0, 0.15);
        assert!(mean(&result, "undelivered") < 100.0, "{policy}");
    }
}

#[test]
fn lifo_trades_the_tail_for_the_median() {
    let [plain, lifo] = [0, 1].map(|policy| simulated(&["load=1.8", "replications=3", BACKPRESSURE[policy]]));
    assert!(mean(&lifo, "delay_median") < 0.7 * mean(&plain, "delay_median"));
    assert!(mean(&lifo, "delay_p99") > 2.0 * mean(&plain, "delay_p99"));
    assert_eq!(mean(&lifo, "backlog"), mean(&plain, "backlog"));
}

#[test]
fn in_an_empty_system_a_duplicate_gives_the_faster_of_both_paths() {
    let result = simulated(&["load=0.0001", "duration=1e6 s", "routing.policy=bwar"]);
    // The uplink's exponential time, cut short if the three stages to the cluster all end first.
    assert_simulated(&result, "delay", (1.0 - 30.0 / 40.0 * 25.0 / 35.0 * 14.0 / 24.0) / 10.0);
}

#[test]
fn control_messages_are_counted_by_period_or_by_tuple() {
    assert_eq!(mean(&simulated(&["replications=1", "routing.policy=fixed"]), "control_messages"), 0.0);
    // Three sensors hear two values each, and two queues pass one back.
    assert_near(mean(&simulated(&["replications=1", "routing.update_period=4 s"]), "control_messages"), 2.0, 1e-2);
    // Two for each tuple, and two at each of the two queues behind the MANET.
    let result = simulated(&["replications=1", BACKPRESSURE[0]]);
    let wanted = mean(&result, "throughput") * (2.0 + 4.0 * mean(&result, "cluster_share"));
    assert_near(mean(&result, "control_messages") / wanted, 1.0, 1e-3);
}

#[test]
fn one_queue_has_exponential_percentiles_and_a_level_backlog() {
    let result = simulated(&["routing.policy=fixed", "sensor=[{ rate = 6, size = '100 kbit', share = 0 }]"]);
    assert_simulated(&result, "delay_median", std::f64::consts::LN_2 / 4.0);
    assert_simulated(&result, "delay_p99", 2.0 * std::f64::consts::LN_10 / 4.0);
    let trace = &result.detail["backlog_over_time"];
    let sum: f64 = trace["values"].as_array().unwrap().iter().map(|value| value.as_f64().unwrap()).sum();
    assert_near(sum * trace["step"].as_f64().unwrap() / 5000.0, 1.5, 0.15);
}

#[test]
fn a_fixed_split_gives_the_same_bits_with_and_without_a_queue_of_events() {
    let others: [&[&str]; 4] = [
        &[],
        &CHANNELS,
        &["cluster.hit_rate=1", "sensor.0.size=30 kbit"],
        &["cluster.node_rate=5", "downlink.channels=5"],
    ];
    for system in others {
        let fixed = [system, &["routing.policy=fixed", "replications=2"]].concat();
        // Any schedule needs events, even one that changes nothing.
        let (direct, by_events) =
            (simulated(&fixed), simulated(&[&fixed[..], &["schedule=[{ at = 1, load = 1 }]"]].concat()));
        for (name, metric) in direct.metrics {
            assert_eq!(metric.mean, by_events.metrics[name].mean, "{name}");
        }
        assert_eq!(direct.detail["backlog_over_time"], by_events.detail["backlog_over_time"]);
    }
}

#[test]
fn a_passing_overload_drains_as_a_fluid_would() {
    let surge = "schedule=[{ at = 500, load = 3 }, { at = 700, load = 1 }]";
    let system = ["routing.policy=fixed", "sensor=[{ rate = 5, size = '100 kbit', share = 0 }]", surge];
    // It gains 5 tuples a second for 200 s, and loses them as fast.
    let result = simulated(&system);
    assert_near(mean(&result, "recovery"), 200.0, 12.0);
    assert_eq!((result.status, result.metrics["delay"].exact), (Status::Ok, None));
    let cut_short = simulated(&[&system[..], &["duration=850 s"]].concat());
    assert!(has_warning(&cut_short, "no recovery time") && !cut_short.metrics.contains_key("recovery"));
}

#[test]
fn the_last_change_decides_the_status_and_the_headroom() {
    let result = point(SYSTEM, &["schedule=[{ at = 9, uplink = 0.2, cluster = 0.1 }, { at = 20, cluster = 0.5 }]"]);
    assert_eq!(result.status, Status::Unstable);
    assert_near(exact(&result, "headroom"), (2.0 + 7.0) / 12.0, 1e-9);
}

#[test]
fn backpressure_recovers_far_sooner_than_minimum_delay() {
    let points = run(example("offload-recovery"), &[]).points;
    assert!(mean(&points[0], "recovery") > 40.0 && mean(&points[1], "recovery") < 4.0);
}
