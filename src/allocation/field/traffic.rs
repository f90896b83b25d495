//! The mean traffic on each link of the tree.

use super::SensorField;
use super::mote::Work;
use super::plan::Flow;
use super::profile::Profile;

/// Partial states and overload bear on each other, and are worked out in turn at most this many times.
const ROUNDS: usize = 12;

/// Messages a second, and their bits a second.
pub type Load = [f64; 2];

/// What happens at one node.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub work: Work,
    /// The share of the messages offered to it that its link has room for.
    pub room: f64,
    /// The chance that a message from it reaches the base.
    pub reach: f64,
    /// Its own tuples and those that it relays.
    pub tuples: Load,
    pub partials: Load,
    /// The bits of partial states that it sends when windows close.
    pub burst: f64,
}

impl SensorField {
    /// `own` has the tuples that each node sends of its own.
    pub(super) fn traffic(&self, profile: &Profile, plans: &[Vec<Flow>], own: &[Load]) -> Vec<Node> {
        // A mote counts as down until it is met in the tree.
        let work = Work { down: 1.0, ..Work::default() };
        let idle = Node { work, room: 1.0, reach: 0.0, tuples: [0.0; 2], partials: [0.0; 2], burst: 0.0 };
        let mut nodes = vec![idle; own.len()];
        let has_partials = plans.iter().flatten().any(|flow| flow.merges.is_some());
        for _ in 0..ROUNDS {
            nodes.iter_mut().zip(own).for_each(|(node, &tuples)| *node = Node { room: node.room, tuples, ..idle });
            if has_partials {
                (0..self.routes.ends.len()).for_each(|end| self.add_partials(profile, plans, end, &mut nodes));
            }
            if self.carry(&mut nodes) < 1e-6 || !has_partials {
                break;
            }
        }
        nodes[self.tree.base].reach = 1.0;
        let sources = self.sources.iter().filter(|&&source| !self.idle[source]);
        for &mote in self.tree.order.iter().rev() {
            nodes[mote].reach =
                self.tree.hops[mote].map_or(0.0, |hop| nodes[mote].room * hop.success * nodes[hop.parent].reach);
            nodes[mote].work.readings = sources.clone().map(|&source| profile.readings[source][mote]).sum();
            nodes[mote].work.down = 0.0;
        }
        nodes
    }

    /// Carries the loads up the tree, and gives the most that any link's room has changed.
    fn carry(&self, nodes: &mut [Node]) -> f64 {
        let mut change = 0.0;
        for &mote in &self.tree.order {
            let Some(hop) = &self.tree.hops[mote] else { continue };
            let node = &mut nodes[mote];
            let offered = (node.tuples[1] + node.partials[1]) * hop.attempts / hop.rate;
            let room = if offered > 1.0 { 1.0 / offered } else { 1.0 };
            change = f64::max(change, (room - node.room).abs());
            (node.room, node.work.sending) = (room, offered * room);
            node.work.transmissions = (node.tuples[0] + node.partials[0]) * room * hop.attempts;
            let (arriving, parent) = (node.tuples.map(|load| load * room * hop.success), &mut nodes[hop.parent]);
            parent.tuples = [parent.tuples[0] + arriving[0], parent.tuples[1] + arriving[1]];
            parent.work.hearing += offered * room;
        }
        change
    }

    /// A mote sends a group's state if it has a reading of that group, or a child's state of it has arrived.
    fn add_partials(&self, profile: &Profile, plans: &[Vec<Flow>], end: usize, nodes: &mut [Node]) {
        let merging = |flows: &Vec<Flow>| {
            let own = flows.iter().filter(|flow| flow.merges == Some(end));
            own.map(|flow| (flow.routes[0], self.program.assumed_share(&flow.gates))).collect()
        };
        let shares: Vec<Vec<(usize, f64)>> = plans.iter().map(merging).collect();
        if shares.iter().all(Vec::is_empty) {
            return;
        }
        let (bits, rate) = (self.partial_bits(end), profile.ends[end].rate);
        let (mut silent, mut is_sent) = (vec![1.0; nodes.len()], Vec::new());
        for group in &profile.ends[end].groups {
            let drops = |flow: &Flow| {
                flow.merges == Some(end) && flow.gates.iter().any(|gate| group.dropped_by.contains(&gate.0))
            };
            is_sent.clear();
            is_sent.extend(plans.iter().map(|flows| !flows.iter().any(drops)));
            if !is_sent.contains(&true) {
                continue;
            }
            for cell in &group.cells {
                let region = self.regions.of[cell.mote];
                let own = match shares[region].iter().find(|pair| pair.0 == cell.route) {
                    Some(&(_, share)) if is_sent[region] && cell.presence > 0.0 => match share {
                        1.0 => cell.presence,
                        _ => cell.presence * (1.0 - libm::pow(1.0 - share, cell.readings / cell.presence)),
                    },
                    _ => 0.0,
                };
                let sends = 1.0 - std::mem::replace(&mut silent[cell.mote], 1.0) * (1.0 - own);
                let (Some(hop), node) = (&self.tree.hops[cell.mote], &mut nodes[cell.mote]) else { continue };
                node.partials = [node.partials[0] + sends * rate, node.partials[1] + sends * rate * bits];
                node.burst += sends * bits;
                silent[hop.parent] *= 1.0 - sends * node.room * hop.success;
            }
        }
    }
}
