//! What the allocation study reports.

use crate::sim::{Measure, Unit};

pub const RATING: Measure =
    Measure::new("rating", "Rating", Unit::Number, "The chosen allocation's weighted QoS; 0 if none is feasible.");
pub const LIFETIME: Measure = Measure::new("lifetime", "Lifetime", Unit::SECONDS, "How long the sensor network runs.");
pub const COVERAGE: Measure =
    Measure::new("coverage", "Coverage", Unit::Share, "The share of the readings that should shape the output and do.");
pub const COVERAGE_FLOOR: Measure =
    Measure::new("coverage_floor", "Coverage floor", Unit::Share, "The 5th percentile of coverage over windows.");
pub const THROUGHPUT: Measure =
    Measure::new("throughput", "Throughput", Unit::PER_SECOND, "The readings that are accounted for at the border.");
pub const LATENCY: Measure =
    Measure::new("latency", "Latency", Unit::SECONDS, "The time until a result's data has crossed the border.");
pub const MESSAGES: Measure = Measure::new("messages", "Messages", Unit::Number, "Transmissions in each epoch.");
pub const ENERGY: Measure =
    Measure::new("energy", "Energy, J a day", Unit::Number, "The joules that all motes draw in a day.");
pub const SPACE1_SIZE: Measure =
    Measure::new("space1_size", "Space 1", Unit::Number, "The allocations that need no reordering.");
pub const SPACE2_SIZE: Measure =
    Measure::new("space2_size", "Space 2", Unit::Number, "All allocations, with reordering.");
pub const EVALUATIONS: Measure =
    Measure::new("evaluations", "Evaluations", Unit::Number, "The allocations that the search rated.");

pub const BREACH: Measure = Measure::new(
    "breach",
    "In breach",
    Unit::Share,
    "The share of the time in which the running system breaks a hard constraint.",
);
pub const STATIC_BREACH: Measure = Measure::new(
    "static_breach",
    "In breach, if static",
    Unit::Share,
    "The same on the same events, without the optimizers.",
);
pub const MEAN_RATING: Measure = Measure::new(
    "mean_rating",
    "Mean rating",
    Unit::Number,
    "The rating of what the endpoint monitor measures, over time.",
);
pub const STATIC_MEAN_RATING: Measure = Measure::new(
    "static_mean_rating",
    "Mean rating, if static",
    Unit::Number,
    "The same on the same events, without the optimizers.",
);
pub const MOVES: Measure =
    Measure::new("moves", "Moves", Unit::Number, "How often the optimizers move operators in a run.");
pub const HANDOVER_TIME: Measure = Measure::new(
    "handover_time",
    "Time of a change",
    Unit::SECONDS,
    "The mean time until all motes have changed their query.",
);
pub const HANDOVER_COVERAGE: Measure = Measure::new(
    "handover_coverage",
    "Coverage in a change",
    Unit::Share,
    "That of the windows in which the motes change their query.",
);
pub const HANDOVER_MESSAGES: Measure = Measure::new(
    "handover_messages",
    "Messages for a change",
    Unit::Number,
    "The transmissions that one change of the query adds: floods, spare results and moved states.",
);

pub const MEASURES: &[Measure] = &[
    RATING,
    LIFETIME,
    COVERAGE,
    COVERAGE_FLOOR,
    THROUGHPUT,
    LATENCY,
    MESSAGES,
    ENERGY,
    BREACH,
    STATIC_BREACH,
    MEAN_RATING,
    STATIC_MEAN_RATING,
    MOVES,
    HANDOVER_TIME,
    HANDOVER_COVERAGE,
    HANDOVER_MESSAGES,
    SPACE1_SIZE,
    SPACE2_SIZE,
    EVALUATIONS,
];

/// The metrics of the sensor network, on which scores are defined.
pub const SCORED: [Measure; 7] = [LIFETIME, COVERAGE, COVERAGE_FLOOR, THROUGHPUT, LATENCY, MESSAGES, ENERGY];

/// One allocation's value, where it is known, for each of [`SCORED`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Metrics(pub [Option<f64>; SCORED.len()]);

impl Metrics {
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0[SCORED.iter().position(|measure| measure.name == name)?]
    }

    pub fn describe(&self) -> serde_json::Value {
        SCORED.iter().zip(self.0).filter_map(|(measure, value)| Some((measure.name.to_owned(), value?))).collect()
    }
}
