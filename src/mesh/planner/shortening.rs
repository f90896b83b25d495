//! The second part of the search: shorter ways, at no cost in delivery.

use super::lengths::Length;
use super::search::{Hosts, Search};

/// The pairs of nodes that it may look up, and the words of cases that it may go through.
const LOOK_UPS: u64 = 4_000_000;
const BUDGET: u64 = 100_000_000;
const SHAKES: usize = 50;

impl Search<'_> {
    /// The placement with the shortest ways that it finds among those that deliver at least `floor`.
    pub fn shorten(&mut self, start: Hosts, floor: f64) -> Hosts {
        self.lengths.work = 0;
        self.allow(BUDGET);
        let mut best = self.tighten(start, floor);
        for turn in 0..SHAKES {
            if self.free.is_empty() || self.is_weary() {
                break;
            }
            let shaken = (0..1 + turn % 3).fold(best.1.clone(), |hosts, _| self.shake(hosts));
            let shaken = self.rate(shaken);
            let mended = if shaken.delivery < floor { self.descend(shaken) } else { shaken };
            if mended.delivery >= floor {
                let found = self.tighten(mended.hosts, floor);
                best = if found.0 < best.0 { found } else { best };
            }
        }
        best.1
    }

    fn is_weary(&self) -> bool {
        self.lengths.work >= LOOK_UPS || self.is_spent()
    }

    /// Takes each step that shortens the ways and keeps the delivery, until there is none.
    fn tighten(&mut self, hosts: Hosts, floor: f64) -> (Length, Hosts) {
        let mut best = (self.lengths.of(&hosts), hosts);
        loop {
            let before = best.0;
            for (place, a) in self.replicas(&best.1).into_iter().enumerate() {
                for b in self.replicas(&best.1).into_iter().take(place) {
                    let swapped = self.swapped(&best.1, a, b);
                    self.offer(&mut best, swapped, floor);
                    // Operators that trade all their nodes deliver as before.
                    let traded = self.traded(&best.1, a.0, b.0).filter(|_| (a.1, b.1) == (0, 0));
                    self.offer(&mut best, traded, floor);
                }
                for node in self.vacancies(&best.1, a.0) {
                    let moved = (!self.is_weary()).then(|| best.1.clone()).map(|mut hosts| {
                        hosts[a.0][a.1] = node;
                        hosts
                    });
                    self.offer(&mut best, moved, floor);
                }
                if self.is_weary() {
                    return best;
                }
            }
            if best.0 == before {
                return best;
            }
        }
    }

    fn traded(&self, hosts: &Hosts, a: usize, b: usize) -> Option<Hosts> {
        let takes = |stage: usize, other: usize| hosts[other].iter().all(|&node| self.is_allowed(stage, node));
        let mut traded = (hosts[a].len() == hosts[b].len() && takes(a, b) && takes(b, a)).then(|| hosts.clone())?;
        traded.swap(a, b);
        Some(traded)
    }

    fn offer(&mut self, best: &mut (Length, Hosts), hosts: Option<Hosts>, floor: f64) {
        let Some(hosts) = hosts.filter(|_| !self.is_weary()) else { return };
        let length = self.lengths.of(&hosts);
        if let Some(rated) = (length < best.0).then(|| self.rate(hosts)).filter(|rated| rated.delivery >= floor) {
            *best = (length, rated.hosts);
        }
    }
}
