//! The changes that a scenario lists, and the field that they make at any instant.

mod read;

pub use read::{CHANGES, CHURN};

use super::log::amount;
use crate::allocation::Allocation;
use crate::allocation::field::SensorField;
use crate::allocation::field::clock::Clock;
use crate::allocation::field::tree::Tree;
use crate::query::expression::Expression;
use crate::query::program::Step;
use crate::sim::{Time, Unit};

#[derive(Clone, Debug)]
pub enum What {
    /// Those that touch any of the nodes, or with `is_among` only them; all if there are none. Their delivery becomes
    /// the first figure plus the second times the stated one.
    Links {
        nodes: Vec<usize>,
        is_among: bool,
        delivery: [f64; 2],
    },
    Outage(usize),
    /// For each source: the slots, and their new generators.
    Readings(Vec<(usize, Vec<(usize, Expression)>)>),
    Selectivity(usize, f64),
    /// Of these sources, by this factor.
    Rate(Vec<usize>, f64),
    /// The query of this sink arrives, or leaves.
    Query(usize, bool),
    Allocation(Allocation),
}

#[derive(Clone, Debug)]
pub struct Change {
    at: Time,
    until: Time,
    pub what: What,
    /// Such as "All links deliver 60%".
    words: String,
}

#[derive(Clone, Debug)]
pub struct Changes {
    /// By their start.
    pub all: Vec<Change>,
    /// When each starts or ends, in order, with its index.
    pub instants: Vec<(Time, usize)>,
}

impl Change {
    pub fn describe(&self, time: Time) -> String {
        match self.what {
            _ if time == self.at => format!("{}.", self.words),
            What::Outage(_) => self.words.replace(" goes down", " is up again") + ".",
            _ => format!("The change that began at {} ends.", amount(self.at.seconds(), Unit::SECONDS)),
        }
    }
}

impl Changes {
    /// The sinks whose queries do not run at first.
    pub fn absent(&self) -> Vec<usize> {
        let mut absent = Vec::new();
        for change in self.all.iter().rev() {
            if let What::Query(sink, arrives) = change.what {
                absent.retain(|&other| other != sink);
                absent.extend(arrives.then_some(sink));
            }
        }
        absent
    }

    /// How many come too late to happen.
    pub fn late(&self, duration: Time) -> usize {
        self.all.iter().filter(|change| change.at >= duration).count()
    }

    /// Those that hold at an instant. Where two change the same thing, the later one counts.
    fn holding(&self, time: Time) -> impl DoubleEndedIterator<Item = &What> {
        self.all.iter().filter(move |change| (change.at..change.until).contains(&time)).map(|change| &change.what)
    }

    fn factor(&self, source: usize, time: Time) -> f64 {
        let factor = |what: &What| match what {
            What::Rate(sources, factor) if sources.contains(&source) => Some(*factor),
            _ => None,
        };
        self.holding(time).rev().find_map(factor).unwrap_or(1.0)
    }

    pub fn clock(&self, field: &SensorField, source: usize) -> Clock {
        let instants = self.instants.iter().filter(|instant| matches!(self.all[instant.1].what, What::Rate(..)));
        let periods = instants.map(|&(time, _)| (time.seconds(), field.period(source) / self.factor(source, time)));
        Clock::new(field.period(source), &periods.collect::<Vec<_>>(), field.run.duration)
    }

    /// The field that was deployed, as it is at an instant.
    pub fn field_at(&self, deployed: &SensorField, time: Time) -> SensorField {
        let (mut field, nodes) = (deployed.clone(), deployed.node_count());
        // The changes of links, the last that touches each node, and those among nodes.
        let (mut links, mut touching, mut among) = (vec![[0.0, 1.0]], vec![0; nodes], vec![Vec::new(); nodes]);
        let (mut down, mut of_all) = (vec![false; nodes], 0);
        for what in self.holding(time) {
            match what {
                What::Links { nodes, is_among, delivery } => {
                    of_all = if nodes.is_empty() { links.len() } else { of_all };
                    for &node in nodes {
                        if *is_among { among[node].push(links.len()) } else { touching[node] = links.len() }
                    }
                    links.push(*delivery);
                }
                What::Outage(mote) => down[*mote] = true,
                What::Selectivity(operator, selectivity) => {
                    if let Step::Sample(share, outputs) = &mut field.program.stages[*operator].step {
                        *share = selectivity / *outputs as f64;
                    }
                }
                What::Readings(sources) => {
                    for (source, generators) in sources {
                        if let (Step::Source(feed), Some(stated)) =
                            (&mut field.program.stages[*source].step, deployed.program.feed(*source))
                        {
                            generators.iter().for_each(|generator| feed.replace(stated, generator));
                        }
                    }
                }
                What::Rate(..) | What::Query(..) | What::Allocation(_) => {}
            }
        }
        for route in &deployed.routes.all {
            let period = Some(deployed.period(route.source) / self.factor(route.source, time));
            field.program.stages[route.source].period = period;
        }
        let delivery = |from: usize, to: usize, stated: f64| {
            let shared = among[from].iter().rev().find(|change| among[to].binary_search(change).is_ok());
            let [base, factor] = links[touching[from].max(touching[to]).max(of_all).max(shared.copied().unwrap_or(0))];
            if down[from] || down[to] { 0.0 } else { (base + factor * stated).min(1.0) }
        };
        if let Some(network) = &deployed.network {
            field.tree = Tree::new(network, deployed.tree.base, deployed.tree.retries, deployed.mote.rate, &delivery);
            field.tree.order.retain(|&mote| !down[mote]);
        }
        field
    }
}
