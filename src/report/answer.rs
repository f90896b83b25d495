//! The answer, as a sentence or two made from the results.

use serde_json::Value;

use super::numbers::{percent, show};
use crate::base::{Path, words};
use crate::routing::offload::Policy;
use crate::scenario::{Outline, StudyKind};
use crate::sim::{Status, Unit};
use crate::study::{Metric, PointResult, Results};

/// The answer at one point; `None` until enough of it is known.
pub fn answer(outline: &Outline, results: &Results, point: usize) -> Option<String> {
    let result = results.points.get(point)?;
    match outline.study {
        StudyKind::Allocation => allocation(result),
        StudyKind::Offload => offload(result),
        StudyKind::Mesh => mesh(outline, results, point),
    }
}

/// The best figure, and its interval if it was simulated.
fn figure(metric: Metric, unit: Unit) -> Option<String> {
    let digits = if unit == Unit::Share { 2 } else { 3 };
    let value = show(metric.best()?, unit, digits);
    Some(match (metric.exact, metric.interval()) {
        (Some(_), _) => value,
        (None, Some((low, high))) => {
            format!("{value} (95% interval {} to {})", show(low, unit, digits), show(high, unit, digits))
        }
        (None, None) if metric.mean.is_some() => format!("{value} (in one run)"),
        (None, None) => format!("about {value}"),
    })
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// A long list of names becomes a count.
fn operators(names: &[&str]) -> String {
    if names.len() > 8 { words::counted(names.len(), "operator") } else { words::list(names, "and") }
}

fn allocation(result: &PointResult) -> Option<String> {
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

fn offload(result: &PointResult) -> Option<String> {
    let policy = Policy::from_word(result.detail.get("policy")?.as_str()?)?;
    let headroom = result.metric("headroom").exact?;
    let share = result.metric("cluster_share").best().map(|share| percent(share, 2));
    let best = result.metric("best_fixed_delay").analytic().map(|delay| show(delay, Unit::SECONDS, 3));
    let name = match policy {
        Policy::MinDelay => "Minimum delay routing",
        Policy::Fixed => "The fixed split",
        Policy::Backpressure => "Backpressure",
    };
    let Some(best) = best.filter(|_| headroom > 1.0 + 1e-9) else {
        let remedy = if headroom > 1.0 - 1e-9 {
            "the load is exactly the capacity".to_owned()
        } else {
            format!("the system carries at most {} of it", percent(headroom, 2))
        };
        return Some(format!("No routing can carry this load, and the queues grow without bound: {remedy}."));
    };
    if result.status == Status::Unstable {
        return Some(format!(
            "{name} cannot carry this load: a queue grows without bound. The best fixed split would carry it, with a delay of {best}."
        ));
    }
    let room = match headroom {
        2.0.. => format!("The load could grow {}-fold under the best routing.", words::rounded(headroom, 2)),
        _ => format!("The load could grow by {}% under the best routing.", words::rounded((headroom - 1.0) * 100.0, 2)),
    };
    let delay = result.metric("delay");
    Some(match (policy, share, figure(delay, Unit::SECONDS)) {
        (Policy::MinDelay, Some(share), _) => {
            let online = delay.mean.map(|mean| format!("; learning it online gives {}", show(mean, Unit::SECONDS, 3)));
            format!(
                "The best fixed split sends {share} of tuples to the cluster, for a mean delay of {best}{}. {room}",
                online.unwrap_or_default()
            )
        }
        (_, Some(share), Some(delay)) => {
            format!(
                "{name} sends {share} of tuples to the cluster, for a mean delay of {delay}; the best fixed split gives {best}. {room}"
            )
        }
        _ => format!(
            "{name} carries this load, and only simulation can tell its delay; the best fixed split gives {best}. {room}"
        ),
    })
}

fn mesh(outline: &Outline, results: &Results, point: usize) -> Option<String> {
    let result = &results.points[point];
    let churn = result.detail.get("churn")?;
    let setting = match (churn["dynamicity"].as_f64()?, churn["outages"].as_u64()?) {
        (0.0, 0) => "With no failures".to_owned(),
        (0.0, _) => "Through the listed outages".to_owned(),
        (dynamicity, 0) => format!("At dynamicity {dynamicity}"),
        (dynamicity, _) => format!("At dynamicity {dynamicity} and with the listed outages"),
    };
    let delivery = result.metric("delivery");
    let Some(delivered) = figure(delivery, Unit::Share) else {
        let cause = if result.metric("sent").mean == Some(0.0) {
            "No tuple is sent in the measured time."
        } else {
            "Only simulation can tell this network's delivery."
        };
        return Some(cause.to_owned());
    };
    let subject =
        result.detail.get("replicas").and_then(Value::as_u64).map_or("the query delivers".to_owned(), |count| {
            format!("{} {}", spelled(count), if count == 1 { "replica delivers" } else { "replicas deliver" })
        });
    let comparison = fewest_replicas(outline, results, point).unwrap_or_default();
    let ceiling = match result.metric("ceiling").best() {
        Some(0.0) => " Source and sink are never connected.".to_owned(),
        Some(ceiling) if ceiling < 1.0 - 1e-12 => {
            let about = if result.metric("ceiling").exact.is_some() { "" } else { "about " };
            format!(" No number of replicas can pass {about}{}: the network itself splits.", percent(ceiling, 2))
        }
        _ => String::new(),
    };
    Some(format!("{setting}, {subject} {delivered} of tuples{comparison}.{ceiling}"))
}

/// What the fewest replicas in the sweep deliver, if this point has more.
fn fewest_replicas(outline: &Outline, results: &Results, point: usize) -> Option<String> {
    let path = [Path::of(&["placement", "replicas"])];
    let (index, axis) = outline.sweep.axes.iter().enumerate().find(|(_, axis)| axis.paths == path)?;
    let (step, _) = axis.numbers.as_ref()?.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
    let other = &results.points[Some(outline.sweep.moved(point, index, step)).filter(|&other| other != point)?];
    let count = other.detail.get("replicas")?.as_u64()?;
    let verb = if count == 1 { "delivers" } else { "deliver" };
    Some(format!("; {} {verb} {}", spelled(count), percent(other.metric("delivery").best()?, 2)))
}

fn spelled(count: u64) -> String {
    let small = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    small.get(count as usize).map_or_else(|| words::grouped(count), |&word| word.to_owned())
}
