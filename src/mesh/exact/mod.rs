//! Exact delivery, and the connectivity ceiling.
//!
//! A tuple is delivered if the source's component holds the sink and a replica of every operator. A component with u
//! nodes that are up and b around it that are down has the chance pᵘ(1 − p)ᵇ. So the components are counted once, by
//! u, b and the free nodes in them, and that census serves every dynamicity and number of replicas.

mod census;
mod chances;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use census::Census;

use super::Settings;
use crate::base::Order;
use crate::network::{Network, Node};
use crate::sim::{Run, Time};

/// All that a census depends on, so that points with equal inputs can share one.
#[derive(Clone, Debug)]
pub struct Inputs {
    network: Arc<Network>,
    question: Question,
}

#[derive(Clone, Debug, PartialEq)]
struct Question {
    source: Node,
    sink: Node,
    /// The nodes of each pinned operator.
    pinned: Vec<Vec<Node>>,
    has_churn: bool,
    endpoints_fail: bool,
    /// Each set of nodes that listed outages hold down together at some time.
    outages: Vec<Vec<Node>>,
}

impl PartialEq for Inputs {
    fn eq(&self, other: &Self) -> bool {
        self.question == other.question
            && (Arc::ptr_eq(&self.network, &other.network) || self.network.has_links_of(&other.network))
    }
}

/// A stretch of the measured time in which no listed outage begins or ends.
struct Stretch {
    from: Time,
    to: Time,
    /// An index of `Question::outages`.
    outage: usize,
}

/// The exact values of one point, as a problem that is ready to be solved.
pub struct Exact<'a> {
    settings: &'a Settings,
    pub inputs: Inputs,
    stretches: Vec<Stretch>,
}

/// Why there are no exact values; it completes the sentence "There is no exact delivery, because …".
pub type Obstacle = &'static str;

impl<'a> Exact<'a> {
    pub fn new(settings: &'a Settings, run: &Run) -> Result<Self, Obstacle> {
        let Settings { network, stages, churn, .. } = settings;
        let (&[source], &[sink]) = (stages[0].pinned(), stages[stages.len() - 1].pinned()) else {
            return Err("the source or the sink is placed at random");
        };
        if settings.mobility.is_some() {
            return Err("the nodes move");
        }
        if !network.is_two_way() {
            return Err("some links are one-way");
        }
        let (stretches, outages) = stretches(settings, run)?;
        let pinned =
            settings.inner().iter().filter(|stage| stage.drawn() == 0).map(|stage| stage.pinned().to_vec()).collect();
        let question = Question {
            source,
            sink,
            pinned,
            has_churn: churn.dynamicity > 0.0,
            endpoints_fail: churn.endpoints_fail,
            outages,
        };
        Ok(Self { settings, inputs: Inputs { network: network.clone(), question }, stretches })
    }

    /// Delivery and the ceiling, averaged over the measured time. `census` is that of `self.inputs`.
    pub fn solve(&self, census: &Census) -> Result<(f64, f64), Obstacle> {
        let drawn: Vec<usize> =
            self.settings.inner().iter().map(|stage| stage.drawn()).filter(|&count| count > 0).collect();
        let free = self.settings.free_nodes().len();
        let mut covered = BTreeMap::new();
        let mut polynomials = Vec::new();
        for classes in census.classes()? {
            let (mut delivery, mut ceiling) = (chances::Polynomial::default(), chances::Polynomial::default());
            for class in classes {
                let cover = *covered.entry(class.free).or_insert_with(|| chances::covering(&drawn, class.free, free));
                let cover = cover.ok_or("there are too many replicas")?;
                delivery.add(class.up, class.down, class.with_pinned as f64 * cover);
                ceiling.add(class.up, class.down, class.with_sink as f64);
            }
            polynomials.push((delivery, ceiling));
        }
        let (mut delivery, mut ceiling, mut weights) = (0.0, 0.0, 0.0);
        for stretch in &self.stretches {
            let polynomials = &polynomials[stretch.outage];
            for (chance_up, weight) in
                chances::over_time(&self.settings.churn, stretch.from.seconds(), stretch.to.seconds())
            {
                delivery += weight * polynomials.0.at(chance_up);
                ceiling += weight * polynomials.1.at(chance_up);
                weights += weight;
            }
        }
        Ok(((delivery / weights).min(1.0), (ceiling / weights).min(1.0)))
    }
}

fn stretches(settings: &Settings, run: &Run) -> Result<(Vec<Stretch>, Vec<Vec<Node>>), Obstacle> {
    const MOST_OUTAGES: usize = 2000;
    let outages = &settings.churn.outages;
    if outages.len() > MOST_OUTAGES {
        return Err("there are too many listed outages");
    }
    let mut times: Vec<Time> =
        outages.iter().flat_map(|outage| [outage.from, outage.to]).chain([run.warmup, run.duration]).collect();
    times.retain(|time| (run.warmup..=run.duration).contains(time));
    times.order();
    times.dedup();
    let mut sets: Vec<Vec<Node>> = Vec::new();
    let stretches = times.windows(2).map(|pair| {
        let mut down: Vec<Node> = outages
            .iter()
            .filter(|outage| (outage.from..outage.to).contains(&pair[0]))
            .map(|outage| outage.node)
            .collect();
        down.order();
        down.dedup();
        let outage = sets.iter().position(|set| *set == down).unwrap_or_else(|| {
            sets.push(down);
            sets.len() - 1
        });
        Stretch { from: pair[0], to: pair[1], outage }
    });
    Ok((stretches.collect(), sets))
}
