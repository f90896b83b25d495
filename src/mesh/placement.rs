//! Puts each replica on a node.

use super::Settings;
use crate::network::Node;
use crate::sim::{Purpose, Seed};

/// The nodes of each stage's replicas in one replication.
///
/// Nodes are dealt like cards: to the source and the sink, and then a round at a time to the operators. The
/// placement for k + 1 replicas therefore holds the one for k, and the two can be compared in pairs.
pub fn place(settings: &Settings, seed: Seed) -> Vec<Vec<Node>> {
    let stages = &settings.stages;
    let last = stages.len() - 1;
    let mut hosts: Vec<Vec<Node>> = stages.iter().map(|stage| stage.pinned().to_vec()).collect();
    let mut free = settings.free_nodes();
    let needed = stages.iter().map(|stage| stage.drawn()).sum();
    seed.stream(Purpose::PLACEMENT, 0).draw_to_front(&mut free, needed);
    let turns = (0..)
        .flat_map(|round| [0, last].into_iter().chain(1..last).filter(move |&index| round < stages[index].drawn()));
    for (&node, stage) in free[..needed].iter().zip(turns) {
        hosts[stage].push(node);
    }
    hosts
}
