//! The keys of the running system: `[running]` and `[[site]]`.

use std::sync::Arc;

use super::changes::Changes;
use crate::allocation::field::SensorField;
use crate::allocation::field::clock::Clock;
use crate::allocation::field::handover::{Spreading, Way};
use crate::allocation::field::simulation::FEW_WINDOWS;
use crate::allocation::field::sites::Site;
use crate::allocation::spaces::Spaces;
use crate::base::schema::{Field, Kind};
use crate::base::{Entry, limits, words};
use crate::choices;
use crate::query::definition::Definition;
use crate::sim::Time;

pub use super::changes::{CHANGES, CHURN};

/// The tables of which any turns the running system on.
pub const KEYS: [&str; 4] = ["running", "site", "change", "churn"];
const MOST_SITES: usize = 16;
const MOST_INTERVALS: f64 = 2000.0;
/// Unless the interval is stated, a run has at most this many.
const USUAL_INTERVALS: f64 = 500.0;

choices! {
    Policy { Adaptive = "adaptive", Static = "static" }
}

pub const RUNNING: Field = Field::new(
    "running",
    "Running system",
    Kind::Table(&[
        Field::new("policy", "Policy", Policy::KIND, "Whether the optimizers act once a query has been deployed.")
            .default("adaptive"),
        Field::new("handover", "Changing a query", Way::KIND, "Stop the old query first, or run both for a while.")
            .default("stop-then-start"),
        Field::new("hop_time", "Hop time", Kind::INSTANT, "For each attempt to pass a query one hop down the tree.")
            .default("5 s"),
        Field::new("interval", "Interval", Kind::SPAN, "How often the monitors report.")
            .derived("20 windows, or a multiple that makes at most 500 intervals"),
        Field::new("margin", "Margin", Kind::FRACTION, "The gain that a move needs beyond its cost.").default("0.02"),
        Field::new("horizon", "Horizon", Kind::SPAN, "The time over which a move must repay its cost.")
            .default("1 d")
            .on_request(),
        Field::new("query_size", "Query size", Kind::SIZE, "Of the message that starts a query, without its header.")
            .default("64 B")
            .on_request(),
    ]),
    "Monitors and optimizers that move operators while the query runs. Any site, change or outage turns them on too.",
)
.starter(r#"{"policy": "adaptive"}"#);

pub const SITES: Field = Field::new(
    "site",
    "Engine sites",
    Kind::List(&Kind::Table(&[
        Field::new("name", "Name", Kind::Name, "How the results refer to it.").required(),
        Field::new("capacity", "Capacity", Kind::RATE, "The tuples that its operators can read, each times its work.")
            .derived("no limit"),
        Field::new("link", "Link", Kind::BIT_RATE, "From the site before, or from the sensor proxy.")
            .derived("no limit"),
    ])),
    "The stream engine's sites, in a row from the sensor proxy to the users.",
)
.starter(r#"{"name": "", "capacity": "100/s"}"#);

#[derive(Clone, Debug)]
pub struct Running {
    pub policy: Policy,
    pub spreading: Spreading,
    pub interval: Time,
    pub margin: f64,
    /// In seconds.
    pub horizon: f64,
    /// Never empty.
    pub sites: Arc<[Site]>,
    pub(super) changes: Changes,
    /// One for each source.
    pub(super) clocks: Arc<[Clock]>,
}

impl Running {
    /// Also stops the queries of `field` that arrive later.
    pub fn read(root: &Entry, definition: &Definition, spaces: &Spaces, field: &mut SensorField) -> Option<Self> {
        let entry = root.get("running");
        let (sites, changes) = (read_sites(&root.get("site")), Changes::read(root, definition, spaces, field)?);
        field.stop_queries(&changes.absent());
        let clocks: Arc<[Clock]> = field.sources.iter().map(|&source| changes.clock(field, source)).collect();
        let work = field.tuples(&|source| clocks[field.sources.partition_point(|&other| other < source)].epochs);
        field.run.limit(&root.get("change"), work, limits::TUPLES, "tuples")?;
        Some(Self {
            policy: Policy::read(&entry.get("policy"))?,
            spreading: Spreading {
                way: Way::read(&entry.get("handover"))?,
                hop_time: Time::from_seconds(entry.get("hop_time").number()?),
                bits: entry.get("query_size").number()?,
            },
            interval: Time::from_seconds(read_interval(&entry.get("interval"), field)?),
            margin: entry.get("margin").number()?,
            horizon: entry.get("horizon").number()?,
            sites: sites?.into(),
            changes,
            clocks,
        })
    }
}

fn read_interval(entry: &Entry, field: &SensorField) -> Option<f64> {
    let duration = field.run.duration.seconds();
    let Some(interval) = entry.optional(Entry::number)? else {
        let usual = FEW_WINDOWS * field.slides().fold(0.0, f64::max);
        return Some((usual * (duration / usual / USUAL_INTERVALS).ceil()).min(duration.max(field.shortest_period())));
    };
    entry.require(interval >= field.shortest_period() * (1.0 - 1e-9), || {
        format!("must be at least one period, {} s", words::rounded(field.shortest_period(), 6))
    })?;
    entry.require(duration / interval <= MOST_INTERVALS, || {
        let [count, most] = [duration / interval, MOST_INTERVALS].map(|count| words::rounded(count.ceil(), 3));
        format!("makes {count} intervals in one run, and the limit is {most}; lengthen it")
    })?;
    Some(interval)
}

fn read_sites(list: &Entry) -> Option<Vec<Site>> {
    let count = list.items().len();
    list.require(count <= MOST_SITES, || format!("lists {count} sites, and the limit is {MOST_SITES}"))?;
    let mut sites: Vec<Site> = Vec::new();
    list.each(|entry| {
        let name = entry.get("name").text()?;
        let is_new = sites.iter().all(|site| site.name != name);
        entry.get("name").require(is_new, || "is the name of an earlier site too; names must differ".into())?;
        let [capacity, link] = ["capacity", "link"].map(|key| entry.get(key).optional(Entry::number));
        sites.push(Site { name, capacity: capacity?.unwrap_or(f64::INFINITY), link: link?.unwrap_or(f64::INFINITY) });
        Some(())
    })?;
    sites.extend((count == 0).then(Site::unlimited));
    Some(sites)
}
