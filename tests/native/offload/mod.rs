//! The offload study.

mod cluster;
mod formulas;
mod policies;
mod simulation;

use headwater::PointResult;

use crate::support::point;

/// The uplink serves 10 tuples a second, the MANET 30, the downlink 25 and the cluster 14.
const SYSTEM: &str = r#"
    study = "offload"
    replications = 0
    sensor = [{ rate = "5/s", size = "100 kbit" }, { rate = "4/s", size = "100 kbit" }, { rate = "3/s", size = "100 kbit" }]
    uplink.rate = "1000 kbit/s"
    manet.rate = "3000 kbit/s"
    downlink.rate = "2000 kbit/s"
    cluster = { service_rate = "14/s", matches = 5, hit_rate = 0.8, image_size = "80 kbit" }
"#;

const CHANNELS: [&str; 3] = [
    "sensor=[{ rate = 8, size = '100 kbit', share = 0.45 }, { rate = 6, size = '100 kbit', share = 0.45 }]",
    "uplink={ rate = '300 kbit/s', channels = 4 }",
    "downlink={ rate = '500 kbit/s', channels = 2 }",
];

fn simulated(assignments: &[&str]) -> PointResult {
    point(SYSTEM, &[&["replications=10", "duration=5000 s", "warmup=500 s"], assignments].concat())
}
