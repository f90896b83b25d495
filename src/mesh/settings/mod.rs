//! What a mesh scenario says.

mod keys;
mod machines;
mod routing;
mod stages;

use std::sync::{Arc, OnceLock};

pub use keys::{DRAIN, Guarantee, Knowledge, OPERATORS, PLACEMENT, Policy, Protocol, ROUTING, Strategy};
pub use machines::Machines;
pub use routing::Routing;
pub use stages::{Hosts, Role, Stage, Window};

use super::aodv::{Constants, Hello};
use super::lineage::Lineages;
use super::planner::{self, Plan};
use super::{placement, radio};
use crate::base::{Entry, limits, words};
use crate::network::churn::Churn;
use crate::network::movement::Mobility;
use crate::network::{Links, Network};
use crate::sim::{Cache, Run, Seed, Time};

/// Nothing contends on the ideal radio, so only this bounds the tuples that are in the air at once.
const MOST_TUPLES_PER_HOP: f64 = 10_000.0;
/// The pairs of a replica and one that it can send to, where each pair keeps a state.
const MOST_PAIRS: f64 = 1e5;
/// Below this load on every processor, queues stay short and lose nothing.
const LIGHT_LOAD: f64 = 0.8;

#[derive(Clone, Debug)]
pub struct Settings {
    pub network: Arc<Network>,
    pub stages: Vec<Stage>,
    pub machines: Machines,
    pub strategy: Strategy,
    /// The delivery that a plan is to reach.
    pub target: Option<f64>,
    pub routing: Routing,
    pub churn: Churn,
    /// `None` if nothing moves.
    pub mobility: Option<Arc<Mobility>>,
    pub radio: radio::Settings,
    /// `None` under the ideal protocol.
    pub aodv: Option<Arc<Constants>>,
    pub drain: Time,
    plan: OnceLock<Plan>,
}

impl Settings {
    /// `mobility` is `None` if it was refused.
    pub fn read(
        root: &Entry,
        network: Option<Arc<Network>>,
        mobility: Option<Option<Arc<Mobility>>>,
        run: Option<&Run>,
    ) -> Option<Self> {
        let (placement, routing) = (root.get("placement"), Routing::read(&root.get("routing")));
        let target = placement.get("target").optional(Entry::number);
        let replicas = if placement.get("target").is_stated() { Some(1) } else { placement.get("replicas").count() };
        let stages = stages::read(&root.get("operator"), network.as_deref(), replicas, run);
        let (radio, constants) = (radio::Settings::read(&root.get("radio")), Constants::read(&root.get("aodv")));
        let network = network?;
        let (churn, machines) = (Churn::read(&root.get("churn"), &network, run), Machines::read(&placement, &network));
        let ((stages, items), machines): ((Vec<Stage>, Vec<Entry>), _) = (stages?.into_iter().unzip(), machines?);
        check_room(&stages, &items, &machines, &placement.get("replicas"))?;
        let protocol = Protocol::read(&root.get("routing").get("protocol"))?;
        let settings = Self {
            network,
            stages,
            machines,
            strategy: Strategy::read(&placement.get("strategy"))?,
            target: target?,
            routing: routing?,
            churn: churn?,
            mobility: mobility?,
            radio: radio?,
            aodv: (protocol == Protocol::Aodv).then_some(Arc::new(constants?)),
            drain: Time::from_seconds(root.get("drain").number()?),
            plan: OnceLock::new(),
        };
        let checks = [settings.check_plan(&placement, &items), settings.check_work(root, &items, run?)];
        checks.iter().all(Option::is_some).then_some(settings)
    }

    fn check_plan(&self, placement: &Entry, items: &[Entry]) -> Option<()> {
        if self.strategy == Strategy::Random {
            return Some(());
        }
        let drawn: usize = self.stages.iter().map(Stage::drawn).sum();
        placement.get("strategy").require(drawn <= planner::MOST_REPLICAS, || {
            let (drawn, most) = (words::counted(drawn, "replica"), words::grouped(planner::MOST_REPLICAS as u64));
            format!("would have to place {drawn}, and the limit is {most}")
        })?;
        let size = Lineages::of(&self.stages).kinds.len() as u64 * self.network.size() as u64;
        placement.get("strategy").require(size <= planner::MOST_SIZE, || {
            let [size, most] = [size, planner::MOST_SIZE].map(words::grouped);
            format!("would have to follow {size} nodes and links over all kinds of result, and the limit is {most}")
        })?;
        match self.stages.iter().position(|stage| stage.is_endpoint() && stage.drawn() > 0) {
            Some(index) => items[index].get("nodes").refuse("must be one node, since a plan is made for where it is"),
            None => Some(()),
        }
    }

