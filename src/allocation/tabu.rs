//! A search for spaces that are too large to list, which can leave local optima and infeasible plateaus.

use super::Allocation;
use super::rating::Rating;
use super::search::{End, Method, Search, StopCriteria, Trace, Via};
use crate::sim::{Purpose, Seed, Stream};

/// It starts afresh after this many moves that found nothing better.
const PATIENCE: usize = 12;
/// It ends after this many fresh starts in a row at allocations that are known or cannot be rated.
const FAILED_STARTS: usize = 200;

impl Search<'_> {
    /// Moves to the best neighbour that it has not rated before, even a worse one. Among infeasible neighbours, the
    /// best is the nearest to its constraints. `known` are allocations to start from before random ones.
    pub fn tabu(mut self, stop: StopCriteria, budget: u64, mut known: Vec<Allocation>) -> Trace {
        let space = &self.spaces.second;
        let stream = &mut Seed::new(0, 0).stream(Purpose("search"), 0);
        let (mut at, mut idle, mut failed_starts) = (Some(0), 0, 0);
        while failed_starts < FAILED_STARTS {
            let (candidates, via) = match at.filter(|_| idle < PATIENCE) {
                Some(step) => (space.moves(&self.steps[step].allocation), Via::Move),
                None => (vec![known.pop().unwrap_or_else(|| self.draw(stream))], Via::Restart),
            };
            let mut best: Option<(usize, Rating)> = None;
            idle = if via == Via::Restart { 0 } else { idle + 1 };
            for candidate in candidates {
                let Some(rating) = self.rate_if_new(&candidate) else { continue };
                if self.steps.len() as u64 >= budget {
                    return self.finish(Method::Tabu, End::Budget);
                }
                if best.as_ref().is_none_or(|best| rating.leads(&best.1)) {
                    best = Some((self.steps.len(), rating.clone()));
                }
                if self.record_anywhere(candidate, via, rating) {
                    idle = 0;
                }
                if self.is_good_enough(stop) {
                    return self.finish(Method::Tabu, End::GoodEnough);
                }
            }
            at = best.map(|best| best.0);
            failed_starts = if at.is_some() { 0 } else { failed_starts + usize::from(known.is_empty()) };
        }
        self.finish(Method::Tabu, End::Finished)
    }

    /// An allocation of space 2, of any size.
    fn draw(&self, stream: &mut Stream) -> Allocation {
        let (space, share) = (&self.spaces.second, stream.uniform());
        let mut allocation = space.empty();
        for &operator in space.members.iter().filter(|_| stream.chance(share)) {
            allocation.insert(operator);
            allocation.union_with(&space.needs[operator]);
        }
        allocation
    }
}
