//! The mesh study's scenario.

use std::sync::Arc;

use super::Definition;
use crate::base::schema::Kind;
use crate::base::{Entry, Path};
use crate::mesh::aodv::AODV;
use crate::mesh::metrics::MEASURES;
use crate::mesh::radio::RADIO;
use crate::mesh::settings::{DRAIN, OPERATORS, PLACEMENT, ROUTING, Settings};
use crate::network::churn::CHURN;
use crate::network::movement::{MOBILITY, Mobility};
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
        MOBILITY,
        OPERATORS,
        RADIO,
        ROUTING,
        AODV,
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
    examples: examples![
        "kurose-figure5",
        "kurose-figure4",
        "own-network",
        "figure5-aodv",
        "throughput-against-load",
        "moving-squad"
    ],
    read,
};

fn read(root: &Entry, run: Option<&mut Run>, shared: &mut Shared) -> Option<Model> {
    let network = shared.network(root);
    let inputs = ["mobility", "network", "files", "seed"].map(|key| Path::of(&[key]));
    let mobility = network.as_ref().and_then(|network| {
        shared.part("mobility", &inputs, root, |root| Some(Mobility::read(root, network)?.map(Arc::new)))
    });
    Some(Model::Mesh(Settings::read(root, network, mobility.as_deref().cloned(), run.as_deref())?.into()))
}
