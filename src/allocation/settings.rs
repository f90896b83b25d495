//! The keys of an allocation scenario.

use std::collections::BTreeMap;

use super::Allocation;
use super::metrics::{self, Metrics, SCORED};
use super::rating::{self, Rating, SCORE, Score};
use super::search::{Method, StopCriteria};
use super::spaces::{Category, Spaces};
use crate::base::schema::{Field, Kind, Range};
use crate::base::{Entry, words};
use crate::query::settings::{ARRIVALS, INPUTS, KIND, NAME, PERIOD, RATE, SIZE};
use crate::query::{Commutation, OperatorKind, Query};
use crate::sim::{Measure, Unit};

const NAMES: Kind = Kind::List(&Kind::Name);

pub const OPERATORS: Field = Field::new(
    "operator",
    "Query",
    Kind::List(&Kind::Table(&[
        NAME,
        KIND,
        INPUTS,
        RATE.text_only(),
        PERIOD.text_only(),
        ARRIVALS.text_only(),
        SIZE.text_only(),
    ])),
    "Boxes and arrows, from the sources to the sinks.",
)
.starter(r#"{"name": "", "kind": "filter"}"#)
.required();

pub const ALLOCATION: Field = Field::new(
    "allocation",
    "Allocation",
    Kind::Table(&[
        Field::new("search", "Search", Method::KIND, "Greedy is the paper's; auto is exhaustive if the budget allows.")
            .default("auto"),
        Field::new("current", "Current allocation", NAMES, "The operators in the sensor network now.").derived("none"),
        Field::new(
            "supported",
            "Supported kinds",
            Kind::List(&Kind::Choice(&["filter", "map", "union", "aggregate", "join", "custom"])),
            "The kinds of operator that the sensor network can run.",
        )
        .symbol("SO")
        .derived("filter, map, aggregate"),
        Field::new("commute", "Commuting pairs", Kind::List(&NAMES), "Two operators that may change places.")
            .starter(r#"[]"#),
        Field::new("stop_at", "Good enough", Kind::FRACTION, "The greedy search stops at this rating.").on_request(),
        Field::new(
            "max_evaluations",
            "Budget",
            Kind::Whole(1, u32::MAX as u64),
            "The most allocations that auto and greedy rate.",
        )
        .on_request(),
    ]),
    "What can move, and how to search.",
);

pub const SCORES: Field = Field::new(
    "score",
    "Scores",
    Kind::List(&SCORE),
    "What makes an allocation good. Without any, nothing is searched.",
)
.starter(r#"{"of": "lifetime", "worst": "30 d", "best": "365 d"}"#);

const fn measured(measure: Measure) -> Field {
    let kind = match measure.unit {
        Unit::Share => Kind::FRACTION,
        Unit::Number => Kind::Number(Range::NON_NEGATIVE),
        Unit::Of(dimension) => Kind::Quantity(dimension, Range::NON_NEGATIVE),
    };
    Field::new(measure.name, measure.label, kind, measure.help).on_request()
}

pub const MEASURED: Field = Field::new(
    "measured",
    "Measurements",
    Kind::List(&Kind::Table(&[
        Field::new("allocation", "Allocation", NAMES, "The operators that were in the sensor network.").required(),
        measured(metrics::LIFETIME),
        measured(metrics::COVERAGE),
        measured(metrics::COVERAGE_FLOOR),
        measured(metrics::THROUGHPUT),
        measured(metrics::LATENCY),
        measured(metrics::MESSAGES),
    ])),
    "The metrics of each allocation, as a wrapper reports them.",
)
.starter(r#"{"allocation": []}"#);

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub query: Query,
    pub spaces: Spaces,
    pub current: Allocation,
    pub method: Method,
    pub stop: StopCriteria,
    pub scores: Vec<Score>,
    pub measured: BTreeMap<Allocation, Metrics>,
}

impl Settings {
    pub fn read(root: &Entry) -> Option<Self> {
        let entry = root.get("allocation");
        let scores = rating::read_scores(&root.get("score"));
        let query = crate::query::settings::read(&root.get("operator"))?;
        let kinds = match entry.get("supported").is_stated() {
            true => entry.get("supported").each(OperatorKind::read),
            false => Some(vec![OperatorKind::Filter, OperatorKind::Map, OperatorKind::Aggregate]),
        };
        let commutation = Commutation::read(&entry.get("commute"), &query);
        let current = read_allocation(&entry.get("current"), &query);
        let measured = read_measured(&root.get("measured"), &query, scores.as_deref().unwrap_or_default());
        let spaces = Spaces::new(&query, &kinds?, &commutation?);
        let current = current?;
        if let Some(obstacle) = obstacle(&query, &spaces, &current) {
            return entry.get("current").refuse(format!("is not a possible allocation: {obstacle}"));
        }
        let (scores, measured) = (scores?, measured?);
        root.get("measured").require(scores.is_empty() || measured.contains_key(&current), || {
            let names: Vec<&str> = current.ones().map(|operator| query.name(operator)).collect();
            format!("the search starts by rating the current allocation; add a [[measured]] table with allocation = {names:?}")
        })?;
        let stop = StopCriteria {
            rating: entry.get("stop_at").optional(Entry::number)?,
            evaluations: entry.get("max_evaluations").optional(Entry::whole)?,
        };
        Some(Self { method: Method::read(&entry.get("search"))?, query, spaces, current, stop, scores, measured })
    }

    pub fn rate(&self, allocation: &Allocation) -> Option<Rating> {
        Rating::new(&self.scores, self.measured.get(allocation)?)
    }

    pub fn names(&self, allocation: &Allocation) -> Vec<&str> {
        allocation.ones().map(|operator| self.query.name(operator)).collect()
    }
}

/// Why `allocation` is not in search space 2, if it is not.
pub(super) fn obstacle(query: &Query, spaces: &Spaces, allocation: &Allocation) -> Option<String> {
    allocation.ones().find_map(|operator| {
        let name = query.name(operator);
        if spaces.category(operator) == Category::NotSupported {
            return Some(format!(
                "the sensor network cannot run {name}, of kind {}",
                query.operators[operator].kind.word()
            ));
        }
        let missing = spaces.second.missing(operator, allocation)?;
        Some(format!("{name} depends on {}, which is not in it", query.name(missing)))
    })
}

fn read_allocation(entry: &Entry, query: &Query) -> Option<Allocation> {
    let mut allocation = Allocation::with_capacity(query.operators.len());
    entry.each(|name| name.require(!allocation.put(query.read_inner(name)?), || "is listed twice".into()))?;
    Some(allocation)
}

fn read_measured(list: &Entry, query: &Query, scores: &[Score]) -> Option<BTreeMap<Allocation, Metrics>> {
    let mut tables = BTreeMap::new();
    list.each(|entry| {
        let allocation = entry.get("allocation").is_stated().then(|| read_allocation(&entry.get("allocation"), query));
        let metrics = read_metrics(entry, scores)?;
        let is_new = tables.insert(allocation??, metrics).is_none();
        entry.get("allocation").require(is_new, || "was measured in an earlier table too; keep one of them".into())
    })?;
    Some(tables)
}

fn read_metrics(entry: &Entry, scores: &[Score]) -> Option<Metrics> {
    let mut metrics = Metrics::default();
    for (value, measure) in metrics.0.iter_mut().zip(SCORED) {
        *value = entry.get(measure.name).optional(Entry::number)?;
    }
    for score in scores {
        let of = words::shorten(&score.goal.of, 60);
        if let Some(name) = score.expression.names().into_iter().find(|name| metrics.get(name).is_none()) {
            return entry.get(name).refuse(format!("is missing, and the score of {of} needs it"));
        }
        let has_value = score.expression.evaluate(&|name| metrics.get(name)).is_some();
        entry.require(has_value, || format!("gives the score {of} no finite value; does it divide by zero?"))?;
    }
    Some(metrics)
}
