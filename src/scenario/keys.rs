//! The studies, and the top-level keys that they share.

use serde_json::Value;

use super::FORMAT_VERSION;
use super::chart::CHART;
use super::files::FILES;
use super::studies::{self, Definition};
use crate::base::schema::{Field, Kind};
use crate::base::{Path, Problem, Problems, check};
use crate::choices;
use crate::sim::Measure;
use crate::sim::run::{DURATION, LOAD, REPLICATIONS, SEED, WARMUP};

choices! {
    StudyKind { Allocation = "allocation", Offload = "offload", Flows = "flows", Mesh = "mesh" }
}

pub(super) const VERSION: Field =
    Field::new("version", "Version", Kind::Whole(1, FORMAT_VERSION), "The version of the format.")
        .default("1")
        .text_only();
pub(super) const STUDY: Field =
    Field::new("study", "Study", StudyKind::KIND, "Which model runs.").required().text_only();
pub(super) const TITLE: Field = Field::new("title", "Title", Kind::Text, "Shown above the answer.");
pub(super) const NOTES: Field = Field::new("notes", "Notes", Kind::Text, "Free text, which travels with the link.");
pub(super) const SWEEP: Field =
    Field::new("sweep", "Sweep", Kind::Map(&Kind::Any), "Dotted keys, each with the list of values that it takes.")
        .text_only();

/// The keys that every study has.
pub const COMMON: &[Field] =
    &[VERSION, STUDY, TITLE, NOTES, SEED, REPLICATIONS, DURATION, WARMUP, LOAD, SWEEP, CHART, FILES];

impl StudyKind {
    /// The study of a document in a version of the format that this engine knows. No other key can be judged
    /// without those two.
    pub fn of(document: &Value) -> Result<Self, Vec<Problem>> {
        static FIRST_KEYS: Kind = Kind::Table(&[VERSION, STUDY]);
        if let Some(version) = document.get("version").filter(|version| version.as_u64() > Some(FORMAT_VERSION)) {
            let message =
                format!("is newer than this Headwater, which reads version {FORMAT_VERSION}; use a newer Headwater");
            return Err(vec![Problem::at(&Path::of(&["version"]), Some(version), message)]);
        }
        document.get("study").and_then(Value::as_str).and_then(Self::from_word).ok_or_else(|| {
            let first_keys =
                ["version", "study"].into_iter().filter_map(|key| Some((key.to_owned(), document.get(key)?.clone())));
            let problems = Problems::default();
            check(&Value::Object(first_keys.collect()), &FIRST_KEYS, &Path::default(), &problems);
            problems.take()
        })
    }

    pub(super) fn definition(self) -> &'static Definition {
        match self {
            Self::Allocation => &studies::allocation::DEFINITION,
            Self::Offload => &studies::offload::DEFINITION,
            Self::Flows => &studies::flows::DEFINITION,
            Self::Mesh => &studies::mesh::DEFINITION,
        }
    }

    /// The table of its keys.
    pub fn schema(self) -> &'static Kind {
        &self.definition().keys
    }

    /// Its metrics, the chief one first.
    pub fn measures(self) -> &'static [Measure] {
        self.definition().measures
    }

    /// The name of its tab on the page.
    pub fn tab(self) -> &'static str {
        self.definition().tab
    }
}
