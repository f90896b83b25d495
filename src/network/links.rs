//! Who can hear whom, at the present instant of a run.

use std::cell::OnceCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::movement::{Crossing, Mobility, Movement};
use super::{Network, Node, Position, Stated};
use crate::base::prefetch;
use crate::sim::{Seed, Time};

/// Most lists fit one line of the processor's cache.
type Neighbours = SmallVec<[Node; 14]>;

#[derive(Clone, Debug)]
pub struct Links {
    network: Arc<Network>,
    moving: Option<Box<Moving>>,
    /// Where nothing moves, the delivery to each of a node's receivers. Only a radio that loses frames asks for it.
    deliveries: OnceCell<Vec<Vec<f64>>>,
}

#[derive(Clone, Debug)]
struct Moving {
    mobility: Arc<Mobility>,
    movement: Movement,
    receivers: Vec<Neighbours>,
    senders: Vec<Neighbours>,
}

impl Moving {
    /// The delivery of a link that holds at any distance.
    fn lasting(&self, from: Node, to: Node) -> Option<f64> {
        let arcs = &self.mobility.lasting;
        arcs.binary_search_by_key(&(from, to), |arc| (arc.0, arc.1)).ok().map(|index| arcs[index].2)
    }

    /// Whether this changed anything.
    fn set_arc(&mut self, from: Node, to: Node, exists: bool) -> bool {
        let set = |nodes: &mut Neighbours, node: Node| {
            let found = nodes.binary_search(&node);
            match (found, exists) {
                (Err(index), true) => nodes.insert(index, node),
                (Ok(index), false) => _ = nodes.remove(index),
                _ => {}
            }
            found.is_ok() != exists
        };
        set(&mut self.receivers[from as usize], to) && set(&mut self.senders[to as usize], from)
    }

    fn set_near(&mut self, [a, b]: [Node; 2], is_near: bool) -> bool {
        let changes =
            [(a, b), (b, a)].map(|(from, to)| self.lasting(from, to).is_none() && self.set_arc(from, to, is_near));
        changes.contains(&true)
    }
}

impl Links {
    pub fn new(network: &Arc<Network>, mobility: Option<&Arc<Mobility>>, seed: Seed) -> Self {
        let moving = mobility.map(|mobility| {
            let (movement, none) = (Movement::new(mobility, seed), vec![Neighbours::new(); network.node_count()]);
            let mut moving = Moving { mobility: mobility.clone(), movement, receivers: none.clone(), senders: none };
            for &(from, to, _) in &mobility.lasting {
                moving.set_arc(from, to, true);
            }
            for pair in moving.movement.first_pairs() {
                moving.set_near(pair, true);
            }
            Box::new(moving)
        });
        Self { network: network.clone(), moving, deliveries: OnceCell::new() }
    }

    /// The nodes that `node` can send to, in order.
    #[inline(always)]
    pub fn receivers(&self, node: Node) -> &[Node] {
        self.moving.as_ref().map_or_else(|| self.network.receivers(node), |moving| &moving.receivers[node as usize])
    }

    /// Asks for the memory that `receivers` will read first.
    #[inline]
    pub fn prefetch(&self, node: Node) {
        self.moving.iter().for_each(|moving| prefetch(&moving.receivers[node as usize]));
    }

    /// The nodes that can send to `node`, in order.
    #[inline(always)]
    pub fn senders(&self, node: Node) -> &[Node] {
        self.moving.as_ref().map_or_else(|| self.network.senders(node), |moving| &moving.senders[node as usize])
    }

    pub fn can_send(&self, from: Node, to: Node) -> bool {
        self.receivers(from).contains(&to)
    }

    /// Each linked pair once; a one-way link has its sender first.
    pub fn pairs(&self) -> impl Iterator<Item = (Node, Node)> {
        let arcs = self.network.nodes().flat_map(|from| self.receivers(from).iter().map(move |&to| (from, to)));
        arcs.filter(|&(from, to)| from < to || self.receivers(to).binary_search(&from).is_err())
    }

    /// Whether a transmission over some link may fail to arrive.
    pub fn can_lose(&self) -> bool {
        match &self.moving {
            Some(moving) => {
                moving.mobility.quality.at_any_distance().is_none_or(|delivery| delivery < 1.0)
                    || moving.mobility.lasting.iter().any(|arc| arc.2 < 1.0)
            }
            None => self.network.arcs().any(|(_, _, link)| link.delivery < 1.0),
        }
    }

    /// The chance that a transmission arrives at the receiver of `from` that has this index.
    pub fn delivery(&self, from: Node, index: usize, now: Time) -> f64 {
        let Some(moving) = &self.moving else {
            return self.deliveries.get_or_init(|| {
                let mut deliveries = vec![Vec::new(); self.network.node_count()];
                self.network.arcs().for_each(|(from, _, link)| deliveries[from as usize].push(link.delivery));
                deliveries
            })[from as usize][index];
        };
        let (to, quality) = (moving.receivers[from as usize][index], &moving.mobility.quality);
        moving.lasting(from, to).or(quality.at_any_distance()).unwrap_or_else(|| {
            let link = quality.link(Stated::default(), self.position(from, now), self.position(to, now));
            link.map_or(0.0, |link| link.delivery)
        })
    }

    pub fn position(&self, node: Node, now: Time) -> Option<Position> {
        self.moving.as_ref().map_or_else(|| self.network.position(node), |moving| moving.movement.position(node, now))
    }

    pub fn next_time(&self) -> Time {
        self.moving.as_ref().map_or(Time::NEVER, |moving| moving.movement.next_time())
    }

    /// Moves on to `next_time`, and gives the link that is made or broken then, if one is.
    pub fn step(&mut self) -> Option<Crossing> {
        let moving = self.moving.as_mut()?;
        moving.movement.step().filter(|crossing| moving.set_near(crossing.pair, crossing.is_near))
    }

    /// The links that are made and broken up to and including `time`.
    pub fn count_changes(mut self, time: Time) -> u64 {
        let mut changes = 0;
        while self.next_time() <= time {
            changes += u64::from(self.step().is_some());
        }
        changes
    }
}
