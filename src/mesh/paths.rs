//! The true fewest hops, at every instant, from every node to each node that has been asked for.

use std::collections::BTreeMap;

use super::distances::{Distances, Search};
use crate::network::{Change, Node, World};

/// A table is forgotten for each new one when they hold more numbers than this.
const MOST_KEPT: usize = 1 << 22;

#[derive(Clone, Debug, Default)]
pub struct Paths {
    tables: BTreeMap<Node, Distances>,
    search: Search,
}

impl Paths {
    /// To be called whenever a node or a link changes. A table that nobody asks for is soon past mending, and goes.
    pub fn note(&mut self, change: Change) {
        self.tables.retain(|_, table| {
            table.note(change);
            !table.is_blank()
        });
    }

    fn to(&mut self, destination: Node, world: &World) -> &Distances {
        if self.tables.len() * world.nodes().len() > MOST_KEPT && !self.knows(destination) {
            self.tables.pop_last();
        }
        let table = self.tables.entry(destination).or_default();
        if table.is_stale() {
            let end = world.is_up(destination).then_some((0, destination));
            table.update(end.as_slice(), world, &mut self.search);
        }
        table
    }

    pub fn knows(&self, destination: Node) -> bool {
        self.tables.contains_key(&destination)
    }

    pub fn hops(&mut self, from: Node, to: Node, world: &World) -> Option<u32> {
        self.to(to, world).get(from)
    }

    pub fn next_hop(&mut self, from: Node, to: Node, world: &World) -> Option<Node> {
        self.to(to, world).downhill(from, world)
    }
}
