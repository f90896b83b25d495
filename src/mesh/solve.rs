//! The analytic values of a mesh point.

use serde_json::{Map, Value, json};

use super::exact::{Census, Exact};
use super::metrics::{CEILING, DELIVERY, IDEAL_DELIVERY, THROUGHPUT};
use super::radio::{LARGEST_PAYLOAD, Model};
use super::routes::Routes;
use super::settings::Protocol;
use super::{Settings, placement};
use crate::base::words;
use crate::network::churn::Churn;
use crate::network::{Links, Network, Node, World};
use crate::query::Arrivals;
use crate::sim::{Cache, Run, Seed, Solution};

pub fn solve(settings: &Settings, run: &Run, cache: &Cache) -> Solution {
    let network = &settings.network;
    let mut solution = Solution::default();
    match Exact::new(settings, run).and_then(|exact| exact.solve(&cache.prepared(&exact.inputs, Census::new))) {
        Ok((delivery, ceiling)) => {
            solution.exact(&CEILING, ceiling);
            if settings.is_ideal() {
                solution.exact(&DELIVERY, delivery);
                solution.exact(&THROUGHPUT, delivery * settings.rate);
            } else {
                solution.exact(&IDEAL_DELIVERY, delivery);
            }
        }
        // Nobody expects an exact value of a real radio.
        Err(_) if !settings.is_ideal() => {}
        Err(obstacle) => solution.warnings.push(format!("There is no exact delivery, because {obstacle}.")),
    }
    let seed = run.seed_of(0);
    let (links, hosts) = (settings.links(seed), placement::place(settings, seed));
    solution.warnings.extend(radio_warnings(settings, &links));
    solution.warnings.extend(reach_warning(settings, links.clone(), &hosts, seed));
    solution.warnings.extend(warnings(settings, run));

    let placement = settings.stages.iter().zip(hosts);
    let placement =
        placement.map(|(stage, nodes)| (stage.name.clone(), nodes.into_iter().map(|node| id(network, node)).collect()));
    solution.describe("placement", placement.collect::<Map<String, Value>>());
    let (pairs, changes) = (links.pairs().count(), links.count_changes(run.duration));
    solution.describe("network", json!({ "nodes": network.node_count(), "links": pairs, "link_changes": changes }));
    let protocol = if settings.aodv.is_some() { Protocol::Aodv } else { Protocol::Ideal };
    solution.describe("stack", json!({ "radio": settings.radio.model.word(), "protocol": protocol.word() }));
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

/// Ids that are whole numbers are given as numbers, which is how a grid's are written.
pub(super) fn id(network: &Network, node: Node) -> Value {
    match network.id(node).parse::<u32>() {
        Ok(number) if number.to_string() == network.id(node) => Value::from(number),
        _ => Value::from(network.id(node)),
    }
}

fn radio_warnings(settings: &Settings, links: &Links) -> Vec<String> {
    let mut warnings = Vec::new();
    let largest = settings.stages[..settings.stages.len() - 1].iter().map(|stage| stage.bits).fold(0.0, f64::max);
    let has_rates = settings.network.arcs().any(|(_, _, link)| link.rate.is_some());
    if settings.radio.model == Model::Ideal {
        let utilisation = largest / settings.radio.rate * settings.rate;
        if utilisation > 1.0 {
            warnings.push(format!(
                "The source offers {} times what one link carries. The ideal radio ignores congestion, and a real one would not.",
                words::rounded(utilisation, 3)
            ));
        }
        if has_rates || links.can_lose() {
            warnings.push(
                "The ideal radio ignores the links' own rates and delivery: it sends at radio.rate, and loses nothing."
                    .to_owned(),
            );
        }
        return warnings;
    }
    if has_rates {
        warnings.push("802.11b ignores the links' own rates: every node sends at radio.rate.".to_owned());
    }
    if largest > LARGEST_PAYLOAD {
        warnings.push(format!(
            "A tuple of {} B is sent as one frame. Real 802.11 carries at most 2,268 B in one, and would need several.",
            words::rounded(largest / 8.0, 6)
        ));
    }
    warnings
}

/// Whether, at the start and with every node up, some step of the cheapest way is longer than a request travels.
fn reach_warning(settings: &Settings, links: Links, hosts: &[Vec<Node>], seed: Seed) -> Option<String> {
    let diameter = settings.aodv.as_ref()?.net_diameter;
    let calm = Churn { dynamicity: 0.0, outages: Vec::new(), ..settings.churn };
    let world = World::new(&settings.network, links, &calm, &[], seed);
    let (mut routes, mut node) = (Routes::new(settings.network.node_count(), hosts.len()), hosts[0][0]);
    routes.refresh(0, &world, hosts);
    for stage in 0..hosts.len() - 1 {
        let next = routes.next_replica(stage, node, &world, &hosts[stage + 1])?;
        let hops = routes.hops(stage, node)? - routes.hops(stage, next)?;
        if hops > diameter {
            let name = &settings.stages[stage + 1].name;
            return Some(format!(
                "The way to {name} has {hops} hops, and AODV looks no further than aodv.net_diameter, {diameter}."
            ));
        }
        node = next;
    }
    None
}

fn warnings(settings: &Settings, run: &Run) -> Vec<String> {
    let mut warnings = Vec::new();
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
