//! Counts the components that the source can find itself in.

use std::collections::BTreeSet;

use super::{Inputs, Obstacle, Question};
use crate::network::{Network, Node};

/// The work allowed for one set of listed outages. It covers any network of 25 nodes, which has at most 2²⁴
/// components around its source, and it is spent in a fraction of a second.
const STEPS: u64 = 1 << 25;
/// The work allowed for all of them together.
const ALL_STEPS: u64 = 1 << 28;
const TOO_LARGE: Obstacle = "the network has too many possible components to count";

/// The components that hold the sink and are alike in everything that their chance depends on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Class {
    /// Nodes in it that could have failed.
    pub up: usize,
    /// Nodes around it that have failed at random.
    pub down: usize,
    /// Nodes in it on which a replica could have been drawn.
    pub free: usize,
    /// How many such components there are.
    pub with_sink: u64,
    /// How many of them also hold a replica of each pinned operator.
    pub with_pinned: u64,
}

/// The classes of components under each set of listed outages.
#[derive(Clone, Debug, PartialEq)]
pub struct Census(Result<Vec<Vec<Class>>, Obstacle>);

impl Census {
    pub fn new(Inputs { network, question }: &Inputs) -> Self {
        let mut budget = ALL_STEPS;
        let count = |down: &Vec<Node>| {
            let reach = reach(network, question.source, down);
            budget = budget.checked_sub(network.size() as u64).ok_or(TOO_LARGE)?;
            if !reach.contains(&question.sink) {
                return Ok(Vec::new());
            }
            if !question.has_churn {
                return Ok(vec![only_class(&reach, question)]);
            }
            let mut walk = Walk::new(network, question, &reach, STEPS.min(budget)).ok_or(TOO_LARGE)?;
            budget -= walk.steps;
            walk.extend(1, walk.neighbours[0], 0).ok_or(TOO_LARGE)?;
            budget += walk.steps;
            Ok(walk.classes.into_iter().filter(|class| class.with_sink > 0).collect())
        };
        Self(question.outages.iter().map(count).collect())
    }

    pub(super) fn classes(&self) -> Result<&[Vec<Class>], Obstacle> {
        self.0.as_deref().map_err(|obstacle| *obstacle)
    }
}

/// The nodes that `source` reaches while only those in `down` have failed, starting with itself.
fn reach(network: &Network, source: Node, down: &[Node]) -> Vec<Node> {
    let mut is_closed = vec![false; network.node_count()];
    down.iter().for_each(|&node| is_closed[node as usize] = true);
    let mut open = |&node: &Node| !std::mem::replace(&mut is_closed[node as usize], true);
    let mut reach: Vec<Node> = Some(source).filter(&mut open).into_iter().collect();
    let mut next = 0;
    while let Some(&node) = reach.get(next) {
        reach.extend(network.receivers(node).iter().copied().filter(&mut open));
        next += 1;
    }
    reach
}

/// Without random failures there is one component, on a network of any size.
fn only_class(reach: &[Node], question: &Question) -> Class {
    let reach: BTreeSet<Node> = reach.iter().copied().collect();
    let taken: BTreeSet<Node> = question.pinned.concat().into_iter().chain([question.source, question.sink]).collect();
    let has_pinned = question.pinned.iter().all(|nodes| nodes.iter().any(|node| reach.contains(node)));
    Class { up: 0, down: 0, free: reach.difference(&taken).count(), with_sink: 1, with_pinned: has_pinned.into() }
}

/// Sets of nodes are bits, numbered by the nodes' places in the source's reach.
struct Walk {
    neighbours: Vec<u64>,
    sink: u64,
    fallible: u64,
    free: u64,
    pinned: Vec<u64>,
    /// Indexed by `up`, `down` and `free`.
    classes: Vec<Class>,
    steps: u64,
}

impl Walk {
    /// `None` if the reach has more nodes than a set has bits.
    fn new(network: &Network, question: &Question, reach: &[Node], steps: u64) -> Option<Self> {
        let all = u64::MAX >> 64usize.checked_sub(reach.len())?;
        let set = |nodes: &[Node]| {
            (0..reach.len()).filter(|&bit| nodes.contains(&reach[bit])).fold(0, |set, bit| set | 1u64 << bit)
        };
        let ends = set(&[question.source, question.sink]);
        let pinned: Vec<u64> = question.pinned.iter().map(|nodes| set(nodes)).collect();
        let side = reach.len() + 1;
        let class = |index| Class {
            up: index / side / side,
            down: index / side % side,
            free: index % side,
            ..Class::default()
        };
        Some(Self {
            neighbours: reach.iter().map(|&node| set(network.receivers(node))).collect(),
            sink: set(&[question.sink]),
            fallible: if question.endpoints_fail { all } else { all & !ends },
            free: pinned.iter().fold(all & !ends, |free, nodes| free & !nodes),
            pinned,
            classes: (0..side * side * side).map(class).collect(),
            steps,
        })
    }

    /// Counts each component that holds `inside` and none of `down`. `around` has the neighbours of `inside`.
    fn extend(&mut self, inside: u64, around: u64, mut down: u64) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        // Each neighbour in turn is the first one that is up.
        let mut undecided = around & !inside & !down;
        while undecided != 0 {
            let node = undecided & undecided.wrapping_neg();
            self.extend(inside | node, around | self.neighbours[node.trailing_zeros() as usize], down)?;
            if node == self.sink {
                return Some(());
            }
            down |= node;
            undecided &= !node;
        }
        if inside & self.sink != 0 {
            let side = self.neighbours.len() + 1;
            let [up, down, free] =
                [inside & self.fallible, down, inside & self.free].map(|set| set.count_ones() as usize);
            let class = &mut self.classes[(up * side + down) * side + free];
            class.with_sink += 1;
            class.with_pinned += u64::from(self.pinned.iter().all(|nodes| nodes & inside != 0));
        }
        Some(())
    }
}
