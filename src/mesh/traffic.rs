//! Counts of what is sent in a run, warm-up and drain included.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde_json::{Value, json};

use super::metrics::{self, FrameKind};
use super::solve::id;
use crate::network::{Network, Node};
use crate::sim::{Measure, Time};

/// The results list the load of no more nodes than this.
const MOST_LOADS: usize = 1000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub frames: u64,
    pub air_time: Time,
}

impl Load {
    #[inline(always)]
    fn add(&mut self, air_time: Time) {
        (self.frames, self.air_time) = (self.frames + 1, self.air_time + air_time);
    }
}

#[derive(Clone, Debug)]
pub struct Traffic {
    by_kind: [Load; FrameKind::ALL.len()],
    pub by_node: Vec<Load>,
    bits: f64,
    retries: u64,
    pub collisions: u64,
}

impl Traffic {
    pub fn new(nodes: usize) -> Self {
        Self {
            by_kind: Default::default(),
            by_node: vec![Load::default(); nodes],
            bits: 0.0,
            retries: 0,
            collisions: 0,
        }
    }

    #[inline(always)]
    pub fn count(&mut self, node: Node, kind: FrameKind, bits: f64, air_time: Time, is_retry: bool) {
        self.by_kind[kind as usize].add(air_time);
        self.by_node[node as usize].add(air_time);
        self.bits += bits;
        self.retries += u64::from(is_retry);
    }

    /// The measures of any run that lasted until `end`.
    pub fn totals(&self, end: Time) -> [(Measure, f64); 3] {
        let busiest = self.by_node.iter().map(|load| load.air_time).fold(Time::ZERO, Time::max);
        [
            (metrics::FRAMES, self.by_kind.iter().map(|load| load.frames as f64).sum()),
            (metrics::TRAFFIC, self.bits),
            (metrics::BUSIEST_LOAD, busiest.seconds() / end.seconds()),
        ]
    }

    /// The measures that tell something only if more than tuples is sent.
    pub fn breakdown(&self) -> impl Iterator<Item = (Measure, f64)> {
        let air_time =
            |kinds: &[FrameKind]| kinds.iter().map(|&kind| self.by_kind[kind as usize].air_time.seconds()).sum::<f64>();
        let others = [
            (metrics::OVERHEAD, air_time(&FrameKind::ROUTING) / air_time(&FrameKind::ALL)),
            (metrics::RETRIES, self.retries as f64),
            (metrics::COLLISIONS, self.collisions as f64),
        ];
        FrameKind::ALL.map(|kind| (kind.measure(), self.by_kind[kind as usize].frames as f64)).into_iter().chain(others)
    }

    /// The nodes that sent anything, the busiest first.
    pub fn loads(&self, network: &Network, end: Time) -> Value {
        let senders = network.nodes().zip(&self.by_node).filter(|(_, load)| load.frames > 0);
        let mut nodes: BinaryHeap<_> = senders.map(|(node, load)| (load.air_time, Reverse(node))).collect();
        let described = std::iter::from_fn(|| nodes.pop()).take(MOST_LOADS).map(|(_, Reverse(node))| {
            let Load { frames, air_time } = self.by_node[node as usize];
            json!({ "node": id(network, node), "frames": frames, "load": air_time.seconds() / end.seconds() })
        });
        described.collect()
    }
}
