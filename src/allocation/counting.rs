//! Counts a search space without listing it. Twenty filters that commute already make a million allocations.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::spaces::Space;

/// Counting closed sets is #P-complete, so the work is bounded: this many visits of an operator.
const BUDGET: usize = 1_000_000;

impl Space {
    /// The number of allocations, exact up to 2⁵³. `None` if the space is too tangled to count.
    pub fn size(&self) -> Option<f64> {
        let mut needed_by = vec![self.empty(); self.needs.len()];
        for &operator in &self.members {
            self.needs[operator].ones().for_each(|other| needed_by[other].insert(operator));
        }
        let mut all = self.empty();
        all.extend(self.members.iter().copied());
        Counter { needs: &self.needs, needed_by, known: BTreeMap::new(), budget: BUDGET }.count(all)
    }
}

struct Counter<'a> {
    needs: &'a [FixedBitSet],
    needed_by: Vec<FixedBitSet>,
    known: BTreeMap<FixedBitSet, f64>,
    budget: usize,
}

impl Counter<'_> {
    /// The ways to decide the `open` operators. Groups that do not bear on each other multiply.
    fn count(&mut self, mut open: FixedBitSet) -> Option<f64> {
        let mut product = 1.0;
        while let Some(first) = open.minimum() {
            let group = self.group_of(first, &open);
            open.difference_with(&group);
            product *= self.count_group(group)?;
        }
        Some(product)
    }

    fn group_of(&self, first: usize, open: &FixedBitSet) -> FixedBitSet {
        let mut group = FixedBitSet::with_capacity(open.len());
        group.insert(first);
        let mut waiting = vec![first];
        while let Some(operator) = waiting.pop() {
            let mut new = &self.needs[operator] | &self.needed_by[operator];
            new.intersect_with(open);
            new.difference_with(&group);
            waiting.extend(new.ones());
            group.union_with(&new);
        }
        group
    }

    /// Splits on the operator that decides most others: in with all it needs, or out with all that need it.
    fn count_group(&mut self, group: FixedBitSet) -> Option<f64> {
        self.budget = self.budget.checked_sub(group.count_ones(..))?;
        if let Some(&count) = self.known.get(&group) {
            return Some(count);
        }
        let pivot = group.ones().max_by_key(|&operator| {
            let reach = |related: &FixedBitSet| related.intersection_count(&group) + 1;
            reach(&self.needs[operator]) * reach(&self.needed_by[operator])
        })?;
        let rest = |decided: &FixedBitSet| {
            let mut rest = group.clone();
            rest.difference_with(decided);
            rest.remove(pivot);
            rest
        };
        let (with, without) = (rest(&self.needs[pivot]), rest(&self.needed_by[pivot]));
        let count = self.count(with)? + self.count(without)?;
        self.known.insert(group, count);
        Some(count)
    }
}
