//! The true fewest hops, at every instant: through the remaining operators, and to any one node.
//!
//! The ideal protocol takes each hop from them. Under AODV they only choose the next replica.

use std::collections::{BTreeMap, VecDeque};

use super::settings::Stage;
use crate::base::Order;
use crate::network::{Node, World};

const UNREACHABLE: u32 = u32::MAX;
/// What a branch of a fork counts if it has no way, so that the other branches are still served.
const LOST_BRANCH: u32 = 1 << 20;
/// The tables of `Paths` are forgotten when they hold more numbers than this.
const MOST_KEPT: usize = 1 << 22;

/// A query on a network.
#[derive(Clone, Copy)]
pub struct Deployment<'a> {
    pub stages: &'a [Stage],
    pub hosts: &'a [Vec<Node>],
    pub world: &'a World,
}

#[derive(Clone, Debug)]
pub struct Routes {
    /// By the stage that a tuple is bound for, then by the node it is at: its hops to the sinks.
    hops: Vec<Vec<u32>>,
    /// The stages from this one on are up to date. A stage is worked out from those after it.
    valid_from: usize,
    queue: VecDeque<Node>,
    /// Stages and nodes for which the best replica is known, and that replica.
    choices: Vec<(usize, Node, usize)>,
}

impl Routes {
    pub fn new(stages: usize) -> Self {
        Self { hops: vec![Vec::new(); stages], valid_from: stages, queue: VecDeque::new(), choices: Vec::new() }
    }

    /// To be called whenever a node or a link changes.
    pub fn forget(&mut self) {
        self.valid_from = self.hops.len();
        self.choices.clear();
    }

    /// Brings the costs up to date for tuples that are bound for `stage`, or for any later one.
    #[inline]
    pub fn refresh(&mut self, stage: usize, deployment: Deployment) {
        if self.valid_from > stage {
            self.work_back_to(stage, deployment);
        }
    }

    fn work_back_to(&mut self, stage: usize, Deployment { stages, hosts, world }: Deployment) {
        while self.valid_from > stage {
            self.valid_from -= 1;
            let index = self.valid_from;
            if stages[index].is_source() {
                continue;
            }
            let onward = |&node: &Node| Some((self.onward(&stages[index], node)?, node));
            let mut replicas: Vec<(u32, Node)> =
                hosts[index].iter().filter(|&&node| world.is_up(node)).filter_map(onward).collect();
            replicas.order_by(|a, b| b.cmp(a));
            spread(&mut self.hops[index], replicas, &mut self.queue, world);
        }
    }

    /// The hops that remain for a tuple at `node` that is bound for `stage`, if it has a way at all.
    #[inline]
    pub fn hops(&self, stage: usize, node: Node) -> Option<u32> {
        debug_assert!(stage >= self.valid_from);
        Some(self.hops[stage][node as usize]).filter(|&hops| hops != UNREACHABLE)
    }

    /// The hops of what `stage` puts out at `node`, summed over its branches.
    #[inline]
    pub fn onward(&self, stage: &Stage, node: Node) -> Option<u32> {
        let branches = || stage.outputs.iter().map(|&output| self.hops(output, node));
        let sum = branches().fold(0, |sum: u32, hops| (sum + hops.unwrap_or(LOST_BRANCH)).min(1 << 30));
        (stage.is_sink() || branches().any(|hops| hops.is_some())).then_some(sum)
    }

    /// The neighbour on a cheapest way. Of several, it is the one listed first.
    #[inline]
    pub fn next_hop(&self, stage: usize, node: Node, world: &World) -> Option<Node> {
        downhill(&self.hops[stage], node, world)
    }

    /// The index of the replica of `stage` at `node`, if a cheapest way leads through one.
    #[inline]
    pub fn at_hand(&self, stage: usize, node: Node, Deployment { stages, hosts, .. }: Deployment) -> Option<usize> {
        let index = hosts[stage].iter().position(|&host| host == node)?;
        (self.onward(&stages[stage], node)? == self.hops(stage, node)?).then_some(index)
    }

    /// The index of the replica that a cheapest way leads through. Of several, it is the one at hand or listed first.
    pub fn best_replica(&mut self, stage: usize, node: Node, deployment: Deployment) -> Option<usize> {
        let (mut remaining, replicas) = (self.hops(stage, node)?, &deployment.hosts[stage]);
        let known = self.choices.iter().find(|choice| (choice.0, choice.1) == (stage, node)).map(|choice| choice.2);
        if let Some(index) =
            known.or((replicas.len() == 1).then_some(0)).or_else(|| self.at_hand(stage, node, deployment))
        {
            return Some(index);
        }
        // Follows all the cheapest ways at once, a hop at a time.
        let (mut front, mut first) = (vec![node], replicas.len());
        while !front.is_empty() {
            let is_met = |&replica: &Node| {
                front.binary_search(&replica).is_ok()
                    && self.onward(&deployment.stages[stage], replica) == Some(remaining)
            };
            first = replicas[..first].iter().position(is_met).unwrap_or(first);
            let Some(fewer) = remaining.checked_sub(1) else { break };
            let neighbours = front.iter().flat_map(|&node| deployment.world.links.receivers(node)).copied();
            (front, remaining) = (neighbours.filter(|&next| self.hops(stage, next) == Some(fewer)).collect(), fewer);
            front.order();
            front.dedup();
        }
        self.choices.push((stage, node, first));
        Some(first)
    }
}

/// The fewest hops from every node to each node that has been asked for.
#[derive(Clone, Debug, Default)]
pub struct Paths(BTreeMap<Node, Vec<u32>>);

impl Paths {
    /// To be called whenever a node or a link changes.
    pub fn forget(&mut self) {
        self.0.clear();
    }

    fn to(&mut self, destination: Node, world: &World) -> &[u32] {
        if self.0.len() * world.nodes().len() > MOST_KEPT && !self.0.contains_key(&destination) {
            self.0.pop_last();
        }
        self.0.entry(destination).or_insert_with(|| {
            let (mut hops, start) = (Vec::new(), world.is_up(destination).then_some((0, destination)));
            spread(&mut hops, start.into_iter().collect(), &mut VecDeque::new(), world);
            hops
        })
    }

    pub fn knows(&self, destination: Node) -> bool {
        self.0.contains_key(&destination)
    }

    pub fn hops(&mut self, from: Node, to: Node, world: &World) -> Option<u32> {
        Some(self.to(to, world)[from as usize]).filter(|&hops| hops != UNREACHABLE)
    }

    pub fn next_hop(&mut self, from: Node, to: Node, world: &World) -> Option<Node> {
        downhill(self.to(to, world), from, world)
    }
}

#[inline]
fn downhill(hops: &[u32], node: Node, world: &World) -> Option<Node> {
    let remaining = Some(hops[node as usize]).filter(|&hops| hops != UNREACHABLE)?.checked_sub(1)?;
    world.links.receivers(node).iter().copied().find(|&neighbour| hops[neighbour as usize] == remaining)
}

/// A breadth-first search against the direction of travel, which each replica joins when the search has come to the
/// replica's own onward cost. `replicas` has the cheapest last.
fn spread(hops: &mut Vec<u32>, mut replicas: Vec<(u32, Node)>, queue: &mut VecDeque<Node>, world: &World) {
    hops.clear();
    hops.resize(world.nodes().len(), UNREACHABLE);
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
