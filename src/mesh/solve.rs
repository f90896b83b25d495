//! The analytic values of a mesh point.

use serde_json::{Map, Value, json};

use super::exact::{Census, Exact};
use super::metrics::{CEILING, DELIVERY, THROUGHPUT};
use super::{Settings, placement};
use crate::base::words;
use crate::network::Node;
use crate::query::Arrivals;
use crate::sim::{Cache, Run, Solution};

pub fn solve(settings: &Settings, run: &Run, cache: &Cache) -> Solution {
    let network = &settings.network;
    let mut solution = Solution::default();
    match Exact::new(settings, run).and_then(|exact| exact.solve(&cache.prepared(&exact.inputs, Census::new))) {
        Ok((delivery, ceiling)) => {
            solution.exact(&DELIVERY, delivery);
            solution.exact(&CEILING, ceiling);
            solution.exact(&THROUGHPUT, delivery * settings.rate);
        }
        Err(obstacle) => solution.warnings.push(format!("There is no exact delivery, because {obstacle}.")),
    }
    solution.warnings.extend(warnings(settings, run));

    // Ids that are whole numbers are given as numbers, which is how a grid's are written.
    let id = |node: Node| match network.id(node).parse::<u32>() {
        Ok(number) if number.to_string() == network.id(node) => Value::from(number),
        _ => Value::from(network.id(node)),
    };
    let hosts = settings.stages.iter().zip(placement::place(settings, run.seed_of(0)));
    let placement = hosts.map(|(stage, nodes)| (stage.name.clone(), nodes.into_iter().map(id).collect()));
    solution.describe("placement", placement.collect::<Map<String, Value>>());
    solution.describe(
        "network",
        json!({ "nodes": network.node_count(), "links": network.links().count(), "link_changes": 0 }),
    );
    if let Some(replicas) = settings.inner().iter().map(|stage| stage.drawn()).find(|&count| count > 0) {
        solution.describe("replicas", replicas);
    }
    let churn = &settings.churn;
    let mut described = json!({ "dynamicity": churn.dynamicity, "outages": churn.outages.len() });
    if churn.is_random() {
        (described["mean_up"], described["mean_down"]) = (churn.mean_up().into(), churn.mean_down().into());
    }
    solution.describe("churn", described);
    solution
}

fn warnings(settings: &Settings, run: &Run) -> Vec<String> {
    let mut warnings = Vec::new();
    let busiest =
        settings.stages[..settings.stages.len() - 1].iter().map(|stage| stage.hop_time.seconds() * settings.rate);
    let utilisation = busiest.fold(0.0, f64::max);
    if utilisation > 1.0 {
        warnings.push(format!(
            "The source offers {} times what one link carries. The ideal radio ignores congestion, and a real one would not.",
            words::rounded(utilisation, 3)
        ));
    }
    if settings.network.arcs().any(|(_, _, link)| link.rate.is_some() || link.delivery < 1.0) {
        warnings.push(
            "The ideal radio ignores the links' own rates and delivery: it sends at radio.rate, and loses nothing."
                .to_owned(),
        );
    }
    let tuples = settings.rate * run.measured_seconds();
    let can_differ = tuples < 1.0 || settings.arrivals == Arrivals::Periodic && settings.churn.relaxation().is_some();
    if run.replications > 0 && tuples < 10.0 && can_differ {
        warnings.push(
            "Each run has fewer than 10 tuples, so the simulation samples few instants, while exact delivery averages over all."
                .to_owned(),
        );
    }
    warnings
}
