//! The mesh study's scenario.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Definition;
use crate::base::schema::Kind;
use crate::base::{Entry, Path, limits, words};
use crate::mesh::aodv::AODV;
use crate::mesh::metrics::MEASURES;
use crate::mesh::radio::RADIO;
use crate::mesh::settings::{DRAIN, OPERATORS, PLACEMENT, ROUTING, Settings};
use crate::network::Network;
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
    let mobility = network.as_ref().and_then(|network| read_mobility(root, network, shared));
    Some(Model::Mesh(Settings::read(root, network, mobility, run.as_deref())?.into()))
}

/// Points that differ in nothing that movement depends on share it. The others each hold a way for every node.
fn read_mobility(root: &Entry, network: &Network, shared: &mut Shared) -> Option<Option<Arc<Mobility>>> {
    let ways = shared.part("ways", &[], root, |_| Some(AtomicU64::new(0)))?;
    let inputs = ["mobility", "network", "files", "seed"].map(|key| Path::of(&[key]));
    let mobility = shared.part("mobility", &inputs, root, |root| {
        root.get("sweep").require(ways.load(Ordering::Relaxed) <= limits::SWEPT_NETWORK_SIZE, || {
            format!(
                "has movement for more than {} nodes and links in all, which is the limit",
                words::grouped(limits::SWEPT_NETWORK_SIZE)
            )
        })?;
        let mobility = Mobility::read(root, network)?;
        ways.fetch_add(mobility.as_ref().map_or(0, |_| network.size() as u64), Ordering::Relaxed);
        Some(mobility.map(Arc::new))
    });
    mobility.as_deref().cloned()
}
