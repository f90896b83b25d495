//! The mesh study's scenario.

use super::Definition;
use crate::base::Entry;
use crate::base::schema::Kind;
use crate::mesh::metrics::MEASURES;
use crate::mesh::settings::{DRAIN, OPERATORS, PLACEMENT, RADIO, ROUTING, Settings};
use crate::network::churn::CHURN;
use crate::network::settings::NETWORK;
use crate::scenario::Model;
use crate::scenario::chart::CHART;
use crate::scenario::files::FILES;
use crate::scenario::keys::{NOTES, STUDY, SWEEP, TITLE, VERSION};
use crate::scenario::shared::Shared;
use crate::sim::Run;
use crate::sim::run::{DURATION, LOAD, REPLICATIONS, SEED, WARMUP};

pub static DEFINITION: Definition = Definition {
    tab: "Replicate",
    keys: Kind::Table(&[
        VERSION,
        STUDY,
        CHURN,
        PLACEMENT,
        NETWORK,
        OPERATORS,
        RADIO,
        ROUTING,
        LOAD,
        DURATION,
        WARMUP,
        DRAIN,
        REPLICATIONS,
        SEED,
        TITLE,
        NOTES,
        SWEEP,
        CHART,
        FILES,
    ]),
    measures: MEASURES,
    examples: examples!["kurose-figure5", "kurose-figure4", "own-network"],
    read,
};

fn read(root: &Entry, run: Option<&mut Run>, shared: &mut Shared) -> Option<Model> {
    Some(Model::Mesh(Settings::read(root, shared.network(root), run.as_deref())?.into()))
}
