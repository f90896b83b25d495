//! The links of the tree in a simulation: their losses, retries and queues.

use super::SensorField;
use super::mote::Work;
use crate::sim::{Purpose, Seed, Stream};

#[derive(Clone, Debug)]
pub struct Radio {
    /// What each node has done so far.
    pub work: Vec<Work>,
    /// For each node: when its link is free, in seconds from the start of this epoch.
    free_at: Vec<f64>,
    /// For each node: the air time that it has taken on and not yet had.
    backlog: Vec<f64>,
    /// A node drops what it is offered while its backlog is this long.
    patience: f64,
    /// One for each node. None if nothing is lost.
    streams: Vec<Stream>,
}

/// What became of one message on one hop.
#[derive(Clone, Copy, Debug)]
pub struct Sent {
    pub to: usize,
    pub has_arrived: bool,
    /// In seconds from the start of the epoch.
    pub ended: f64,
}

impl Radio {
    /// Without a seed, every message arrives at once, even from a mote that has no link.
    pub fn new(field: &SensorField, patience: f64, seed: Option<Seed>) -> Self {
        let (ids, zeros) = (&field.program.motes.ids, vec![0.0; field.node_count()]);
        let streams =
            seed.iter().flat_map(|seed| ids.iter().map(|id| seed.named_stream(Purpose("losses"), id))).collect();
        Self { work: vec![Work::default(); ids.len()], free_at: zeros.clone(), backlog: zeros, patience, streams }
    }

    /// Starts an epoch, so many seconds after the last.
    pub fn start_epoch(&mut self, elapsed: f64) {
        for (backlog, free_at) in self.backlog.iter_mut().zip(&mut self.free_at) {
            *backlog = (*backlog - elapsed).max(0.0);
            *free_at = *backlog;
        }
    }

    pub fn send(&mut self, field: &SensorField, from: usize, bits: f64, ready: f64) -> Sent {
        let hop = field.tree.hops[from];
        let to = hop.map_or(field.tree.base, |hop| hop.parent);
        let Some(stream) = self.streams.get_mut(from) else { return Sent { to, has_arrived: true, ended: ready } };
        let Some(hop) = hop.filter(|_| self.backlog[from] < self.patience) else {
            return Sent { to, has_arrived: false, ended: ready };
        };
        let lucky = (1..=field.tree.retries + 1).find(|_| stream.chance(hop.delivery));
        let attempts = f64::from(lucky.unwrap_or(field.tree.retries + 1));
        let air = attempts * bits / hop.rate;
        self.work[from].transmissions += attempts;
        self.work[from].sending += air;
        self.work[to].hearing += air;
        self.backlog[from] += air;
        self.free_at[from] = self.free_at[from].max(ready) + air;
        Sent { to, has_arrived: lucky.is_some(), ended: self.free_at[from] }
    }
}
