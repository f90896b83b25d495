//! Runs the search, and reports on it.

use serde_json::{Map, Value, json};

use super::metrics::{EVALUATIONS, LATENCY, MESSAGES, RATING, SCORED, SPACE1_SIZE, SPACE2_SIZE};
use super::search::{End, Method, Search, Step, StopCriteria, Trace};
use super::settings::obstacle;
use super::spaces::Space;
use super::{Allocation, Settings};
use crate::base::words;
use crate::query::expression::Expression;
use crate::sim::{Analytic, Measure, Solution, Status};

/// The most allocations or steps that the results list.
const LISTED: usize = 4096;

pub fn solve(settings: &Settings) -> Solution {
    let mut solution = Solution::default();
    let inner =
        (0..settings.query.operators.len()).filter(|&index| !settings.query.operators[index].kind.is_endpoint());
    let category = |index| (settings.query.name(index).to_owned(), settings.spaces.category(index).word().into());
    solution.describe("categories", inner.map(category).collect::<Map<String, Value>>());
    report_space(settings, &settings.spaces.first, "space1", &SPACE1_SIZE, &mut solution);
    let size = report_space(settings, &settings.spaces.second, "space2", &SPACE2_SIZE, &mut solution);

    let trace = search(settings);
    solution.describe("chosen", trace.chosen().map(|step| settings.names(&step.allocation)));
    if trace.chosen().is_none() {
        solution.status = Status::Infeasible;
    }
    // With nothing to choose from, the current allocation's metrics say why it is infeasible.
    let reported = trace.chosen().or((trace.method == Method::None).then(|| trace.best()));
    if let Some(metrics) = reported.and_then(|step| settings.measured.get(&step.allocation)) {
        for (measure, value) in SCORED.iter().zip(metrics.0) {
            value.into_iter().for_each(|value| solution.exact(measure, value));
        }
    }
    if let Some(rating) = &trace.best().rating {
        solution.exact(&RATING, rating.value);
        solution.exact(&EVALUATIONS, trace.steps.len() as f64);
        solution.describe("search", json!({ "method": trace.method, "end": trace.end }));
        solution.describe(
            "trace",
            trace.steps.iter().take(LISTED).map(|step| describe(settings, step)).collect::<Vec<_>>(),
        );
        solution.warnings.extend(warnings(settings, &trace, size));
    }
    solution
}

pub(super) fn search(settings: &Settings) -> Trace {
    let rate = |allocation: &Allocation| settings.rate(allocation);
    let search = Search::new(&settings.spaces, &settings.current, &rate);
    let candidates = candidates(settings);
    let fits = settings.stop.evaluations.is_none_or(|budget| candidates.len() as u64 <= budget);
    match settings.method {
        _ if settings.scores.is_empty() => search.none(),
        Method::None => search.none(),
        Method::Exhaustive => search.exhaustive(candidates),
        Method::Auto if fits => search.exhaustive(candidates),
        Method::Auto | Method::Greedy => search.greedy(settings.stop),
    }
}

/// The allocations of space 2 that can be rated.
fn candidates(settings: &Settings) -> Vec<Allocation> {
    settings.measured.keys().filter(|allocation| settings.spaces.second.contains(allocation)).cloned().collect()
}

fn report_space(
    settings: &Settings,
    space: &Space,
    key: &str,
    measure: &Measure,
    solution: &mut Solution,
) -> Option<f64> {
    let size = space.size();
    match size {
        Some(size) if size <= (1u64 << 53) as f64 => solution.exact(measure, size),
        Some(size) => solution.set(measure, Analytic::Approx(size)),
        None => solution.warnings.push(format!("{} is too large and tangled to count.", measure.label)),
    }
    // A part of a space could be mistaken for all of it, so a larger one is not listed.
    if size.is_some_and(|size| size <= LISTED as f64) {
        let mut all: Vec<Allocation> = space.allocations().collect();
        all.sort_by_cached_key(|allocation| (allocation.count_ones(..), allocation.ones().collect::<Vec<_>>()));
        solution.describe(key, all.iter().map(|allocation| settings.names(allocation)).collect::<Vec<_>>());
    }
    size
}

fn describe(settings: &Settings, step: &Step) -> Value {
    let verdicts = step.rating.iter().flat_map(|rating| &rating.verdicts);
    json!({
        "allocation": settings.names(&step.allocation),
        "space": step.space,
        "via": step.via,
        "rating": step.rating.as_ref().map(|rating| rating.value),
        "feasible": step.rating.as_ref().map(|rating| rating.feasible),
        "taken": step.taken,
        "scores": verdicts.collect::<Vec<_>>(),
    })
}

fn warnings(settings: &Settings, trace: &Trace, size: Option<f64>) -> Vec<String> {
    let mut warnings = Vec::new();
    let verdicts = trace.chosen().and_then(|step| step.rating.as_ref()).map_or(&[][..], |rating| &rating.verdicts);
    for (score, _) in settings.scores.iter().zip(verdicts).filter(|(_, verdict)| verdict.breaks_soft) {
        warnings.push(format!("The chosen allocation falls short of the soft constraint on {}.", score.goal.of));
    }
    for score in &settings.scores {
        let Expression::Name(name) = &score.expression else { continue };
        let less_is_better = [LATENCY.name, MESSAGES.name].contains(&name.as_str());
        if less_is_better == (score.goal.best > score.goal.worst) {
            let direction = if less_is_better { "higher" } else { "lower" };
            warnings.push(format!("The score of {name} rewards {direction} values. Are its worst and best swapped?"));
        }
    }
    let rateable = candidates(settings).len();
    if trace.method != Method::None && size.is_none_or(|size| size > rateable as f64) {
        let all = size.map_or("its".to_owned(), |size| format!("its {}", words::rounded(size, 3)));
        warnings.push(format!(
            "Space 2 has measurements for only {rateable} of {all} allocations; the search skips the rest."
        ));
    }
    let impossible = |allocation| Some((allocation, obstacle(&settings.query, &settings.spaces, allocation)?));
    if let Some((allocation, obstacle)) = settings.measured.keys().find_map(impossible) {
        let (count, names) =
            (words::counted(settings.measured.len() - rateable, "measured allocation"), settings.names(allocation));
        warnings
            .push(format!("The search ignores {count} outside space 2, such as ({}): {obstacle}.", names.join(", ")));
    }
    if trace.method == Method::Greedy && trace.chosen().is_none() && trace.steps.len() < rateable {
        warnings
            .push("The greedy search met nothing feasible, but did not rate everything. Try exhaustive search.".into());
    }
    if trace.end == End::Budget {
        warnings.push("The search used up max_evaluations before it had finished.".into());
    }
    let unused = if settings.method == Method::Auto {
        StopCriteria { evaluations: None, ..settings.stop }
    } else {
        settings.stop
    };
    if trace.method == Method::Exhaustive && unused != StopCriteria::default() {
        warnings.push("Exhaustive search ignores the stop criteria; they apply to the greedy search.".into());
    }
    warnings
}