    fn check_work(&self, root: &Entry, items: &[Entry], run: &Run) -> Option<()> {
        let (end, routing) = (run.duration + self.drain, &self.routing);
        let tuples = self.stages.iter().zip(items).try_for_each(|(stage, item)| {
            let key = ["period", "rate"].into_iter().find(|key| item.get(key).is_stated());
            let entry = item.get(key.unwrap_or("name"));
            let slowest = (stage.bits / self.radio.rate).min(run.duration.seconds());
            let in_the_air = if stage.is_sink() { 0.0 } else { stage.rate * slowest };
            let is_bounded = run.replications == 0 || self.radio.model != radio::Model::Ideal;
            run.limit_tuples(&entry, stage.intake)?;
            entry.require(is_bounded || in_the_air <= MOST_TUPLES_PER_HOP, || {
                format!("is {} times what the radio carries, and the limit is 10,000", words::rounded(in_the_air, 3))
            })
        });
        let hellos = self
            .aodv
            .as_ref()
            .filter(|aodv| aodv.hello != Hello::None)
            .map_or(0.0, |aodv| self.network.node_count() as f64 * end.seconds() / aodv.hello_interval.seconds());
        let before =
            |stage: &Stage| stage.inputs.iter().map(|&input| self.stages[input].replicas() as f64).sum::<f64>();
        let pairs: f64 = self.stages.iter().map(|stage| stage.replicas() as f64 * before(stage)).sum();
        let adverts = if routing.has_adverts() { pairs * end.seconds() / routing.interval.seconds() } else { 0.0 };
        let checks = [
            tuples,
            root.get("placement").get("replicas").require(!self.compares_replicas() || pairs <= MOST_PAIRS, || {
                format!("gives {} pairs of replicas to compare, and the limit is 100,000", words::rounded(pairs, 3))
            }),
            self.churn.limit_events(&root.get("churn"), &self.network, run, end),
            run.limit(&root.get("aodv").get("hello_interval"), hellos, limits::EVENTS, "hello messages"),
            run.limit(&root.get("routing").get("interval"), adverts, limits::EVENTS, "adverts"),
            self.mobility.as_ref().map_or(Some(()), |mobility| mobility.limit_events(&root.get("mobility"), end)),
        ];
        checks.iter().all(Option::is_some).then_some(())
    }

    /// The plan, if the strategy asks for one. It is made once, so `run` must always be the same.
    pub fn plan(&self, run: &Run) -> Option<&Plan> {
        (self.strategy == Strategy::Planned).then(|| self.plan.get_or_init(|| planner::plan(self, run)))
    }

    /// Makes the plan, if there is to be one, or takes it from a point that asks for the same.
    pub fn share_plan(self: &Arc<Self>, run: &Run, cache: &Cache) {
        if self.strategy == Strategy::Planned {
            let request = || planner::Request(self.clone(), Run { replications: 0, ..*run });
            self.plan.get_or_init(|| Plan::clone(&cache.prepared(&request(), |_| planner::plan(self, run))));
        }
    }

    /// Whether the radio and the protocol are both ideal.
    pub fn has_ideal_stack(&self) -> bool {
        self.radio.model == radio::Model::Ideal && self.aodv.is_none()
    }

    /// Whether a tuple is delivered just if it has a way when it sets out.
    pub fn is_ideal(&self) -> bool {
        let routing = &self.routing;
        let is_plain = !routing.has_adverts() && routing.policy != Policy::Static;
        self.has_ideal_stack() && is_plain && self.heaviest_load() <= LIGHT_LOAD
    }

    /// The share of time that a processor would be busy if the worst placement met the worst choice of replicas.
    pub fn heaviest_load(&self) -> f64 {
        let loads = self.stages.iter().map(|stage| stage.intake * stage.service / self.machines.slowest());
        let mut pinned = std::collections::BTreeSet::new();
        let can_share =
            !self.stages.iter().flat_map(Stage::pinned).all(|node| pinned.insert(node)) || self.machines.can_share();
        if can_share { loads.sum() } else { loads.fold(0.0, f64::max) }
    }

    /// Whether senders weigh each replica by itself, where fewest hops needs only the way to the best.
    pub fn compares_replicas(&self) -> bool {
        self.routing.policy != Policy::Hops || self.routing.has_adverts() || self.stages.iter().any(Stage::gathers)
    }

    /// The links at the start of one replication.
    pub fn links(&self, seed: Seed) -> Links {
        Links::new(&self.network, self.mobility.as_ref(), seed)
    }

    /// The operators that are neither a source nor a sink.
    pub fn inner(&self) -> impl Iterator<Item = &Stage> {
        self.stages.iter().filter(|stage| !stage.is_endpoint())
    }

    /// The tuples a second of all sources.
    pub fn rate(&self) -> f64 {
        self.stages.iter().filter(|stage| stage.is_source()).map(|stage| stage.rate).sum()
    }

    /// The results a second at all sinks, on a perfect network.
    pub fn result_rate(&self) -> f64 {
        self.stages.iter().filter(|stage| stage.is_sink()).map(|stage| stage.rate).sum()
    }
}

fn check_room(stages: &[Stage], items: &[Entry], machines: &Machines, replicas: &Entry) -> Option<()> {
    let Some(free) = machines.plain_room(stages) else {
        let Err(index) = placement::Seating::in_order(stages, machines, |_, _| {}) else { return Some(()) };
        let key = ["allowed", "replicas"].into_iter().find(|key| items[index].get(key).is_stated());
        return key.map_or(replicas.clone(), |key| items[index].get(key)).refuse(format!(
            "leaves no room for {} of {}, each on another node; allow more nodes, or raise placement.capacity",
            words::counted(stages[index].drawn(), "replica"),
            stages[index].name
        ));
    };
    let needed: usize = stages.iter().map(Stage::drawn).sum();
    replicas.require(needed <= free, || {
        let growing = || stages.iter().filter(|stage| stage.can_grow && !stage.is_endpoint());
        let others = needed - growing().map(Stage::drawn).sum::<usize>();
        let advice = match free.saturating_sub(others).checked_div(growing().count()) {
            Some(most @ 1..) => format!("at most {most} will fit"),
            _ => "add nodes, or raise placement.capacity".to_owned(),
        };
        format!(
            "needs {}, one for each replica, and the network has {free} free; {advice}",
            words::counted(needed, "node")
        )
    })
}
