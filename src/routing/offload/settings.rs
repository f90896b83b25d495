//! The keys of an offload scenario.

use super::optimum::Circle;
use super::system::{Sensor, Station, System};
use crate::base::schema::{Field, Kind, Range};
use crate::base::{Entry, limits, words};
use crate::choices;
use crate::sim::{Run, Time};

choices! {
    Policy { MinDelay = "min-delay", Fixed = "fixed", Backpressure = "backpressure" }
}

const MOST_SENSOR_TABLES: usize = 1000;
/// By default, online minimum delay updates once in the time that the system, at capacity, takes for this many tuples.
/// Its estimates then have the most samples where they matter most, and a light load is not learnt any slower.
const TUPLES_PER_UPDATE: f64 = 200.0;
/// The clock counts nanoseconds, which would distort mean times shorter than this.
const SHORTEST_TIME: f64 = 1e-8;

pub const SENSORS: Field = Field::new(
    "sensor",
    "Sensors",
    Kind::List(&Kind::Table(&[
        Field::new("rate", "Rate", Kind::RATE, "The tuples that each such sensor emits.").symbol("λ").required(),
        Field::new("size", "Tuple size", Kind::SIZE, "The mean; sizes are exponential.").symbol("1/μ").required(),
        Field::new("share", "Share to the cluster", Kind::FRACTION, "The fixed split, and where minimum delay starts.")
            .symbol("p")
            .default("0.5"),
        Field::new("count", "Count", Kind::Whole(1, limits::NODES), "How many such sensors there are.").default("1"),
    ])),
    "The sources of image tuples.",
)
.starter(r#"{"rate": "1/s", "size": "100 kbit"}"#)
.required();

const CELLULAR: Kind = Kind::Table(&[
    Field::new("rate", "Rate", Kind::BIT_RATE, "Of one channel.").symbol("C_3G").required(),
    Field::new("channels", "Channels", Kind::Whole(1, 1000), "Transfers that can go on at once.").default("1"),
]);

pub const UPLINK: Field = Field::new("uplink", "Uplink", CELLULAR, "Carries tuples to the cloud.").required();
pub const DOWNLINK: Field =
    Field::new("downlink", "Downlink", CELLULAR, "Carries archived images to the cluster.").required();
pub const MANET: Field = Field::new(
    "manet",
    "MANET",
    Kind::Table(&[Field::new("rate", "Rate", Kind::BIT_RATE, "The whole MANET is one queue.")
        .symbol("C_M")
        .required()]),
    "Carries tuples to the cluster.",
)
.required();

pub const CLUSTER: Field = Field::new(
    "cluster",
    "Virtual cluster",
    Kind::Table(&[
        Field::new("service_rate", "Service rate", Kind::RATE, "The tuples that it can process.")
            .symbol("μ′")
            .required(),
        Field::new(
            "matches",
            "Matches",
            Kind::Number(Range::NON_NEGATIVE),
            "The archived images that each tuple needs.",
        )
        .symbol("K")
        .required(),
        Field::new("hit_rate", "Cache hit rate", Kind::FRACTION, "The chance that such an image is in the cache.")
            .symbol("h")
            .required(),
        Field::new("image_size", "Image size", Kind::SIZE, "Of one archived image.").required(),
    ]),
    "Processes tuples inside the MANET.",
)
.required();

pub const ROUTING: Field = Field::new(
    "routing",
    "Routing",
    Kind::Table(&[
        Field::new("policy", "Policy", Policy::KIND, "How a sensor chooses between the cloud and the cluster.")
            .default("min-delay"),
        Field::new(
            "update_period",
            "Update period",
            Kind::SPAN,
            "How often online minimum delay estimates its derivatives.",
        )
        .derived("200 tuples at capacity")
        .on_request(),
        Field::new("step", "Step", Kind::Number(Range::new(1e-9, 1.0)), "The most that one update changes a share.")
            .default("0.05")
            .on_request(),
    ]),
    "Where each tuple goes.",
);

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub system: System,
    pub policy: Policy,
    pub update_period: Time,
    pub step: f64,
    /// Whether the policy can keep every queue from growing without bound.
    pub is_stable: bool,
}

