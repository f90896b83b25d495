//! Ratings, and the searches that they lead.

use headwater::{PointResult, Status};
use serde_json::json;

use super::set;
use crate::support::{assert_near, assert_refusals, changed, exact, example, has_warning, point, run};

/// The paper's query under the greedy search, with each allocation's lifetime, coverage and latency.
fn scenario(measurements: &[(&str, f64, f64, f64)]) -> String {
    let table = |&(names, lifetime, coverage, latency): &(&str, f64, f64, f64)| {
        let names: Vec<String> = names.chars().map(String::from).collect();
        format!(
            "[[measured]]\nallocation = {names:?}\nlifetime = {lifetime}\ncoverage = {coverage}\nlatency = {latency}\n"
        )
    };
    let scores = "score=[{ of = 'lifetime', worst = 1e6, best = 9e6, weight = 4 }, \
                  { of = 'coverage', worst = 0.5, best = 0.95, weight = 2 }, { of = 'latency', worst = 10, best = 1 }]";
    let query = changed(example("lindner-search-spaces"), &["allocation.search=greedy", scores]);
    query + &measurements.iter().map(table).collect::<String>()
}

fn rated() -> String {
    scenario(&[
        ("", 2e6, 0.9, 8.0),
        ("F", 3e6, 0.9, 7.0),
        ("FM", 5e6, 0.9, 6.0),
        ("FMA", 9.5e6, 0.45, 3.0),
        ("M", 2.5e6, 0.9, 8.0),
        ("MA", 8e6, 0.8, 4.0),
    ])
}

/// The same, scored by coverage alone.
fn by_coverage(coverages: [f64; 6], assignments: &[&str]) -> PointResult {
    let measurements: Vec<_> = ["", "F", "M", "FM", "MA", "FMA"]
        .into_iter()
        .zip(coverages)
        .map(|(names, coverage)| (names, 1.0, coverage, 1.0))
        .collect();
    point(&scenario(&measurements), &[&["score=[{ of = 'coverage', worst = 0, best = 1 }]"], assignments].concat())
}

fn steps(result: &PointResult) -> Vec<String> {
    let step = |step: &serde_json::Value| {
        format!("{}{}{}", step["space"], set(&step["allocation"]), if step["taken"] == true { "+" } else { "" })
    };
    result.detail["trace"].as_array().unwrap().iter().map(step).collect()
}

#[test]
fn the_greedy_search_climbs_space_1_and_then_reorders() {
    let result = point(&rated(), &[]);
    assert_eq!(steps(&result), ["1+", "1F+", "1FM+", "1FMA", "2M", "2MA+"]);
    assert_eq!(result.detail["trace"][5]["via"], "r");
    assert_eq!(result.detail["trace"][3]["rating"], 0.0);
    assert_eq!(set(&result.detail["chosen"]), "MA");
    assert_near(exact(&result, "rating"), (7.0 / 8.0 + 0.5 * 2.0 / 3.0 + 0.25 * 2.0 / 3.0) / 3.0, 1e-12);
    assert_eq!(exact(&result, "lifetime"), 8e6);
    assert_eq!(result.warnings, [""; 0]);
}

#[test]
fn stop_criteria_end_the_greedy_search() {
    let enough = point(&rated(), &["allocation.stop_at=0.3"]);
    assert_eq!(set(&enough.detail["chosen"]), "FM");
    assert_near(exact(&enough, "rating"), 0.351_851_852, 1e-9);
    let budget = point(&rated(), &["allocation.max_evaluations=2"]);
    assert_eq!(steps(&budget), ["1+", "1F+"]);
    assert!(has_warning(&budget, "max_evaluations"));
    assert!(!has_warning(&point(&rated(), &["allocation.max_evaluations=6"]), "max_evaluations"));
}

#[test]
fn auto_is_exhaustive_if_the_budget_allows() {
    let method = |budget: &str| point(&rated(), &["allocation.search=auto", budget]).detail["search"]["method"].clone();
    assert_eq!(
        [method("allocation.max_evaluations=6"), method("allocation.max_evaluations=5")],
        ["exhaustive", "tabu"]
    );
}

#[test]
fn exhaustive_search_leaves_the_local_optimum_that_traps_the_greedy_one() {
    let coverages = [0.5, 0.4, 0.3, 0.2, 0.1, 0.9];
    let (greedy, exhaustive) = (by_coverage(coverages, &[]), by_coverage(coverages, &["allocation.search=exhaustive"]));
    assert_eq!((set(&greedy.detail["chosen"]), exact(&greedy, "rating")), (String::new(), 0.5));
    assert_eq!((set(&exhaustive.detail["chosen"]), exact(&exhaustive, "rating")), ("FMA".to_owned(), 0.9));
}

#[test]
fn the_results_say_how_the_greedy_search_would_have_fared() {
    for method in ["allocation.search=auto", "allocation.search=tabu"] {
        let result = by_coverage([0.5, 0.4, 0.3, 0.2, 0.1, 0.9], &[method]);
        assert_eq!(set(&result.detail["chosen"]), "FMA");
        let wanted = json!({ "chosen": [], "rating": 0.5, "evaluations": 3, "is_worse": true });
        assert_eq!(result.detail["search"]["greedy"], wanted);
    }
}

