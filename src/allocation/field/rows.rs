//! Runs a query where nothing is lost, for its rows and its selectivities.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::SensorField;
use super::journey::Event;
use super::simulation::FieldSimulation;
use crate::allocation::Allocation;
use crate::query::engine::Engine;
use crate::query::feed::Playback;
use crate::query::program::Tuple;
use crate::sim::Simulation;

/// The most rows that the results list.
pub const LISTED: usize = 1000;
/// Generators are run for rows and selectivities until they have given this many readings, or up to 20 times as
/// many to fill one window.
const GENERATED: u64 = 250_000;

pub type Row = Map<String, Value>;

/// What a query does in the order that it was written in.
pub struct Original {
    /// For each operator: the tuples in, and the tuples out.
    pub counts: Vec<[f64; 2]>,
    pub rows: Vec<Row>,
}

impl SensorField {
    pub fn row(&self, sink: usize, tuple: &Tuple) -> Row {
        let mut row = self.program.describe(sink, tuple);
        if self.routes.ends.iter().flat_map(|end| &end.sinks).any(|&other| other != sink) {
            row.insert("sink".into(), self.query.name(sink).into());
        }
        row
    }

    /// The epochs of a source that are looked at.
    fn epochs_in_view(&self, source: usize) -> u64 {
        let is_recorded = self.program.feed(source).is_some_and(|feed| feed.recording.is_some());
        let longest = self.routes.ends.iter().map(|end| end.window.size).max().unwrap_or(1);
        let usual = (GENERATED / self.node_count() as u64).max(1);
        let most = longest.clamp(usual, 20 * usual);
        self.epochs(source).min(if is_recorded { u64::MAX } else { most })
    }

    /// The first `most` rows of the first replication, with each operator where `allocations` puts it.
    pub fn rows(self: &Arc<Self>, allocations: &[Allocation], most: usize) -> Vec<Row> {
        let mut simulation = FieldSimulation::new(self.clone(), allocations, 0).without_losses();
        let seconds = |&source: &usize| self.epochs_in_view(source) as f64 * self.period(source);
        let (horizon, mut rows) = (self.sources.iter().map(seconds).fold(0.0, f64::max), Vec::new());
        while let Some(time) = simulation.next_time().filter(|time| rows.len() < most && time.seconds() <= horizon) {
            let mut events = Vec::new();
            simulation.advance_to(time, &mut events);
            for (_, event) in events {
                if let Event::Row { sink, tuple } = event {
                    rows.extend((rows.len() < most).then(|| self.row(sink, &tuple)));
                }
            }
        }
        rows
    }

    /// Runs the first replication's readings through the boxes as they were written, keeping the first `most` rows.
    pub fn run_original(&self, most: usize) -> Original {
        let (query, program) = (&self.query, &self.program);
        let start = |&source: &usize| Playback::new(&program.motes, query.name(source), self.run.seed_of(0));
        let mut playbacks: Vec<Playback> = self.sources.iter().map(start).collect();
        let (mut engine, mut rows) = (Engine::new(query), Vec::new());
        let mut lengths = vec![0; query.operators.len()];
        self.sources.iter().for_each(|&source| lengths[source] = self.epochs_in_view(source));
        for epoch in 0..lengths.iter().copied().max().unwrap_or(0) {
            for (&source, playback) in self.sources.iter().zip(&mut playbacks) {
                let Some(feed) = program.feed(source).filter(|_| epoch < lengths[source]) else { continue };
                playback
                    .next_epoch(program, feed, &mut |_, reading| engine.push(query, program, source, reading.to_vec()));
            }
            let next = |source: usize| if epoch + 1 < lengths[source] { program.first + epoch + 1 } else { u64::MAX };
            engine.close(query, program, &next);
            let room = most - rows.len();
            rows.extend(engine.rows.drain(..).take(room).map(|(sink, tuple)| self.row(sink, &tuple)));
        }
        Original { counts: engine.counts, rows }
    }
}
