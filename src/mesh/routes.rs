//! Perfect knowledge: every node knows, at every instant, the fewest hops through the remaining operators.
//!
//! The ideal protocol takes each hop from it. Under AODV it only chooses the next replica.

use std::collections::VecDeque;

use crate::base::Order;
use crate::network::{Node, World};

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
    /// Stages and nodes for which the next replica is known, and that replica.
    choices: Vec<(usize, Node, Node)>,
}

impl Routes {
    pub fn new(nodes: usize, stages: usize) -> Self {
        let last = stages - 1;
        Self {
            hops: vec![UNREACHABLE; nodes * last],
            nodes,
            valid_from: last,
            last,
            queue: VecDeque::new(),
            choices: Vec::new(),
        }
    }

    /// To be called whenever a node or a link changes.
    pub fn forget(&mut self) {
        self.valid_from = self.last;
        self.choices.clear();
    }

    /// Brings the costs up to date for tuples that have passed `stage`.
    #[inline]
    pub fn refresh(&mut self, stage: usize, world: &World, hosts: &[Vec<Node>]) {
        if self.valid_from > stage {
            self.work_back_to(stage, world, hosts);
        }
    }

    fn work_back_to(&mut self, stage: usize, world: &World, hosts: &[Vec<Node>]) {
        while self.valid_from > stage {
            let next = self.valid_from;
            let onward = |&node: &Node| Some((if next == self.last { 0 } else { self.hops(next, node)? }, node));
            let mut replicas: Vec<(u32, Node)> =
                hosts[next].iter().filter(|&&node| world.is_up(node)).filter_map(onward).collect();
            replicas.order_by(|a, b| b.cmp(a));
            self.valid_from -= 1;
            let hops = &mut self.hops[self.valid_from * self.nodes..][..self.nodes];
            spread(hops, replicas, &mut self.queue, world);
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
    pub fn next_hop(&self, stage: usize, node: Node, world: &World) -> Option<Node> {
        let remaining = self.hops(stage, node)?.checked_sub(1)?;
        world.links.receivers(node).iter().copied().find(|&neighbour| self.hops(stage, neighbour) == Some(remaining))
    }

    /// The one of the next stage's `replicas` that a cheapest way leads through. Of several, it is the one listed first.
    pub fn next_replica(&mut self, stage: usize, node: Node, world: &World, replicas: &[Node]) -> Option<Node> {
        let mut remaining = self.hops(stage, node)?;
        if let Some(known) = self.choices.iter().find(|choice| (choice.0, choice.1) == (stage, node)) {
            return Some(known.2);
        }
        // Follows all the cheapest ways at once, a hop at a time.
        let (mut front, mut first) = (vec![node], replicas.len());
        while !front.is_empty() {
            let onward = |replica: Node| if stage + 1 == self.last { Some(0) } else { self.hops(stage + 1, replica) };
            let is_met = |&replica: &Node| front.binary_search(&replica).is_ok() && onward(replica) == Some(remaining);
            first = replicas[..first].iter().position(is_met).unwrap_or(first);
            let Some(fewer) = remaining.checked_sub(1) else { break };
            let neighbours = front.iter().flat_map(|&node| world.links.receivers(node)).copied();
            (front, remaining) = (neighbours.filter(|&next| self.hops(stage, next) == Some(fewer)).collect(), fewer);
            front.order();
            front.dedup();
        }
        self.choices.push((stage, node, replicas[first]));
        Some(replicas[first])
    }
}

/// A breadth-first search against the direction of travel, which each replica joins when the search has come to the
/// replica's own onward cost. `replicas` has the cheapest last.
fn spread(hops: &mut [u32], mut replicas: Vec<(u32, Node)>, queue: &mut VecDeque<Node>, world: &World) {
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
        for &sender in world.links.senders(node) {
            if world.is_up(sender) && hops[sender as usize] == UNREACHABLE {
                hops[sender as usize] = hops[node as usize] + 1;
                queue.push_back(sender);
            }
        }
    }
}
