//! The `[chart]` table: which swept keys and which metric to draw.

use serde::{Deserialize, Serialize};

use super::StudyKind;
use super::sweep::Axis;
use crate::base::schema::{Field, Kind};
use crate::base::{Entry, words};

pub const CHART: Field = Field::new(
    "chart",
    "Chart",
    Kind::Table(&[
        Field::new("x", "Across", Kind::Text, "The swept key along the chart.")
            .derived("the numeric one with most values"),
        Field::new("y", "Metric", Kind::Text, "The metric to draw.").derived("the study's first"),
        Field::new("series", "Series", Kind::Text, "The swept key that gives each curve.")
            .derived("the next swept key"),
        Field::new("log", "Logarithmic", Kind::Flag, "Whether the metric's axis is logarithmic.").default("false"),
    ]),
    "What the sweep's chart shows.",
)
.text_only();

/// `x` and `series` are indices of the sweep's axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartChoice {
    pub x: Option<usize>,
    pub series: Option<usize>,
    /// An index of the study's measures.
    pub y: usize,
    pub log: bool,
}

impl ChartChoice {
    pub fn read(entry: &Entry, axes: &[Axis], study: StudyKind) -> Option<Self> {
        let read_axis = |entry: &Entry| {
            let key = entry.text()?;
            let is_named = |axis: &Axis| axis.written == key || axis.keys.contains(&key);
            axes.iter().position(is_named).or_else(|| {
                let advice = words::suggest(&key, axes.iter().flat_map(|axis| &axis.keys).map(String::as_str));
                entry.refuse(format!("is not a swept key; {advice}"))
            })
        };
        let y = entry.get("y").optional(|entry| {
            let (name, names) = (entry.text()?, study.measures().iter().map(|measure| measure.name));
            let advice = || format!("is not a metric of this study; {}", words::suggest(&name, names.clone()));
            names.clone().position(|other| other == name).or_else(|| entry.refuse(advice()))
        });
        let (x, series) = (entry.get("x").optional(read_axis), entry.get("series").optional(read_axis));
        let (x, series) = (x?, series?);
        entry
            .get("series")
            .require(x.is_none() || x != series, || "is the chart's x too; choose another swept key".into())?;
        let others = |taken: Option<usize>| (0..axes.len()).filter(move |&index| Some(index) != taken);
        let x = x.or(others(series).rev().max_by_key(|&index| (axes[index].numbers.is_some(), axes[index].len())));
        Some(Self { x, series: series.or(others(x).next()), y: y?.unwrap_or(0), log: entry.get("log").flag()? })
    }
}