impl Settings {
    pub fn read(root: &Entry, run: Option<&Run>) -> Option<Self> {
        let (list, routing) = (root.get("sensor"), root.get("routing"));
        let count = list.is_list().then(|| list.items().len())?;
        list.require((1..=MOST_SENSOR_TABLES).contains(&count), || {
            format!(
                "has {}; give from 1 to {MOST_SENSOR_TABLES}, and use count for equal sensors",
                words::counted(count, "table")
            )
        })?;
        let run = run?;
        let system = read_system(root, run.load)?;
        run.limit_tuples(&list, system.total_rate())?;
        let smallest = system.sensors.iter().map(|sensor| sensor.size).fold(f64::INFINITY, f64::min);
        let rates = [("uplink", "rate"), ("manet", "rate"), ("downlink", "rate"), ("cluster", "service_rate")];
        let times = Station::ALL.map(|station| system.service_time(station, smallest));
        let timed = rates.map(|(table, key)| root.get(table).get(key)).into_iter().zip(times);
        for (entry, time) in timed.chain([(list, 1.0 / system.total_rate())]) {
            entry.require(run.replications == 0 || time == 0.0 || time >= SHORTEST_TIME, || {
                "gives less than 10 ns for each tuple, which is too fast to simulate; lower it, or set replications = 0".into()
            })?;
        }
        let policy = Policy::read(&routing.get("policy"))?;
        let headroom = Circle::new(&system).headroom();
        let usual_period = (TUPLES_PER_UPDATE / (system.total_rate() * headroom)).max(SHORTEST_TIME);
        let period = routing.get("update_period").optional(Entry::number)?.unwrap_or(usual_period);
        let updates = if policy == Policy::MinDelay { run.duration.seconds() / period * count as f64 } else { 0.0 };
        run.limit(&routing.get("update_period"), updates, limits::EVENTS, "routing updates")?;
        let step = routing.get("step").number()?;
        Some(Self {
            is_stable: is_stable(&system, policy, headroom),
            system,
            policy,
            update_period: Time::from_seconds(period),
            step,
        })
    }
}

fn read_system(root: &Entry, load: f64) -> Option<System> {
    let number = |table: &str, key: &str| root.get(table).get(key).number();
    let channels = |table: &str| u32::try_from(root.get(table).get("channels").whole()?).ok();
    let sensors = root.get("sensor").each(|sensor| {
        let count = u32::try_from(sensor.get("count").whole()?).ok()?;
        let rate = sensor.get("rate").number()? * f64::from(count) * load;
        Some(Sensor { rate, size: sensor.get("size").number()?, share: sensor.get("share").number()?, count })
    })?;
    let missing = (1.0 - number("cluster", "hit_rate")?) * number("cluster", "matches")?;
    Some(System {
        sensors,
        uplink_rate: number("uplink", "rate")?,
        manet_rate: number("manet", "rate")?,
        download_time: missing * number("cluster", "image_size")? / number("downlink", "rate")?,
        processing_time: 1.0 / number("cluster", "service_rate")?,
        channels: [channels("uplink")?, 1, channels("downlink")?, 1],
    })
}

fn is_stable(system: &System, policy: Policy, headroom: f64) -> bool {
    const ENOUGH: f64 = 1.0 + 1e-9;
    match policy {
        Policy::Fixed => system.backlog(system.traffic(&system.stated_shares())).is_some(),
        Policy::MinDelay => headroom > ENOUGH,
        // Queue lengths say nothing of sizes, so both paths get the same mix of them.
        Policy::Backpressure => {
            1.0 / system.bottlenecks(system.even_traffic(0.0)).0 + 1.0 / system.bottlenecks(system.even_traffic(1.0)).1
                > ENOUGH
        }
    }
}
