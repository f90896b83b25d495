//! The offload study's scenario.

use super::Definition;
use crate::base::Entry;
use crate::base::schema::Kind;
use crate::routing::offload::metrics::MEASURES;
use crate::routing::offload::settings::{CLUSTER, DOWNLINK, MANET, ROUTING, SENSORS, Settings, UPLINK};
use crate::scenario::Model;
use crate::scenario::chart::CHART;
use crate::scenario::files::FILES;
use crate::scenario::keys::{NOTES, STUDY, SWEEP, TITLE, VERSION};
use crate::scenario::shared::Shared;
use crate::sim::Run;
use crate::sim::run::{DURATION, LOAD, REPLICATIONS, SEED, WARMUP};

pub static DEFINITION: Definition = Definition {
    tab: "Offload",
    keys: Kind::Table(&[
        VERSION,
        STUDY,
        ROUTING,
        CLUSTER,
        SENSORS,
        UPLINK,
        MANET,
        DOWNLINK,
        LOAD,
        DURATION,
        WARMUP,
        REPLICATIONS,
        SEED,
        TITLE,
        NOTES,
        SWEEP,
        CHART,
        FILES,
    ]),
    measures: MEASURES,
    examples: examples!["kurose-minimum-delay", "kurose-policies", "kurose-cache"],
    read,
};

fn read(root: &Entry, run: Option<&mut Run>, _: &mut Shared) -> Option<Model> {
    Some(Model::Offload(Settings::read(root, run.as_deref())?.into()))
}
