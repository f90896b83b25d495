//! The allocation study in words.

use serde_json::Value;

use super::Method;
use crate::base::words;
use crate::sim::Status;
use crate::study::PointResult;

pub const METHOD: Method = Method {
    source: "Lindner, Velke and Meyer-Wegener, “Operator Allocation in Borealis with Integrated Sensor Network Query \
             Processors”, section 3.",
    formulas: &[
        ("Each score S becomes a quality of service, held between 0 and 1:", "QoS = (S − worst) / (best − worst)"),
        ("With each weight divided by the largest, n scores give the rating:", "r = Σ wᵢ·QoSᵢ / n"),
    ],
    assumptions: &[
        "An allocation is the set of operators in the sensor network. In space 1, an operator brings all that is \
         upstream of it. In space 2 it may pass those that it commutes with, if nothing else reads the streams between.",
        "Neighbours differ by a move (m: one operator more or less) or, in space 2, a reordering (r: one exchanged).",
        "The greedy search takes the first better neighbour until there is none, first in space 1 and then in space 2.",
        "Metrics are the scenario's measurements. An allocation without any is skipped.",
        "A score beyond its worst makes an allocation infeasible, which ranks below any feasible one. Ties go to the \
         current allocation, then to space 1, then to the fewest moves.",
    ],
    departures: &[
        "Figure 10 takes a neighbour with a lower rating, while the text maximises. Headwater maximises.",
        "The paper bounds space 2 by the number of movable operators; the bound is 2 to that power.",
    ],
};

fn names(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// A long list of names becomes a count.
fn operators(names: &[&str]) -> String {
    if names.len() > 8 { words::counted(names.len(), "operator") } else { words::list(names, "and") }
}

pub fn answer(result: &PointResult) -> Option<String> {
    let categories = result.detail.get("categories")?.as_object()?;
    let Some(trace) = result.detail.get("trace") else { return Some(spaces(result, categories)) };
    let method = result.detail.get("search")?["method"].as_str()?;
    let rated = words::counted(result.metric("evaluations").exact? as usize, "allocation");
    let rating = words::rounded(result.metric("rating").exact?, 3);
    let chosen = names(result.detail.get("chosen")?);
    let inside = if chosen.is_empty() { "no operator".to_owned() } else { operators(&chosen) };
    let search = if method == "greedy" { "The greedy search" } else { "Exhaustive search" };
    Some(match (result.status, method) {
        (Status::Infeasible, "none") => "The current allocation breaks a hard constraint.".to_owned(),
        (Status::Infeasible, _) => {
            format!("Nothing feasible was found. {search} rated {rated}, and each breaks a hard constraint.")
        }
        (_, "none") => format!("The current allocation, with {inside} in the sensor network, rates {rating}."),
        _ if names(&trace[0]["allocation"]) == chosen => {
            format!(
                "Keep the current allocation, with {inside} in the sensor network: it rates {rating}. {search} rated {rated}, and found none better."
            )
        }
        _ => {
            let current = match trace[0]["feasible"].as_bool()? {
                true => format!("against {} for the current one", words::rounded(trace[0]["rating"].as_f64()?, 3)),
                false => "while the current one breaks a hard constraint".to_owned(),
            };
            format!(
                "Run {inside} in the sensor network. That allocation rates {rating}, {current}. {search} rated {rated}."
            )
        }
    })
}

fn spaces(result: &PointResult, categories: &serde_json::Map<String, Value>) -> String {
    let of = |category: &str| -> Vec<&str> {
        categories.iter().filter(|(_, value)| **value == category).map(|(name, _)| name.as_str()).collect()
    };
    let (movable, blocked) = (of("MO"), of("NMO"));
    if movable.is_empty() {
        return "No operator can move into the sensor network, so there is nothing to optimise.".to_owned();
    }
    let size = |name| result.metric(name).best().map_or("very many".to_owned(), |size| words::rounded(size, 3));
    let blocked = match blocked.is_empty() {
        true => String::new(),
        false => format!(", but not {}, which an unsupported operator blocks", operators(&blocked)),
    };
    let (movable, all, plain) = (operators(&movable), size("space2_size"), size("space1_size"));
    let reordering = if all == plain {
        "none of which needs reordering".to_owned()
    } else {
        format!("{plain} of them without reordering")
    };
    format!("The sensor network can take {movable}{blocked}. That makes {all} allocations, {reordering}.")
}
