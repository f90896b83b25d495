//! The top-level keys of each study, in the order of the page's form.

use serde_json::Value;

use super::FORMAT_VERSION;
use super::chart::CHART;
use super::files::FILES;
use crate::base::schema::{Field, Kind};
use crate::base::{Path, Problem, Problems, check, words};
use crate::choices;
use crate::network::{churn::CHURN, settings::NETWORK};
use crate::sim::Measure;
use crate::sim::run::{DURATION, LOAD, REPLICATIONS, SEED, WARMUP};
use crate::{allocation, mesh, routing::offload};

choices! {
    StudyKind { Allocation = "allocation", Offload = "offload", Mesh = "mesh" }
}

const VERSION: Field = Field::new("version", "Version", Kind::Whole(1, FORMAT_VERSION), "The version of the format.")
    .default("1")
    .text_only();
const STUDY: Field = Field::new("study", "Study", StudyKind::KIND, "Which model runs.").required().text_only();
const TITLE: Field = Field::new("title", "Title", Kind::Text, "Shown above the answer.");
const NOTES: Field = Field::new("notes", "Notes", Kind::Text, "Free text, which travels with the link.");
const SWEEP: Field =
    Field::new("sweep", "Sweep", Kind::Map(&Kind::Any), "Dotted keys, each with the list of values that it takes.")
        .text_only();

/// The keys that every study has.
pub const COMMON: &[Field] =
    &[VERSION, STUDY, TITLE, NOTES, SEED, REPLICATIONS, DURATION, WARMUP, LOAD, SWEEP, CHART, FILES];

static ALLOCATION: Kind = {
    use allocation::settings::{ALLOCATION, MEASURED, OPERATORS, SCORES};
    Kind::Table(&[
        VERSION,
        STUDY,
        ALLOCATION,
        SCORES,
        OPERATORS,
        MEASURED,
        // Nothing is simulated from measurements, so these change no result.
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
    ])
};

static OFFLOAD: Kind = {
    use offload::settings::{CLUSTER, DOWNLINK, MANET, ROUTING, SENSORS, UPLINK};
    Kind::Table(&[
        VERSION,
        STUDY,
        ROUTING,
        CLUSTER,
        SENSORS,
        UPLINK,
        MANET,
        DOWNLINK,
        LOAD,
        DURATION,
        WARMUP,
        REPLICATIONS,
        SEED,
        TITLE,
        NOTES,
        SWEEP,
        CHART,
        FILES,
    ])
};

static MESH: Kind = {
    use mesh::settings::{DRAIN, OPERATORS, PLACEMENT, RADIO, ROUTING};
    Kind::Table(&[
        VERSION,
        STUDY,
        CHURN,
        PLACEMENT,
        NETWORK,
        OPERATORS,
        RADIO,
        ROUTING,
        LOAD,
        DURATION,
        WARMUP,
        DRAIN,
        REPLICATIONS,
        SEED,
        TITLE,
        NOTES,
        SWEEP,
        CHART,
        FILES,
    ])
};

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

    /// The table of its keys.
    pub fn schema(self) -> &'static Kind {
        match self {
            Self::Allocation => &ALLOCATION,
            Self::Offload => &OFFLOAD,
            Self::Mesh => &MESH,
        }
    }

    /// Its metrics, the chief one first.
    pub fn measures(self) -> &'static [Measure] {
        match self {
            Self::Allocation => allocation::metrics::MEASURES,
            Self::Offload => offload::metrics::MEASURES,
            Self::Mesh => mesh::metrics::MEASURES,
        }
    }
}

/// Where a dotted key leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub path: Path,
    pub kind: &'static Kind,
    /// The last named key on the way.
    pub field: &'static Field,
}

impl Address {
    /// Follows a key such as `operator.A.size`. An entry of a list goes by its name or its index.
    pub fn resolve(key: &str, schema: &'static Kind, document: &Value) -> Result<Self, String> {
        let (mut path, mut kind, mut field) = (Path::default(), schema, None);
        for step in key.split('.').map(str::trim) {
            let value = path.find(document);
            let place = if path.0.is_empty() { "the scenario".to_owned() } else { path.key(document) };
            let (next, next_kind) = match kind.resolve(value) {
                Kind::Table(fields) => {
                    let advice = || words::suggest(step, fields.iter().map(|field| field.key));
                    let found = fields.iter().find(|field| field.key == step);
                    let found = field.insert(found.ok_or_else(|| format!("{place} has no key {step}; {}", advice()))?);
                    (step.to_owned(), &found.kind)
                }
                Kind::List(item) => {
                    let items = value.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                    (
                        index_of(step, items)
                            .map_err(|advice| format!("{place} has no entry {step}; {advice}"))?
                            .to_string(),
                        *item,
                    )
                }
                Kind::Map(item) => (step.to_owned(), *item),
                _ => return Err(format!("{place} is a single value, so it has no key {step}")),
            };
            (path, kind) = (path.join(next), next_kind);
        }
        Ok(Self { path, kind, field: field.ok_or("is empty")? })
    }
}

fn index_of(step: &str, items: &[Value]) -> Result<usize, String> {
    let names: Vec<Option<&str>> = items.iter().map(|item| item.get("name")?.as_str()).collect();
    let by_name = names.iter().position(|name| *name == Some(step));
    by_name.or(step.parse().ok().filter(|&index| index < items.len())).ok_or_else(|| match items.len() {
        0 => "it has none".to_owned(),
        _ if names.iter().any(Option::is_some) => words::suggest(step, names.into_iter().flatten()),
        count => format!("use an index from 0 to {}", count - 1),
    })
}
