//! What the motes' local monitors count in one interval.

use std::collections::VecDeque;
use std::sync::Arc;

use super::SensorField;
use crate::sim::Stream;

/// A sample holds the latest epochs of each source: at most this many, and about this many readings.
const SAMPLED_EPOCHS: usize = 256;
const SAMPLED_READINGS: usize = 1 << 15;

#[derive(Clone, Debug, Default)]
pub struct Census {
    /// For each node: its transmissions that have reached its parent, and all of them, beacons included.
    pub links: Vec<[f64; 2]>,
    /// For each route: the readings that got through no gate, through one, and so on up to all.
    pub passes: Vec<Vec<f64>>,
    /// For each source: the readings that the motes have taken, and those that they could have.
    pub taken: Vec<[f64; 2]>,
    /// For each source: its latest epochs, each with its readings end to end.
    pub sample: Vec<VecDeque<Arc<[f64]>>>,
}

impl Census {
    pub fn new(field: &SensorField) -> Self {
        Self {
            links: vec![[0.0; 2]; field.node_count()],
            passes: field.routes.all.iter().map(|route| vec![0.0; route.gates.len() + 1]).collect(),
            taken: vec![[0.0; 2]; field.sources.len()],
            sample: vec![VecDeque::new(); field.sources.len()],
        }
    }

    pub(super) fn count_link(&mut self, mote: usize, has_arrived: bool, attempts: f64) {
        let [arrived, sent] = self.links[mote];
        self.links[mote] = [arrived + f64::from(has_arrived && attempts > 0.0), sent + attempts];
    }

    /// Each mote tests its link with one beacon, whose energy is part of the duty cycle.
    pub(super) fn send_beacons(&mut self, field: &SensorField, stream: &mut Stream) {
        for (mote, hop) in field.tree.hops.iter().enumerate() {
            hop.iter().for_each(|hop| self.count_link(mote, stream.chance(hop.delivery), 1.0));
        }
    }

    pub(super) fn add_epoch(&mut self, source: usize, readings: Arc<[f64]>) {
        let sample = &mut self.sample[source];
        sample.push_back(readings);
        sample.drain(..sample.len().saturating_sub((SAMPLED_READINGS / self.links.len()).clamp(1, SAMPLED_EPOCHS)));
    }

    /// Takes in a later census.
    pub fn add(&mut self, later: &Self) {
        let add = |sums: &mut [f64], more: &[f64]| sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        add(self.links.as_flattened_mut(), later.links.as_flattened());
        add(self.taken.as_flattened_mut(), later.taken.as_flattened());
        self.passes.iter_mut().zip(&later.passes).for_each(|(sums, more)| add(sums, more));
        for (source, epochs) in later.sample.iter().enumerate() {
            epochs.iter().for_each(|readings| self.add_epoch(source, readings.clone()));
        }
    }

    /// The readings that got through a gate of a route, and those that came to it.
    pub fn gate(&self, route: usize, gate: usize) -> [f64; 2] {
        let through: f64 = self.passes[route][gate + 1..].iter().sum();
        [through, through + self.passes[route][gate]]
    }
}
