//! The true fewest hops, at every instant: through the remaining operators, and to any one node.
//!
//! The ideal protocol takes each hop from them. Under AODV they only choose the next replica.

use std::collections::BTreeMap;

use super::settings::Stage;
use crate::base::Order;
use crate::network::{Node, World};

const UNREACHED: u32 = u32::MAX;
const DOWN: u32 = u32::MAX - 1;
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
    /// Room for the search to work in.
    queue: Vec<Node>,
    starts: Vec<(u32, Node)>,
    /// Stages and nodes for which the best replica is known, and that replica.
    choices: Vec<(usize, Node, usize)>,
}

impl Routes {
    pub fn new(stages: usize) -> Self {
        Self {
            hops: vec![Vec::new(); stages],
            valid_from: stages,
            queue: Vec::new(),
            starts: Vec::new(),
            choices: Vec::new(),
        }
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
            for &node in hosts[index].iter().filter(|&&node| world.is_up(node)) {
                self.starts.extend(self.onward(&stages[index], node).map(|hops| (hops, node)));
            }
            self.starts.order_by(|a, b| b.cmp(a));
            spread(&mut self.hops[index], &mut self.starts, &mut self.queue, world);
        }
    }

    /// The hops that remain for a tuple at `node` that is bound for `stage`, if it has a way at all.
    #[inline]
    pub fn hops(&self, stage: usize, node: Node) -> Option<u32> {
        debug_assert!(stage >= self.valid_from);
        Some(self.hops[stage][node as usize]).filter(|&hops| hops < DOWN)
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
    #[inline]
    pub fn best_replica(&mut self, stage: usize, node: Node, deployment: Deployment) -> Option<usize> {
        if let Some(known) = self.choices.iter().find(|choice| (choice.0, choice.1) == (stage, node)) {
            return Some(known.2);
        }
        let index = self.find_best(stage, node, deployment)?;
        self.choices.push((stage, node, index));
        Some(index)
    }

    fn find_best(&self, stage: usize, node: Node, deployment: Deployment) -> Option<usize> {
        let (mut remaining, replicas) = (self.hops(stage, node)?, &deployment.hosts[stage]);
        if let Some(index) = (replicas.len() == 1).then_some(0).or_else(|| self.at_hand(stage, node, deployment)) {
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
            spread(&mut hops, &mut start.into_iter().collect(), &mut Vec::new(), world);
            hops
        })
    }

    pub fn knows(&self, destination: Node) -> bool {
        self.0.contains_key(&destination)
    }

    pub fn hops(&mut self, from: Node, to: Node, world: &World) -> Option<u32> {
        Some(self.to(to, world)[from as usize]).filter(|&hops| hops < DOWN)
    }

    pub fn next_hop(&mut self, from: Node, to: Node, world: &World) -> Option<Node> {
        downhill(self.to(to, world), from, world)
    }
}

#[inline]
fn downhill(hops: &[u32], node: Node, world: &World) -> Option<Node> {
    let remaining = Some(hops[node as usize]).filter(|&hops| hops < DOWN)?.checked_sub(1)?;
    world.links.receivers(node).iter().copied().find(|&neighbour| hops[neighbour as usize] == remaining)
}

/// A breadth-first search against the direction of travel, which each replica joins when the search has come to the
/// replica's own onward cost. `replicas` has the cheapest last, and ends up empty.
fn spread(hops: &mut Vec<u32>, replicas: &mut Vec<(u32, Node)>, queue: &mut Vec<Node>, world: &World) {
    hops.clear();
    hops.extend(world.states().iter().map(|&is_up| if is_up { UNREACHED } else { DOWN }));
    queue.resize(hops.len() + 1, 0);
    let (mut head, mut tail) = (0, 0);
    loop {
        let frontier = if head < tail { hops[queue[head] as usize] } else { UNREACHED };
        let node = match replicas.pop_if(|&mut (cost, _)| cost <= frontier) {
            Some((cost, node)) if cost < hops[node as usize] => {
                hops[node as usize] = cost;
                node
            }
            Some(_) => continue,
            None if head == tail => return,
            None => {
                head += 1;
                queue[head - 1]
            }
        };
        let further = hops[node as usize] + 1;
        // Whether a sender is new cannot be foreseen, so this does not branch on it.
        for &sender in world.links.senders(node) {
            let known = &mut hops[sender as usize];
            let is_new = *known == UNREACHED;
            *known = std::hint::select_unpredictable(is_new, further, *known);
            queue[tail] = sender;
            tail += usize::from(is_new);
        }
    }
}