#[test]
fn past_its_budget_auto_crosses_a_plateau_on_which_the_greedy_search_stays() {
    // Each of 24 filters silences one mote, and only with 20 of them are there few enough messages.
    let conditions: Vec<String> = (1..=24).map(|node| format!("node <> {node}")).collect();
    let text = format!(
        "study = 'allocation'\nreplications = 0\n\
         network = {{ grid = {{ rows = 1, columns = 26, spacing = 1 }}, range = 100 }}\n\
         score = [{{ of = 'messages', worst = 5, best = 0 }}]\n\
         query = [{{ name = 'q', sql = 'SELECT * FROM sensors WHERE {} SAMPLE PERIOD 30s' }}]",
        conditions.join(" AND ")
    );
    let result = point(&text, &["allocation.max_evaluations=1000"]);
    assert_eq!(
        (&result.detail["search"]["method"], &result.detail["search"]["greedy"]["chosen"]),
        (&json!("tabu"), &json!(null))
    );
    assert_near(exact(&result, "messages"), 1.0, 1e-9);
    assert_refusals(&text, &[("allocation.search=exhaustive", "which is the limit")]);
}

#[test]
fn the_pareto_front_holds_what_nothing_beats_on_both_counts() {
    let floors = [0.9, 0.9, 0.5, 0.4, 0.95, 0.6].iter().enumerate();
    let floors: Vec<String> = floors.map(|(index, floor)| format!("measured.{index}.coverage_floor={floor}")).collect();
    let assignments: Vec<&str> = floors.iter().map(String::as_str).chain(["allocation.search=auto"]).collect();
    let front = point(&rated(), &assignments).detail["pareto"].clone();
    let names: Vec<String> = front.as_array().unwrap().iter().map(|optimum| set(&optimum["allocation"])).collect();
    assert_eq!(names, ["M", "F", "MA", "FMA"]);
}

#[test]
fn ties_go_to_the_current_allocation_then_to_space_1_then_to_the_fewest_moves() {
    let chosen = |coverages, current: &str| {
        set(&by_coverage(coverages, &["allocation.search=exhaustive", current]).detail["chosen"])
    };
    assert_eq!(chosen([0.5; 6], "allocation.current=['M']"), "M");
    assert_eq!(chosen([0.1, 0.1, 0.5, 0.1, 0.1, 0.5], "allocation.current=[]"), "FMA");
    assert_eq!(chosen([0.5, 0.5, 0.1, 0.1, 0.1, 0.1], "allocation.current=['F', 'M']"), "F");
}

#[test]
fn a_feasible_rating_of_0_beats_an_infeasible_one() {
    let result = by_coverage([0.4, 0.5, 0.1, 0.1, 0.1, 0.1], &["score.0.worst=0.5"]);
    assert_eq!(
        (result.status, set(&result.detail["chosen"]), exact(&result, "rating")),
        (Status::Ok, "F".to_owned(), 0.0)
    );
}

#[test]
fn nothing_feasible_is_a_result() {
    let result = point(&rated(), &["score.1.worst=0.99", "score.1.best=1", "allocation.search=exhaustive"]);
    assert_eq!(
        (result.status, &result.detail["chosen"], exact(&result, "space2_size")),
        (Status::Infeasible, &json!(null), 6.0)
    );
    assert!(has_warning(&point(&rated(), &["score.1.worst=0.99", "score.1.best=1"]), "Try exhaustive search"));
}

#[test]
fn a_soft_constraint_is_flagged_and_changes_no_rating() {
    let (plain, soft) = (point(&rated(), &[]), point(&rated(), &["score.1.soft=0.85", "score.2.soft=4000 ms"]));
    assert_eq!(soft.metrics, plain.metrics);
    assert_eq!(soft.warnings, ["The chosen allocation falls short of the soft constraint on coverage."]);
}

#[test]
fn a_score_can_combine_metrics() {
    let result = point(&rated(), &["score=[{ of = 'lifetime * coverage', worst = 0, best = 1e7 }]"]);
    assert_eq!(set(&result.detail["chosen"]), "MA");
    assert_near(exact(&result, "rating"), 0.64, 1e-12);
}

#[test]
fn gaps_in_the_measurements_and_reversed_scores_are_warned_of() {
    assert!(has_warning(&point(&scenario(&[("", 2e6, 0.9, 8.0)]), &[]), "only 1 of its 6"));
    assert!(has_warning(&point(&rated(), &["allocation.commute=[]"]), "2 measured allocations outside space 2"));
    assert!(has_warning(&point(&rated(), &["score.2.worst=1", "score.2.best=10"]), "swapped"));
}

#[test]
fn the_aggregate_moves_in_once_lifetime_weighs_enough() {
    let chosen: Vec<String> =
        run(example("lindner-trade-off"), &[]).points.iter().map(|point| set(&point.detail["chosen"])).collect();
    assert_eq!(chosen, ["F", "F", "F", "FA", "FA", "FA", "FA", "FA"]);
}

#[test]
fn unsound_scores_and_allocations_are_refused() {
    let cases = [
        ("allocation.current=['A']", "A depends on M"),
        ("allocation.current=['motes']", "is a source"),
        ("allocation.commute=[['F']]", "two different operators"),
        ("score.0.of=lifetim", "did you mean lifetime?"),
        ("score.0.of=1 / (coverage - 0.9)", "no finite value"),
        ("score.0.of=throughput", "measured.0.throughput: is missing"),
        ("score.0.best=1e6", "equals worst"),
        ("score.0.best=5 kB", "must be a time"),
        ("score.1.best=95", "from 0 to 1"),
        ("score=[{ of = 'latency', worst = 9, best = 1, weight = 0 }]", "every score has weight 0"),
        ("measured.1.allocation=[]", "earlier table"),
        ("measured=[]", "allocation = []"),
    ];
    assert_refusals(&rated(), &cases);
}
