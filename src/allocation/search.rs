//! The paper's two-stage greedy search (Figure 10), and exhaustive search.

use std::collections::BTreeSet;

use super::Allocation;
use super::rating::Rating;
use super::spaces::Spaces;
use crate::choices;

choices! {
    Method { Auto = "auto", Greedy = "greedy", Exhaustive = "exhaustive", Tabu = "tabu", None = "none" }
}

choices! {
    /// How the search came to an allocation.
    Via { Start = "start", Move = "m", Reorder = "r", Listing = "listing", Restart = "restart" }
}

choices! {
    /// Why the search ended.
    End { Finished = "finished", GoodEnough = "stop_at", Budget = "max_evaluations" }
}

/// When the greedy or the tabu search may end before it has run out of neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StopCriteria {
    pub rating: Option<f64>,
    pub evaluations: Option<u64>,
}

/// One allocation that the search rated.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub allocation: Allocation,
    /// The greedy search's loop, or else the smallest space that holds the allocation: 1 or 2.
    pub space: u8,
    pub via: Via,
    /// `None` only if there are no scores.
    pub rating: Option<Rating>,
    /// Whether it became the best so far.
    pub taken: bool,
}

/// A search from the current allocation. `rate` gives `None` for an allocation whose metrics are unknown.
pub struct Search<'a> {
    pub(super) spaces: &'a Spaces,
    rate: &'a dyn Fn(&Allocation) -> Option<Rating>,
    visited: BTreeSet<Allocation>,
    best: usize,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// The search that ran, which is never `Auto`.
    pub method: Method,
    pub end: End,
    pub steps: Vec<Step>,
    best: usize,
}

impl Trace {
    pub fn best(&self) -> &Step {
        &self.steps[self.best]
    }

    /// The best step, unless it breaks a hard constraint.
    pub fn chosen(&self) -> Option<&Step> {
        Some(self.best()).filter(|step| step.rating.as_ref().is_none_or(|rating| rating.feasible))
    }
}

impl<'a> Search<'a> {
    pub fn new(spaces: &'a Spaces, current: &Allocation, rate: &'a dyn Fn(&Allocation) -> Option<Rating>) -> Self {
        let space = smallest_space(spaces, current);
        let start = Step { allocation: current.clone(), space, via: Via::Start, rating: rate(current), taken: true };
        Self { spaces, rate, visited: BTreeSet::from([current.clone()]), best: 0, steps: vec![start] }
    }

    /// Rates the current allocation and no other.
    pub fn none(self) -> Trace {
        self.finish(Method::None, End::Finished)
    }

    /// Figure 10, except that a neighbour is taken if its rating is higher: the figure's `<` contradicts the text.
    pub fn greedy(mut self, stop: StopCriteria) -> Trace {
        let end = self.climb(1, stop).or_else(|| self.climb(2, stop));
        self.finish(Method::Greedy, end.unwrap_or(End::Finished))
    }

    /// One of the figure's loops. Gives the stop criterion that ended it, if one did.
    fn climb(&mut self, space: u8, stop: StopCriteria) -> Option<End> {
        let spaces = self.spaces;
        'climbing: loop {
            let from = self.steps[self.best].allocation.clone();
            let moves = if space == 1 { spaces.first.moves(&from) } else { spaces.second.moves(&from) };
            let exchanges = (space == 2).then(|| spaces.second.exchanges(&from)).into_iter().flatten();
            let neighbours = moves.into_iter().map(|to| (to, Via::Move)).chain(exchanges.map(|to| (to, Via::Reorder)));
            for (neighbour, via) in neighbours {
                let Some(rating) = self.rate_if_new(&neighbour) else { continue };
                if stop.evaluations.is_some_and(|budget| self.steps.len() as u64 >= budget) {
                    return Some(End::Budget);
                }
                let taken = self.record(neighbour, space, via, rating);
                if self.is_good_enough(stop) {
                    return Some(End::GoodEnough);
                }
                if taken {
                    continue 'climbing;
                }
            }
            return None;
        }
    }

    /// Rates all the `candidates`, in the order that settles ties: the current allocation, then space 1, then the
    /// fewest moves, then the operators listed first.
    pub fn exhaustive(mut self, mut candidates: Vec<Allocation>) -> Trace {
        candidates.sort_by_cached_key(|candidate| {
            let moves = candidate.symmetric_difference_count(&self.steps[0].allocation);
            (smallest_space(self.spaces, candidate), moves, candidate.ones().collect::<Vec<_>>())
        });
        for candidate in candidates {
            if let Some(rating) = self.rate_if_new(&candidate) {
                self.record_anywhere(candidate, Via::Listing, rating);
            }
        }
        self.finish(Method::Exhaustive, End::Finished)
    }

    pub(super) fn is_good_enough(&self, stop: StopCriteria) -> bool {
        let best = self.steps[self.best].rating.as_ref().filter(|best| best.feasible);
        best.zip(stop.rating).is_some_and(|(best, enough)| best.value + Rating::TOLERANCE >= enough)
    }

    /// Adds a step of a search that does not go space by space.
    pub(super) fn record_anywhere(&mut self, allocation: Allocation, via: Via, rating: Rating) -> bool {
        let space = smallest_space(self.spaces, &allocation);
        self.record(allocation, space, via, rating)
    }

    pub(super) fn rate_if_new(&self, allocation: &Allocation) -> Option<Rating> {
        if self.visited.contains(allocation) { None } else { (self.rate)(allocation) }
    }

    /// Adds a step, and tells whether it was taken.
    fn record(&mut self, allocation: Allocation, space: u8, via: Via, rating: Rating) -> bool {
        let taken = self.steps[self.best].rating.as_ref().is_none_or(|best| rating.beats(best));
        if taken {
            self.best = self.steps.len();
        }
        self.visited.insert(allocation.clone());
        self.steps.push(Step { allocation, space, via, rating: Some(rating), taken });
        taken
    }

    pub(super) fn finish(self, method: Method, end: End) -> Trace {
        Trace { method, end, steps: self.steps, best: self.best }
    }
}

fn smallest_space(spaces: &Spaces, allocation: &Allocation) -> u8 {
    if spaces.first.contains(allocation) { 1 } else { 2 }
}
