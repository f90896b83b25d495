//! Operator categories, the two search spaces and their neighbourhoods (sections 3.2 to 3.4).

use fixedbitset::FixedBitSet;

use super::Allocation;
use crate::choices;
use crate::query::{Commutation, OperatorKind, Query};

choices! {
    Category { Movable = "MO", NotMovable = "NMO", NotSupported = "NSO" }
}

/// Every set of supported operators that holds, with each operator, all that the operator needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    /// For each operator, those that must be in the sensor network with it, directly or not.
    pub(super) needs: Vec<FixedBitSet>,
    /// The operators that appear in some allocation, each after those it needs.
    pub(super) members: Vec<usize>,
}

impl Space {
    fn new(query: &Query, supported: &FixedBitSet, needs: Vec<FixedBitSet>) -> Self {
        let is_member = |&operator: &usize| supported[operator] && needs[operator].is_subset(supported);
        Self { members: query.order().iter().copied().filter(is_member).collect(), needs }
    }

    pub fn empty(&self) -> Allocation {
        Allocation::with_capacity(self.needs.len())
    }

    pub fn contains(&self, allocation: &Allocation) -> bool {
        let is_sound = |&&operator: &&usize| allocation[operator] && self.needs[operator].is_subset(allocation);
        self.members.iter().filter(is_sound).count() == allocation.count_ones(..)
    }

    /// An operator that `operator` needs and `allocation` lacks.
    pub fn missing(&self, operator: usize, allocation: &Allocation) -> Option<usize> {
        self.needs[operator].difference(allocation).next()
    }

    /// Every allocation, one at a time, starting with the empty one.
    pub fn allocations(&self) -> impl Iterator<Item = Allocation> {
        // Counts like an odometer whose digits are the members, skipping those whose needs are not met.
        std::iter::successors(Some(self.empty()), |last| {
            let mut next = last.clone();
            for &operator in self.members.iter().rev() {
                if !next[operator] && self.needs[operator].is_subset(&next) {
                    next.insert(operator);
                    return Some(next);
                }
                next.remove(operator);
            }
            None
        })
    }

    /// The `m` edges: allocations of this space with one operator more, and then those with one less.
    /// `from` itself may lie outside the space.
    pub fn moves(&self, from: &Allocation) -> Vec<Allocation> {
        let more = self.members.iter().copied().filter(|&operator| !from[operator]);
        more.chain(from.ones()).map(|operator| toggled(from, operator)).filter(|to| self.contains(to)).collect()
    }

    /// The `r` edges: allocations with one operator exchanged for another. `from` must lie in this space.
    pub fn exchanges(&self, from: &Allocation) -> impl Iterator<Item = Allocation> {
        let rests = from.ones().map(|operator| toggled(from, operator)).filter(|rest| self.contains(rest));
        rests.flat_map(move |rest| {
            let fits = |&&other: &&usize| !from[other] && self.needs[other].is_subset(&rest);
            self.members.iter().filter(fits).map(|&other| toggled(&rest, other)).collect::<Vec<_>>()
        })
    }
}

fn toggled(allocation: &Allocation, operator: usize) -> Allocation {
    let mut other = allocation.clone();
    other.toggle(operator);
    other
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spaces {
    /// Without reordering: an operator needs all that is upstream of it.
    pub first: Space,
    /// With reordering: an operator needs all that it depends on.
    pub second: Space,
    supported: FixedBitSet,
}

impl Spaces {
    pub fn new(query: &Query, kinds: &[OperatorKind], commutation: &Commutation) -> Self {
        let count = query.operators.len();
        let mut supported = FixedBitSet::with_capacity(count);
        supported.extend((0..count).filter(|&operator| kinds.contains(&query.operators[operator].kind)));
        let upstream = closure(query, |operator| {
            let inputs = query.operators[operator].inputs.iter().copied();
            inputs.filter(|&input| !query.operators[input].kind.is_endpoint()).collect()
        });
        let depends = closure(query, |v| {
            let passes = |u: usize| commutation.holds(u, v) && is_private(query, &upstream, u, v);
            upstream[v].ones().filter(|&u| !passes(u)).collect()
        });
        Self {
            second: Space::new(query, &supported, depends),
            first: Space::new(query, &supported, upstream),
            supported,
        }
    }

    /// The category of an operator that is neither a source nor a sink.
    pub fn category(&self, operator: usize) -> Category {
        match (self.supported[operator], self.blocker(operator)) {
            (false, _) => Category::NotSupported,
            (true, Some(_)) => Category::NotMovable,
            (true, None) => Category::Movable,
        }
    }

    /// The operators upstream of one, sources aside.
    pub fn upstream(&self, operator: usize) -> impl Iterator<Item = usize> {
        self.first.needs[operator].ones()
    }

    pub(super) fn is_private(&self, query: &Query, u: usize, v: usize) -> bool {
        is_private(query, &self.first.needs, u, v)
    }

    /// An operator that the sensor network cannot run, and that `operator` cannot pass.
    pub fn blocker(&self, operator: usize) -> Option<usize> {
        self.second.missing(operator, &self.supported)
    }
}

/// The transitive closure of `direct`, which gives operators upstream of its argument.
fn closure(query: &Query, direct: impl Fn(usize) -> Vec<usize>) -> Vec<FixedBitSet> {
    let count = query.operators.len();
    let mut all = vec![FixedBitSet::new(); count];
    for &operator in query.order() {
        let mut reached = FixedBitSet::with_capacity(count);
        for other in direct(operator) {
            reached.insert(other);
            reached.union_with(&all[other]);
        }
        all[operator] = reached;
    }
    all
}

/// Whether every stream on the way from `u` to `v` is read only on that way, so that `v` changes nobody else's input
/// by moving in front of `u`.
fn is_private(query: &Query, upstream: &[FixedBitSet], u: usize, v: usize) -> bool {
    let mut between = upstream[v].ones().filter(|&w| w == u || upstream[w][u]);
    between.all(|w| query.consumers(w).iter().all(|&consumer| consumer == v || upstream[v][consumer]))
}
