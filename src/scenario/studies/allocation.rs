//! The allocation study's scenario.

use super::Definition;
use crate::allocation::metrics::MEASURES;
use crate::allocation::settings::{ALLOCATION, MEASURED, OPERATORS, SCORES, Settings};
use crate::base::Entry;
use crate::base::schema::Kind;
use crate::scenario::Model;
use crate::scenario::chart::CHART;
use crate::scenario::files::FILES;
use crate::scenario::keys::{NOTES, STUDY, SWEEP, TITLE, VERSION};
use crate::scenario::shared::Shared;
use crate::sim::Run;
use crate::sim::run::{DURATION, LOAD, REPLICATIONS, SEED, WARMUP};

pub static DEFINITION: Definition = Definition {
    tab: "Allocate",
    keys: Kind::Table(&[
        VERSION,
        STUDY,
        ALLOCATION,
        SCORES,
        OPERATORS,
        MEASURED,
        DURATION.text_only(),
        WARMUP.text_only(),
        REPLICATIONS.text_only(),
        SEED.text_only(),
        LOAD.text_only(),
        TITLE,
        NOTES,
        SWEEP,
        CHART,
        FILES,
    ]),
    measures: MEASURES,
    examples: examples![
        "lindner-greedy-search",
        "lindner-search-spaces",
        "lindner-movable",
        "lindner-not-movable",
        "lindner-trade-off",
        "greedy-against-exhaustive",
        "union-and-fork"
    ],
    read,
};

fn read(root: &Entry, run: Option<&mut Run>, _: &mut Shared) -> Option<Model> {
    let settings = Settings::read(root)?;
    // Nothing is simulated from measurements.
    run?.replications = 0;
    Some(Model::Allocation(settings.into()))
}
