//! The routing model's cases.

use headwater::scenario::Document;
use headwater::sim::{Purpose, Seed};

use crate::memory::time_and_weigh;
use crate::timing::{is_wanted, parse, time_scenario};

const FIXED_SPLIT: &str = include_str!("../scenarios/offload-fixed-split.toml");

fn changed(text: &str, assignments: &[String]) -> String {
    let mut document = Document::parse(text).expect("a sound scenario");
    assignments.iter().for_each(|assignment| document.assign(assignment).expect("a sound assignment"));
    document.to_toml()
}

/// 100 random flows among the 200 nodes of `network`.
fn many_flows(network: &str) -> String {
    let mut stream = Seed::new(1, 0).stream(Purpose("benchmark"), 0);
    let flows = [(); 100].map(|()| {
        let from = stream.below(200);
        let (to, rate) = ((from + 1 + stream.below(199)) % 200, 1 + stream.below(5));
        format!("{{ from = {from}, to = {to}, rate = {rate}, size = '1 kbit' }}")
    });
    format!(
        "study = 'flows'\nreplications = 0\nnetwork = {{ {network}, rate = '1 Mbit/s' }}\nflow = [{}]",
        flows.join(", ")
    )
}

pub fn measure() {
    time_scenario("offload: a fixed split, 10 runs of 80,000 tuples", FIXED_SPLIT);
    // Each is loaded to 80% of what it can carry.
    let networks = [
        ("a grid", "grid = { rows = 10, columns = 20, spacing = 100 }"),
        ("random positions", "random = { nodes = 200, width = 1000, height = 1000 }, range = 130"),
    ];
    for (name, network) in networks {
        let name = format!("flows: headroom, optimum and Gallager for 200 nodes and 100 flows, on {name}");
        if is_wanted(&name) {
            time_scenario(&name, &loaded(&many_flows(network), 0.8));
        }
    }
    for policy in ["min-delay", "backpressure"] {
        [(3, 5000), (3, 50_000), (30, 5000)]
            .into_iter()
            .for_each(|(sensors, seconds)| scale_offload(policy, sensors, seconds));
        for size in [(5, 3, 400), (5, 3, 4000), (50, 3, 400), (5, 30, 400)] {
            scale_flows(policy, size);
        }
    }
}

/// With the load at this share of what the network can carry.
fn loaded(text: &str, share: f64) -> String {
    let overloaded = parse(&changed(text, &["load=1e6".to_owned(), "replications=0".to_owned()])).run();
    let headroom = overloaded.points[0].metrics["headroom"].exact.expect("an exact headroom");
    changed(text, &[format!("load={}", share * 1e6 * headroom)])
}

/// Each sensor emits 5 tuples a second, and every queue's rate grows with their number.
fn scale_offload(policy: &str, sensors: usize, seconds: u32) {
    let list = vec!["{ rate = '5/s', size = '100 kbit' }"; sensors].join(", ");
    let rates = [
        ("uplink.rate", 333.0, "kbit"),
        ("manet.rate", 1e3, "kbit"),
        ("downlink.rate", 667.0, "kbit"),
        ("cluster.service_rate", 4.5, ""),
    ];
    let mut assignments = rates.map(|(key, rate, unit)| format!("{key}={} {unit}/s", rate * sensors as f64)).to_vec();
    assignments.extend([format!("sensor=[{list}]"), format!("duration={seconds}"), format!("routing.policy={policy}")]);
    time_and_weigh(
        &format!("offload: scale, {policy}, {sensors} sensors, {seconds} s"),
        &changed(FIXED_SPLIT, &assignments),
    );
}

/// Flows cross a grid of four rows from end to end, so ten times the columns make ten times the hops. Whatever their
/// number, they carry half of what the grid can.
fn scale_flows(policy: &str, (columns, count, seconds): (usize, usize, u32)) {
    let name = format!("flows: scale, {policy}, {} nodes, {count} flows, {seconds} s", 4 * columns);
    let flows = (0..count).map(|flow| {
        let (from, to) =
            (flow % 4 * columns + flow / 16, (flow + flow / 4 + 1) % 4 * columns + columns - 1 - flow / 16);
        format!("{{ from = {from}, to = {to}, rate = 1, size = '10 kbit' }}")
    });
    let text = format!(
        "study = 'flows'
         replications = 3
         duration = {seconds}
         routing.policy = '{policy}'
         network = {{ grid = {{ rows = 4, columns = {columns}, spacing = 100 }}, rate = '100 kbit/s' }}
         flow = [{}]",
        flows.collect::<Vec<_>>().join(", ")
    );
    if is_wanted(&name) {
        time_and_weigh(&name, &loaded(&text, 0.5));
    }
}
