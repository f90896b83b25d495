//! Sweeps and replications.

use headwater::Scenario;
use headwater::scenario::{self, Document};
use headwater::sim::Cache;
use headwater::study::{Schedule, Tally};
use serde_json::json;

use crate::support::{assert_refusals, changed, example, has_warning, mean, point, refusal, run};

fn scenario() -> String {
    changed(example("own-network"), &["placement.replicas=1", "replications=5"])
}

#[test]
fn axes_are_sorted_by_key_and_the_last_varies_fastest() {
    let sweep = "sweep={ 'operator.camera.rate' = ['1 Hz', 2.0], 'duration, churn.cycle' = [[10, 1], ['20 s', 2]] }";
    let results = run(&scenario(), &[sweep]);
    assert_eq!(results.points.iter().map(|point| mean(point, "sent")).collect::<Vec<_>>(), [10.0, 20.0, 20.0, 40.0]);
    assert_eq!(
        json!(results.points[3].at).to_string(),
        r#"{"duration":"20 s","churn.cycle":2,"operator.camera.rate":2.0}"#
    );
}

#[test]
fn a_point_has_the_same_numbers_in_any_sweep_and_alone() {
    let swept = run(&scenario(), &["sweep={ 'network.range' = [110, 130], 'placement.replicas' = [2, 1] }"]);
    assert_eq!(swept.points[3].metrics, point(&scenario(), &[]).metrics);
    assert_ne!(swept.points[3].metrics, swept.points[1].metrics);
    // All points meet the same failures, whatever the placement.
    assert_eq!(swept.points[2].metrics["ceiling"], swept.points[3].metrics["ceiling"]);
}

#[test]
fn values_go_in_before_defaults_and_checks() {
    let results = run(
        &changed(&scenario(), &["churn={ dynamicity = 7 }"]),
        &["sweep={ 'churn.dynamicity' = [0.5], duration = [10, 30] }"],
    );
    assert_eq!(results.points.iter().map(|point| &point.detail["churn"]["mean_up"]).collect::<Vec<_>>(), [5.0, 15.0]);
}

#[test]
fn one_bad_point_refuses_the_scenario_by_name() {
    let text = changed(&scenario(), &["sweep.placement.replicas=[1, 6]"]);
    let line = text.lines().position(|line| line.contains("[1, 6]")).unwrap() + 1;
    let message = refusal(&text);
    assert!(message.starts_with(&format!("line {line}: placement.replicas = 6: needs 12 nodes")), "{message}");
    assert!(message.ends_with("(at the point placement.replicas = 6)"), "{message}");
}

#[test]
fn unsound_sweeps_and_charts_are_refused() {
    let many = format!("sweep={{ seed = {0:?}, load = {0:?} }}", (1..=400).collect::<Vec<_>>());
    let cases = [
        ("sweep.churn.dynamicty=[0]", "churn has no key dynamicty; did you mean dynamicity?"),
        ("sweep.operator.camra.rate=[1]", "did you mean camera?"),
        ("sweep.operator.9.rate=[1]", "has no entry 9"),
        ("sweep.operator.camera.name=['x']", "cannot be swept"),
        ("sweep.study=['mesh']", "cannot be swept"),
        ("sweep.load=[]", "at least one value"),
        ("sweep={ churn = { dynamicity = [0] } }", "write \"churn.dynamicity\" = [...]"),
        ("sweep={ 'load, seed' = [[1, 2], [3]] }", "a list of 2 values"),
        ("sweep={ churn = [{}], 'churn.cycle' = [1] }", "overlaps churn"),
        (&many, "has 160,000 points, and the limit is 100,000"),
        ("chart.x=load", "is not a swept key"),
        ("chart.y=delivry", "did you mean delivery?"),
    ];
    assert_refusals(&scenario(), &cases);
}

#[test]
fn a_swept_key_that_changes_nothing_is_warned_of() {
    let idle = run(example("kurose-figure4"), &["sweep.placement.replicas=[1, 2]"]);
    assert!(has_warning(&idle.points[0], "Sweeping placement.replicas changes no metric"));
    assert_eq!(run(&scenario(), &["sweep.placement.replicas=[1, 2]"]).points[0].warnings, [""; 0]);
}

#[test]
fn no_replications_give_analytic_values_and_one_gives_no_interval() {
    let delivery = |replications| {
        json!(point(&scenario(), &[replications]).metrics["delivery"])
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(delivery("replications=0"), ["exact"]);
    assert_eq!(delivery("replications=1"), ["mean", "n", "exact"]);
    assert_eq!(delivery("replications=2"), ["mean", "low", "high", "n", "exact"]);
}

#[test]
fn all_64_bits_of_the_seed_count() {
    assert_ne!(
        point(&scenario(), &["seed=18446744073709551615"]).metrics,
        point(&scenario(), &["seed=18446744073709551614"]).metrics
    );
}

#[test]
fn the_order_in_which_tasks_finish_changes_no_byte() {
    for (_, name, text) in scenario::examples() {
        let scenario = Scenario::new(&Document::parse(&changed(text, &["replications=3"])).unwrap()).unwrap();
        let (cache, mut tally) = (Cache::default(), Tally::new(scenario.outline()));
        let tasks: Vec<_> = Schedule::new(scenario.outline()).collect();
        tasks.into_iter().rev().for_each(|task| tally.add([task.perform(&scenario, &cache)]));
        assert!(tally.is_finished() && tally.results().to_json() == scenario.run().to_json(), "{name}");
    }
}
