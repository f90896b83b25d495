//! What the mesh study reports.

use serde::{Deserialize, Serialize};

use crate::sim::{Measure, Unit};

pub const DELIVERY: Measure = Measure::new("delivery", "Delivery", Unit::Share, "Delivered, as a share of sent.");
pub const CEILING: Measure = Measure::new(
    "ceiling",
    "Connectivity ceiling",
    Unit::Share,
    "The chance that source and sink are connected at all, which no placement can pass.",
);
pub const LATENCY: Measure =
    Measure::new("latency", "Latency", Unit::SECONDS, "A delivered tuple's mean time from source to sink.");
pub const THROUGHPUT: Measure =
    Measure::new("throughput", "Throughput", Unit::PER_SECOND, "Delivered, over the time after the warm-up.");
pub const FRAMES: Measure = count("frames", "Frames", "Transmissions in a run, warm-up included.");
pub const SENT: Measure = count("sent", "Sent", "The results that a perfect network would give in a run.");
pub const DELIVERED: Measure = count("delivered", "Delivered", "Those that reached the sink.");
pub const DROPPED: Measure = count("dropped", "Dropped", "Those that were lost, for any cause.");
pub const IN_FLIGHT: Measure = count("in_flight", "In flight", "Those still on their way after the drain.");
pub const DUPLICATES: Measure =
    count("duplicates", "Duplicates", "Results put out more than once; 0, as no tuple is copied.");

const fn count(name: &'static str, label: &'static str, help: &'static str) -> Measure {
    Measure::new(name, label, Unit::Number, help)
}

/// Why a tuple was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    SourceDown,
    NoRoute,
    NoReplica,
    NodeDown,
}

impl Cause {
    pub const ALL: [Self; 4] = [Self::SourceDown, Self::NoRoute, Self::NoReplica, Self::NodeDown];

    pub const fn measure(self) -> Measure {
        match self {
            Self::SourceDown => count("dropped_source_down", "Dropped: source down", "The source's node was down."),
            Self::NoRoute => count("dropped_no_route", "Dropped: no route", "The sink could not be reached."),
            Self::NoReplica => count(
                "dropped_no_replica",
                "Dropped: no replica",
                "The sink could be reached, but not through every operator.",
            ),
            Self::NodeDown => count("dropped_node_down", "Dropped: node down", "The next node failed during the hop."),
        }
    }
}

pub const MEASURES: &[Measure] = &[
    DELIVERY,
    CEILING,
    LATENCY,
    THROUGHPUT,
    FRAMES,
    SENT,
    DELIVERED,
    DROPPED,
    Cause::SourceDown.measure(),
    Cause::NoRoute.measure(),
    Cause::NoReplica.measure(),
    Cause::NodeDown.measure(),
    IN_FLIGHT,
    DUPLICATES,
];
