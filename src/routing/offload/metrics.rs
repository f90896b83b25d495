//! What the offload study reports.

use crate::sim::{Measure, Unit};

pub const DELAY: Measure =
    Measure::new("delay", "Delay", Unit::SECONDS, "A tuple's mean time from its sensor to the end of its path.");
pub const CLUSTER_SHARE: Measure =
    Measure::new("cluster_share", "Share to the cluster", Unit::Share, "The share of tuples sent to the cluster.");
pub const BACKLOG: Measure =
    Measure::new("backlog", "Backlog", Unit::Number, "The mean number of tuples in the system: the paper's D_T.");
pub const THROUGHPUT: Measure =
    Measure::new("throughput", "Throughput", Unit::PER_SECOND, "The tuples that reach the end of their path.");
pub const HEADROOM: Measure = Measure::new(
    "headroom",
    "Headroom",
    Unit::Number,
    "The factor by which the load could grow under the best routing.",
);
pub const BEST_FIXED_DELAY: Measure = Measure::new(
    "best_fixed_delay",
    "Delay of the best fixed split",
    Unit::SECONDS,
    "The least delay of any split that ignores queue lengths, whatever the policy.",
);

pub const MEASURES: &[Measure] = &[DELAY, CLUSTER_SHARE, BACKLOG, THROUGHPUT, HEADROOM, BEST_FIXED_DELAY];
