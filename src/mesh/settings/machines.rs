//! The nodes as computers: how many replicas each holds, and how fast it is.

use std::collections::BTreeMap;

use super::Stage;
use super::stages::read_nodes;
use crate::base::Entry;
use crate::network::{Network, Node};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Machine {
    pub capacity: usize,
    pub speed: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Machines {
    usual: Machine,
    unlike: BTreeMap<Node, Machine>,
    count: usize,
}

impl Machines {
    /// Reads the `[placement]` table.
    pub(super) fn read(entry: &Entry, network: &Network) -> Option<Self> {
        let (usual, mut unlike) = (Machine { capacity: entry.get("capacity").count()?, speed: 1.0 }, BTreeMap::new());
        entry.get("hosts").each(|host| {
            let capacity = host.get("capacity").optional(Entry::count)?.unwrap_or(usual.capacity);
            let machine = Machine { capacity, speed: host.get("speed").number()? };
            let nodes = read_nodes(&host.get("nodes"), network)?;
            match nodes.into_iter().find(|&node| unlike.insert(node, machine).is_some()) {
                Some(node) => {
                    host.get("nodes").refuse(format!("holds node {}, as an earlier entry does", network.id(node)))
                }
                None => Some(()),
            }
        })?;
        Some(Self { usual, unlike, count: network.node_count() })
    }

    pub fn of(&self, node: Node) -> Machine {
        *self.unlike.get(&node).unwrap_or(&self.usual)
    }

    pub fn slowest(&self) -> f64 {
        self.unlike.values().fold(1.0, |slowest, machine| machine.speed.min(slowest))
    }

    /// The replicas that each node can take beside those that are pinned there. Pins may pass a capacity.
    pub fn room(&self, stages: &[Stage]) -> Vec<usize> {
        let mut room = vec![self.usual.capacity; self.count];
        self.unlike.iter().for_each(|(&node, machine)| room[node as usize] = machine.capacity);
        for &node in stages.iter().flat_map(Stage::pinned) {
            room[node as usize] = room[node as usize].saturating_sub(1);
        }
        room
    }
}
