//! Counts the components that a source can find itself in.

use std::collections::BTreeSet;

use super::{Inputs, Obstacle, Question};
use crate::network::{Network, Node};

/// The work allowed for one set of listed outages. It covers any network of 25 nodes, which has at most 2²⁴
/// components around its source, and it is spent in a fraction of a second.
const STEPS: u64 = 1 << 25;
/// The work allowed for all of them together.
const ALL_STEPS: u64 = 1 << 28;
const TOO_LARGE: Obstacle = "the network has too many possible components to count";

/// The components that hold the ends and are alike in everything that their chance depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Class {
    /// Nodes in it that could have failed.
    pub up: usize,
    /// Nodes around it that have failed at random.
    pub down: usize,
    /// Nodes in it on which a replica could have been drawn.
    pub free: usize,
    /// How many such components there are.
    pub with_ends: u64,
    /// How many of them also hold a replica of each pinned operator.
    pub with_pinned: u64,
}

/// The classes of components under each set of listed outages.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Census(Result<Vec<Vec<Class>>, Obstacle>);

impl Census {
    pub fn new(Inputs { network, question }: &Inputs) -> Self {
        let mut budget = ALL_STEPS;
        let count = |down: &Vec<Node>| {
            budget = budget.checked_sub(network.size() as u64).ok_or(TOO_LARGE)?;
            let Some(reach) = reach(network, question, down) else { return Ok(Vec::new()) };
            if !question.has_churn {
                return Ok(vec![only_class(&reach, question)]);
            }
            let mut walk = Walk::new(network, question, &reach, STEPS.min(budget)).ok_or(TOO_LARGE)?;
            budget -= walk.steps;
            let classes = walk.classes(question, &reach).ok_or(TOO_LARGE)?;
            budget += walk.steps;
            Ok(classes)
        };
        Self(question.outages.iter().map(count).collect())
    }

    pub(super) fn classes(&self) -> Result<&[Vec<Class>], Obstacle> {
        self.0.as_deref().map_err(|obstacle| *obstacle)
    }
}

/// The nodes that the first end reaches while only those in `down` have failed, starting with itself. `None` if
/// another end is not among them.
pub(super) fn reach(network: &Network, question: &Question, down: &[Node]) -> Option<Vec<Node>> {
    let mut is_closed = vec![false; network.node_count()];
    down.iter().for_each(|&node| is_closed[node as usize] = true);
    let mut open = |&node: &Node| !std::mem::replace(&mut is_closed[node as usize], true);
    let mut reach: Vec<Node> = Some(question.ends[0]).filter(&mut open).into_iter().collect();
    let mut next = 0;
    while let Some(&node) = reach.get(next) {
        reach.extend(network.receivers(node).iter().copied().filter(&mut open));
        next += 1;
    }
    question.ends.iter().all(|end| reach.contains(end)).then_some(reach)
}

/// Without random failures there is one component, on a network of any size.
fn only_class(reach: &[Node], question: &Question) -> Class {
    let reach: BTreeSet<Node> = reach.iter().copied().collect();
    let has_pinned = question.pinned.iter().all(|nodes| nodes.iter().any(|node| reach.contains(node)));
    let free = question.free.iter().filter(|node| reach.contains(node)).count();
    Class { up: 0, down: 0, free, with_ends: 1, with_pinned: has_pinned.into() }
}

/// Those of `nodes` that are in `reach`, as bits that are numbered by their places there.
fn set(reach: &[Node], nodes: &[Node]) -> u64 {
    (0..reach.len()).filter(|&bit| nodes.contains(&reach[bit])).fold(0, |set, bit| set | 1 << bit)
}

/// Goes through the components that hold all the ends.
pub(super) struct Walk {
    neighbours: Vec<u64>,
    ends: u64,
    fallible: u64,
    pub steps: u64,
}

impl Walk {
    /// `None` if the reach has more nodes than a set has bits.
    pub fn new(network: &Network, question: &Question, reach: &[Node], steps: u64) -> Option<Self> {
        let all = u64::MAX >> 64usize.checked_sub(reach.len())?;
        Some(Self {
            neighbours: reach.iter().map(|&node| set(reach, network.receivers(node))).collect(),
            ends: set(reach, &question.ends),
            fallible: all & !set(reach, &question.spared),
            steps,
        })
    }

    /// Shows each component with its `up` and its `down`. `None` if that takes too many steps.
    pub fn visit(&mut self, mut visit: impl FnMut(u64, usize, usize)) -> Option<()> {
        self.extend(1, self.neighbours[0], 0, &mut visit)
    }

    fn classes(&mut self, question: &Question, reach: &[Node]) -> Option<Vec<Class>> {
        let pinned: Vec<u64> = question.pinned.iter().map(|nodes| set(reach, nodes)).collect();
        let (side, free) = (reach.len() + 1, set(reach, &question.free));
        let class = |index| Class {
            up: index / side / side,
            down: index / side % side,
            free: index % side,
            ..Class::default()
        };
        let mut classes: Vec<Class> = (0..side * side * side).map(class).collect();
        self.visit(|inside, up, down| {
            let class = &mut classes[(up * side + down) * side + (inside & free).count_ones() as usize];
            class.with_ends += 1;
            class.with_pinned += u64::from(pinned.iter().all(|nodes| nodes & inside != 0));
        })?;
        classes.retain(|class| class.with_ends > 0);
        Some(classes)
    }

    /// Shows each component that holds `inside` and none of `down`. `around` has the neighbours of `inside`.
    fn extend(
        &mut self,
        inside: u64,
        around: u64,
        mut down: u64,
        visit: &mut impl FnMut(u64, usize, usize),
    ) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        // Each neighbour in turn is the first one that is up.
        let mut undecided = around & !inside & !down;
        while undecided != 0 {
            let node = undecided & undecided.wrapping_neg();
            self.extend(inside | node, around | self.neighbours[node.trailing_zeros() as usize], down, visit)?;
            if node & (self.ends | !self.fallible) != 0 {
                return Some(());
            }
            down |= node;
            undecided &= !node;
        }
        if inside & self.ends == self.ends {
            visit(inside, (inside & self.fallible).count_ones() as usize, down.count_ones() as usize);
        }
        Some(())
    }
}
