//! The ideal protocol: every node knows, at every instant, the fewest hops through the remaining operators.

use std::collections::VecDeque;

use crate::network::{Network, Node};

const UNREACHABLE: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Routes {
    /// By the stage that a tuple has passed, then by the node it is at: its hops to the sink.
    hops: Vec<u32>,
    nodes: usize,
    /// The stages from this one on are up to date. A stage is worked out from the one after it.
    valid_from: usize,
    last: usize,
    queue: VecDeque<Node>,
}

impl Routes {
    pub fn new(network: &Network, stages: usize) -> Self {
        let (nodes, last) = (network.node_count(), stages - 1);
        Self { hops: vec![UNREACHABLE; nodes * last], nodes, valid_from: last, last, queue: VecDeque::new() }
    }

    /// To be called whenever a node fails or recovers.
    pub fn forget(&mut self) {
        self.valid_from = self.last;
    }

    /// Brings the costs up to date for tuples that have passed `stage`.
    pub fn refresh(&mut self, stage: usize, network: &Network, hosts: &[Vec<Node>], is_up: &[bool]) {
        while self.valid_from > stage {
            let next = self.valid_from;
            let onward = |&node: &Node| Some((if next == self.last { 0 } else { self.hops(next, node)? }, node));
            let mut replicas: Vec<(u32, Node)> =
                hosts[next].iter().filter(|&&node| is_up[node as usize]).filter_map(onward).collect();
            replicas.sort_unstable_by(|a, b| b.cmp(a));
            self.valid_from -= 1;
            let hops = &mut self.hops[self.valid_from * self.nodes..][..self.nodes];
            spread(hops, replicas, &mut self.queue, network, is_up);
        }
    }

    /// The hops that remain for a tuple at `node` that has passed `stage`, if it has a way at all.
    pub fn hops(&self, stage: usize, node: Node) -> Option<u32> {
        debug_assert!(stage >= self.valid_from);
        Some(self.hops[stage * self.nodes + node as usize]).filter(|&hops| hops != UNREACHABLE)
    }

    /// Whether the sink can be reached from `node`, operators aside.
    pub fn reaches_sink(&self, node: Node) -> bool {
        self.hops(self.last - 1, node).is_some()
    }

    /// The neighbour on a cheapest way. Of several, it is the one listed first.
    pub fn next_hop(&self, stage: usize, node: Node, network: &Network) -> Option<Node> {
        let remaining = self.hops(stage, node)?.checked_sub(1)?;
        network.receivers(node).iter().copied().find(|&neighbour| self.hops(stage, neighbour) == Some(remaining))
    }
}

/// A breadth-first search against the direction of travel, which each replica joins when the search has come to the
/// replica's own onward cost. `replicas` has the cheapest last.
fn spread(
    hops: &mut [u32],
    mut replicas: Vec<(u32, Node)>,
    queue: &mut VecDeque<Node>,
    network: &Network,
    is_up: &[bool],
) {
    hops.fill(UNREACHABLE);
    loop {
        let frontier = queue.front().map_or(UNREACHABLE, |&node| hops[node as usize]);
        let node = match replicas.pop_if(|&mut (cost, _)| cost <= frontier) {
            Some((cost, node)) if cost < hops[node as usize] => {
                hops[node as usize] = cost;
                node
            }
            Some(_) => continue,
            None => match queue.pop_front() {
                Some(node) => node,
                None => return,
            },
        };
        for &sender in network.senders(node) {
            if is_up[sender as usize] && hops[sender as usize] == UNREACHABLE {
                hops[sender as usize] = hops[node as usize] + 1;
                queue.push_back(sender);
            }
        }
    }
}
