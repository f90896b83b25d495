//! The keys of a mesh scenario.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::aodv::{Constants, Hello};
use super::radio;
use crate::base::schema::{Field, Kind};
use crate::base::{Entry, limits, words};
use crate::choices;
use crate::network::churn::Churn;
use crate::network::movement::Mobility;
use crate::network::{Links, Network, Node};
use crate::query::settings::{ARRIVALS, INPUTS, KIND, NAME, PERIOD, RATE, SIZE};
use crate::query::{Arrivals, OperatorKind, Query};
use crate::sim::{Run, Seed, Time};

/// Nothing contends on the ideal radio, so only this bounds the tuples that are in the air at once.
const MOST_TUPLES_PER_HOP: f64 = 10_000.0;

const NODES: Field = Field::new(
    "nodes",
    "Nodes",
    Kind::Either(&Kind::Choice(&["random"]), &Kind::List(&Kind::Node)),
    "Pins its replicas to these nodes. A source or a sink needs one node, or random.",
)
.derived("placed at random");

pub const OPERATORS: Field = Field::new(
    "operator",
    "Query",
    Kind::List(&Kind::Table(&[NAME, KIND, NODES, RATE, PERIOD, SIZE, ARRIVALS.on_request(), INPUTS.on_request()])),
    "A chain of operators, from the source to the sink.",
)
.starter(r#"{"name": ""}"#)
.required();

pub const PLACEMENT: Field = Field::new(
    "placement",
    "Placement",
    Kind::Table(&[
        Field::new(
            "replicas",
            "Replicas",
            Kind::Whole(1, limits::NODES),
            "The copies of each operator that is not pinned.",
        )
        .symbol("k")
        .default("1"),
        Field::new(
            "strategy",
            "Strategy",
            Kind::Choice(&["random"]),
            "Each replica gets a free node, anew in each run.",
        )
        .default("random")
        .text_only(),
    ]),
    "Where the replicas run.",
);

choices! {
    Protocol { Ideal = "ideal", Aodv = "aodv" }
}

pub const ROUTING: Field = Field::new(
    "routing",
    "Routing",
    Kind::Table(&[
        Field::new(
            "protocol",
            "Protocol",
            Protocol::KIND,
            "Ideal routes change the instant the network does; AODV has to find them.",
        )
        .default("ideal"),
        Field::new("knowledge", "Knowledge", Kind::Choice(&["perfect"]), "Each node sees the true costs.")
            .default("perfect")
            .text_only(),
        Field::new("policy", "Policy", Kind::Choice(&["hops"]), "The fewest hops over the whole remaining way.")
            .default("hops")
            .text_only(),
        Field::new("guarantee", "Guarantee", Kind::Choice(&["at-most-once"]), "A dropped tuple is not sent again.")
            .default("at-most-once")
            .text_only(),
    ]),
    "How a tuple chooses its next hop and replica.",
);

pub const DRAIN: Field =
    Field::new("drain", "Drain", Kind::INSTANT, "The time after the duration for tuples in flight to land.")
        .default("5 s");

/// One operator of the chain, which starts with the source and ends with the sink.
#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub name: String,
    pub hosts: Hosts,
    /// The size of its output.
    pub bits: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hosts {
    Pinned(Vec<Node>),
    /// This many nodes, drawn in each replication.
    Drawn(usize),
}

impl Stage {
    pub fn pinned(&self) -> &[Node] {
        match &self.hosts {
            Hosts::Pinned(nodes) => nodes,
            Hosts::Drawn(_) => &[],
        }
    }

    pub fn drawn(&self) -> usize {
        match self.hosts {
            Hosts::Pinned(_) => 0,
            Hosts::Drawn(count) => count,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
    pub network: Arc<Network>,
    pub stages: Vec<Stage>,
    /// The source's tuples a second, times the load.
    pub rate: f64,
    pub arrivals: Arrivals,
    pub churn: Churn,
    /// `None` if nothing moves.
    pub mobility: Option<Arc<Mobility>>,
    pub radio: radio::Settings,
    /// `None` under the ideal protocol.
    pub aodv: Option<Arc<Constants>>,
    pub drain: Time,
}

impl Settings {
    /// `mobility` is `None` if it was refused.
    pub fn read(
        root: &Entry,
        network: Option<Arc<Network>>,
        mobility: Option<Option<Arc<Mobility>>>,
        run: Option<&Run>,
    ) -> Option<Self> {
        let (list, items) = (root.get("operator"), root.get("operator").items());
        let query = crate::query::settings::read(&list).filter(|query| is_chain(query, &items));
        let source = query.as_ref().map(|query| &items[query.order()[0]]);
        let is_complete = source.is_some_and(has_rate_and_size);
        let (radio, constants) = (radio::Settings::read(&root.get("radio")), Constants::read(&root.get("aodv")));
        let network = network?;
        let churn = Churn::read(&root.get("churn"), &network, run);
        let replicas = root.get("placement").get("replicas");
        let hosts = list.each(|item| read_hosts(item, &network, replicas.count()));
        let (query, hosts) = (query?, hosts?);

        let mut size = query.operators[query.order()[0]].size;
        let stages = query.order().iter().map(|&index| {
            size = query.operators[index].size.or(size);
            Stage { name: query.name(index).to_owned(), hosts: hosts[index].clone(), bits: size.unwrap_or(0.0) }
        });
        let stages: Vec<Stage> = stages.collect();
        check_room(&stages, &network, &replicas)?;

        let (run, churn, first) = (run?, churn.filter(|_| is_complete)?, &query.operators[query.order()[0]]);
        let (rate, drain) = (first.rate? * run.load, Time::from_seconds(root.get("drain").number()?));
        let rate_entry = source?.get(if source?.get("period").is_stated() { "period" } else { "rate" });
        let (radio, mobility, end) = (radio?, mobility?, run.duration + drain);
        let aodv =
            (Protocol::read(&root.get("routing").get("protocol"))? == Protocol::Aodv).then_some(Arc::new(constants?));
        let largest = stages.iter().map(|stage| stage.bits).fold(0.0, f64::max);
        let slowest = (largest / radio.rate).min(run.duration.seconds());
        let is_bounded = run.replications == 0 || radio.model != radio::Model::Ideal;
        let hellos = aodv
            .as_ref()
            .filter(|aodv| aodv.hello != Hello::None)
            .map_or(0.0, |aodv| network.node_count() as f64 * end.seconds() / aodv.hello_interval.seconds());
        let checks = [
            run.limit_tuples(&rate_entry, rate).and_then(|()| {
                rate_entry.require(is_bounded || rate * slowest <= MOST_TUPLES_PER_HOP, || {
                    format!(
                        "is {} times what the radio carries, and the limit is 10,000",
                        words::rounded(rate * slowest, 3)
                    )
                })
            }),
            churn.limit_events(&root.get("churn"), &network, run, end),
            run.limit(&root.get("aodv").get("hello_interval"), hellos, limits::EVENTS, "hello messages"),
            mobility.as_ref().map_or(Some(()), |mobility| mobility.limit_events(&root.get("mobility"), end)),
        ];
        checks.iter().all(Option::is_some).then_some(Self {
            network,
            stages,
            rate,
            arrivals: first.arrivals,
            churn,
            mobility,
            radio,
            aodv,
            drain,
        })
    }

    /// Whether the radio and the protocol are both ideal.
    pub fn is_ideal(&self) -> bool {
        self.radio.model == radio::Model::Ideal && self.aodv.is_none()
    }

    /// The links at the start of one replication.
    pub fn links(&self, seed: Seed) -> Links {
        Links::new(&self.network, self.mobility.as_ref(), seed)
    }

    /// The operators between the source and the sink.
    pub fn inner(&self) -> &[Stage] {
        &self.stages[1..self.stages.len() - 1]
    }

    /// The nodes that hold nothing pinned, from which the other replicas are drawn.
    pub fn free_nodes(&self) -> Vec<Node> {
        let pinned = pinned_nodes(&self.stages);
        self.network.nodes().filter(|node| !pinned.contains(node)).collect()
    }
}

fn pinned_nodes(stages: &[Stage]) -> BTreeSet<Node> {
    stages.iter().flat_map(Stage::pinned).copied().collect()
}

fn is_chain(query: &Query, items: &[Entry]) -> bool {
    let first_source = query.operators.iter().position(|operator| operator.kind == OperatorKind::Source);
    let fault = |index: usize| match &query.operators[index] {
        operator if operator.inputs.len() > 1 => Some("reads several streams"),
        _ if query.consumers(index).len() > 1 => Some("is read by several operators"),
        operator if operator.kind == OperatorKind::Source && Some(index) != first_source => Some("is a second source"),
        _ => None,
    };
    let faults = (0..items.len()).filter_map(|index| {
        let message = format!("{}, but the mesh study runs one chain from a source to a sink", fault(index)?);
        Some(items[index].get("name").refuse::<()>(message))
    });
    faults.count() == 0
}

fn has_rate_and_size(source: &Entry) -> bool {
    let has_rate = source.get("rate").is_stated() || source.get("period").is_stated();
    let checks = [
        source
            .get("rate")
            .require(has_rate, || r#"is missing; a source needs a rate such as "1/s", or a period"#.into()),
        source
            .get("size")
            .require(source.get("size").is_stated(), || r#"is missing; a source needs a size such as "512 B""#.into()),
    ];
    checks.iter().all(Option::is_some)
}

fn read_hosts(item: &Entry, network: &Network, replicas: Option<usize>) -> Option<Hosts> {
    let (entry, kind) = (item.get("nodes"), OperatorKind::read(&item.get("kind"))?);
    if !entry.is_list() {
        entry.require(entry.is_stated() || !kind.is_endpoint(), || {
            format!(r#"is missing; a {} needs its node, such as [0], or "random""#, kind.word())
        })?;
        entry.optional(Entry::text)?;
        return Some(Hosts::Drawn(if kind.is_endpoint() { 1 } else { replicas? }));
    }
    let mut seen = BTreeSet::new();
    let nodes = entry.each(|id| {
        network.read_node(id).filter(|&node| id.require(seen.insert(node), || "is listed twice".into()).is_some())
    })?;
    entry.require(!kind.is_endpoint() || nodes.len() == 1, || {
        format!("must hold exactly one node for a {}", kind.word())
    })?;
    entry.require(!nodes.is_empty(), || {
        "is empty; list a node, or leave the key out to place the replicas at random".into()
    })?;
    Some(Hosts::Pinned(nodes))
}

fn check_room(stages: &[Stage], network: &Network, replicas: &Entry) -> Option<()> {
    let free = network.node_count() - pinned_nodes(stages).len();
    let needed: usize = stages.iter().map(Stage::drawn).sum();
    replicas.require(needed <= free, || {
        let ends = stages[0].drawn() + stages[stages.len() - 1].drawn();
        let operators = stages[1..stages.len() - 1].iter().filter(|stage| stage.drawn() > 0).count();
        let advice = match free.saturating_sub(ends).checked_div(operators) {
            Some(most @ 1..) => format!("at most {most} will fit"),
            _ => "add nodes, or pin operators to share them".to_owned(),
        };
        format!(
            "needs {}, one for each replica, and the network has {free} free; {advice}",
            words::counted(needed, "node")
        )
    })
}
