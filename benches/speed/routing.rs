//! The routing model's cases.
//!
//! `HEADWATER_PEER` may name another simulator's command, with its arguments, to time beside the fixed split. It is
//! given that scenario's file and a number of runs, and must print JSON that holds `seconds_per_run.mean` and
//! `delay.mean`.

use std::process::Command;

use headwater::Scenario;
use headwater::sim::{Purpose, Seed};
use serde_json::Value;

use crate::timing::time_scenario;

const RUNS: u32 = 10;
const PEER_RUNS: &str = "3";

/// About 80,000 tuples in each run.
fn fixed_split() -> String {
    let sensors = [7, 5, 4].map(|rate| format!("{{ rate = '{rate}/s', size = '100 kbit', share = 0.5 }}")).join(", ");
    format!(
        "study = 'offload'
         replications = {RUNS}
         duration = '5000 s'
         sensor = [{sensors}]
         uplink.rate = '1000 kbit/s'
         manet.rate = '3000 kbit/s'
         downlink.rate = '2000 kbit/s'
         cluster = {{ service_rate = '14/s', matches = 5, hit_rate = 0.8, image_size = '80 kbit' }}
         routing.policy = 'fixed'"
    )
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
    time_scenario("offload: the policies example", include_str!("../../examples/kurose-policies.toml"));
    let scenario = fixed_split();
    let seconds = time_scenario(&format!("offload: a fixed split, {RUNS} runs of 80,000 tuples"), &scenario);
    if let (Some(seconds), Ok(peer)) = (seconds, std::env::var("HEADWATER_PEER")) {
        compare(&peer, &scenario, seconds / f64::from(RUNS));
    }

    time_scenario("flows: the policies example", include_str!("../../examples/grid-policies.toml"));
    // Each is loaded to 80% of what it can carry.
    let networks = [
        ("a grid", "grid = { rows = 10, columns = 20, spacing = 100 }"),
        ("random positions", "random = { nodes = 200, width = 1000, height = 1000 }, range = 130"),
    ];
    for (name, network) in networks {
        let unloaded = many_flows(network);
        let overloaded = Scenario::parse(&format!("load = 1e6\n{unloaded}")).expect("a sound scenario").run();
        let load = 0.8e6 * overloaded.points[0].metrics["headroom"].exact.expect("an exact headroom");
        let name = format!("flows: headroom, optimum and Gallager for 200 nodes and 100 flows, on {name}");
        time_scenario(&name, &format!("load = {load}\n{unloaded}"));
    }
}

fn compare(peer: &str, scenario: &str, own_seconds: f64) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let file = folder.path().join("offload.toml");
    std::fs::write(&file, scenario).expect("a writable folder");
    let mut words = peer.split_whitespace();
    let mut command = Command::new(words.next().expect("HEADWATER_PEER should name a command"));
    let output = command.args(words).arg(&file).arg(PEER_RUNS).output().expect("HEADWATER_PEER should start");
    assert!(output.status.success(), "the peer failed: {}", String::from_utf8_lossy(&output.stderr));
    let printed: Value = serde_json::from_slice(&output.stdout).expect("the peer should print JSON");
    let mean = |key: &str| printed[key]["mean"].as_f64().unwrap_or_else(|| panic!("the peer printed no {key}.mean"));
    let own_delay = Scenario::parse(scenario).expect("a sound scenario").run().points[0].metrics["delay"].mean;
    println!("{own_seconds:>10.4} s    one run here, with a delay of {:.4} s", own_delay.unwrap_or(f64::NAN));
    println!("{:>10.4} s    one run of the peer, with a delay of {:.4} s", mean("seconds_per_run"), mean("delay"));
    println!("{:>10.0} times as fast as the peer", mean("seconds_per_run") / own_seconds);
}
