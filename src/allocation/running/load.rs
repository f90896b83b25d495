//! The formulas for the load on the engine's sites, and for what they do to the quality of a stream.

use super::interfaces::{Border, Report};
use crate::allocation::field::SensorField;
use crate::allocation::field::sites::{Charge, Layout};
use crate::allocation::metrics::{COVERAGE, COVERAGE_FLOOR, LATENCY, Metrics, SCORED, THROUGHPUT};

/// Load shedding brings a server that cannot keep up down to this use.
const SHED_TO: f64 = 0.95;
const THINNED: [&str; 3] = [COVERAGE.name, COVERAGE_FLOOR.name, THROUGHPUT.name];

/// What the engine does to a stream between the border and the users.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    /// The share of tuples that it lets in.
    pub kept: f64,
    /// The seconds that it adds to a result's way.
    delay: f64,
    /// The seconds that one epoch's tuples wait at its busiest server, however soon they come.
    queueing: f64,
}

impl Passage {
    pub const FREE: Self = Self { kept: 1.0, delay: 0.0, queueing: 0.0 };

    /// What the users get of these metrics at the border.
    pub fn after(&self, mut metrics: Metrics) -> Metrics {
        for (measure, value) in SCORED.iter().zip(&mut metrics.0) {
            *value = value.map(|value| match measure.name {
                name if name == LATENCY.name => value.max(self.queueing) + self.delay,
                name if THINNED.contains(&name) => value * self.kept,
                _ => value,
            });
        }
        metrics
    }

    /// What a metric must be at the border, for the users to get `value`.
    pub fn before(&self, metric: &str, value: f64) -> f64 {
        match metric {
            name if name == LATENCY.name => {
                if value < self.queueing + self.delay {
                    0.0
                } else {
                    value - self.delay
                }
            }
            name if THINNED.contains(&name) => value / self.kept,
            _ => value,
        }
    }
}

/// The engine's work under one layout, before any is shed.
pub struct Load {
    /// For each server: the share of its time that is asked for.
    pub uses: Vec<f64>,
    pub passage: Passage,
}

impl Load {
    /// `rows` has what each operator has read and put out in an epoch, once that is known.
    pub fn new(
        field: &SensorField,
        layout: &Layout,
        border: &Border,
        report: &Report,
        rows: &[Option<[f64; 2]>],
    ) -> Self {
        let mut uses = vec![0.0; 2 * layout.sites.len()];
        let mut charge = |charges: &[Charge], rate: f64| {
            charges.iter().for_each(|&(server, seconds)| uses[server] += rate * seconds);
            charges.iter().map(|charge| charge.1).sum::<f64>()
        };
        let mut longest = 0.0;
        for (flow, arriving) in border.prediction.streams() {
            for (&route, legs) in flow.routes.iter().zip(layout.legs(field, flow)) {
                let (mut rate, mut way) = (arriving, 0.0);
                for leg in legs {
                    way += charge(&leg.charges, if leg.is_shared { 0.0 } else { rate });
                    rate *= leg.gate.map_or(1.0, |gate| report.shares[route][gate]);
                }
                longest = way.max(longest);
            }
        }
        let ends = || field.routes.ends.iter().filter(|end| !field.idle[end.operator]);
        let (slide, mut closing) = (ends().map(|end| end.window.slide).max().unwrap_or(1) as f64, 0.0);
        for (operator, charges) in layout.row_charges(field) {
            // The standard value is one row for each window.
            for (charges, count) in charges.iter().zip(rows[operator].unwrap_or([1.0 / slide; 2])) {
                closing += count * slide * charge(charges, count / report.period);
            }
        }
        let peak = uses.iter().copied().fold(0.0, f64::max);
        let kept = if peak > 1.0 { SHED_TO / peak } else { 1.0 };
        // A window waits for the last of its tuples, and a tuple of its own for half of the others.
        let waiting = if ends().any(|end| end.is_aggregate) { 1.0 } else { 0.5 };
        Self {
            passage: Passage { kept, delay: longest + closing, queueing: waiting * peak * kept * report.period },
            uses,
        }
    }

    /// The use of the busiest server.
    pub fn peak(&self) -> f64 {
        self.uses.iter().copied().fold(0.0, f64::max)
    }

    /// It falls as the load is spread more evenly, and the busiest servers count most.
    pub fn strain(&self) -> f64 {
        self.uses.iter().map(|share| (share * share) * (share * share)).sum()
    }
}
