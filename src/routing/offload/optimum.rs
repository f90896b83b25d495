//! The centralised optimum of equation 5, and the load that the best routing can carry.
//!
//! Line the tuples up by size, largest first, and join the ends of the line. The gap between the two paths' marginal
//! delays is a quadratic in a tuple's size, so at the optimum the cluster gets one arc of that circle. That leaves two
//! numbers to find, however many sensors there are: where the arc starts, and its length. With equal sizes only its
//! length matters, and the problem is convex.

use super::system::{System, Traffic};
use crate::routing::queue::Load;

/// Close enough to 1 that no stable optimum lies on the extended part of a delay curve.
pub(super) const KNEE: f64 = 1.0 - 1e-12;
/// Trial values, before the best of them is refined.
const TRIALS: u32 = 48;

pub struct Circle<'a> {
    system: &'a System,
    /// The different sizes, largest first.
    sizes: Vec<f64>,
    /// The load of all the sizes before each one, and lastly of them all.
    before: Vec<Load>,
}

impl<'a> Circle<'a> {
    pub fn new(system: &'a System) -> Self {
        let mut sensors = system.sensors.clone();
        sensors.sort_by(|a, b| b.size.total_cmp(&a.size));
        let (mut sizes, mut before) = (Vec::new(), vec![Load::default()]);
        for class in sensors.chunk_by(|a, b| a.size == b.size) {
            let rate = class.iter().map(|sensor| sensor.rate).sum();
            before.push(before[sizes.len()] + Load::of(rate, class[0].size));
            sizes.push(class[0].size);
        }
        Self { system, sizes, before }
    }

    fn whole(&self) -> Load {
        self.before[self.sizes.len()]
    }

    /// The load from the circle's start to `position`, in tuples a second and at most twice round, and the size there.
    fn up_to(&self, position: f64) -> (Load, f64) {
        let whole = self.whole();
        let (laps, position) =
            if position > whole.tuples { (whole, position - whole.tuples) } else { (Load::default(), position) };
        let class = self.before[1..self.sizes.len()].partition_point(|load| load.tuples <= position);
        (
            laps + self.before[class] + Load::of(position - self.before[class].tuples, self.sizes[class]),
            self.sizes[class],
        )
    }

    fn traffic(&self, start: f64, length: f64) -> Traffic {
        let cluster = self.up_to(start + length).0 - self.up_to(start).0;
        Traffic { cloud: self.whole() - cluster, cluster }
    }

    /// The factor by which all load could grow. The cluster's own limits count tuples and the uplink's counts bits,
    /// so the largest tuples go to the cluster first.
    pub fn headroom(&self) -> f64 {
        let bottlenecks = |length| self.system.bottlenecks(self.traffic(0.0, length));
        let balanced = bisect(0.0, self.whole().tuples, |length| bottlenecks(length).0 < bottlenecks(length).1);
        1.0 / bottlenecks(balanced).1
    }

    /// The least backlog among the arcs from `start`, and that arc's length.
    fn best_from(&self, start: f64) -> Option<(f64, f64)> {
        let (system, whole) = (self.system, self.whole().tuples);
        let shortest = bisect(0.0, whole, |length| system.bottlenecks(self.traffic(start, length)).0 < 1.0);
        let longest = bisect(0.0, whole, |length| system.bottlenecks(self.traffic(start, length)).1 >= 1.0);
        let rated = |length: f64| Some((system.backlog(self.traffic(start, length))?, length));
        let step = (longest - shortest) / f64::from(TRIALS);
        let (_, near) = least((0..=TRIALS).filter_map(|trial| rated(shortest + step * f64::from(trial))))?;
        let refined = bisect((near - step).max(shortest), (near + step).min(longest), |length| {
            let loads = system.loads(self.traffic(start, length));
            let (cloud, cluster) = system.marginals(&loads, self.up_to(start + length).1, KNEE);
            cluster >= cloud
        });
        if self.sizes.len() == 1 { rated(refined) } else { least([refined, near].into_iter().filter_map(rated)) }
    }

    /// Each sensor's p at the optimum; `None` if no split is stable.
    pub fn optimum(&self) -> Option<Vec<f64>> {
        let start = if self.sizes.len() == 1 { 0.0 } else { self.best_start()? };
        let (_, length) = self.best_from(start)?;
        let whole = self.whole().tuples;
        let share_of = |size: f64| {
            let class = self.sizes.partition_point(|&other| other > size);
            let (from, to) = (self.before[class].tuples, self.before[class + 1].tuples);
            let overlap = |lap: f64| ((start + length).min(to + lap) - start.max(from + lap)).max(0.0);
            let share = (overlap(0.0) + overlap(whole)) / (to - from);
            // Slivers are rounding, and would make an exact formula look approximate.
            if share > 1.0 - 1e-12 {
                1.0
            } else if share > 1e-12 {
                share
            } else {
                0.0
            }
        };
        Some(self.system.sensors.iter().map(|sensor| share_of(sensor.size)).collect())
    }

    /// Tries the borders between sizes and evenly spaced starts, then ever finer ones around the best.
    fn best_start(&self) -> Option<f64> {
        let whole = self.whole().tuples;
        let rated = |start: f64| Some((self.best_from(start)?.0, start));
        let mut step = whole / f64::from(TRIALS);
        let borders = self.before[..self.sizes.len()].iter().map(|load| load.tuples);
        let mut best = least(borders.chain((1..TRIALS).map(|trial| step * f64::from(trial))).filter_map(rated))?;
        for _ in 0..32 {
            step /= 2.0;
            let around = [best.1 - step, best.1 + step].map(|start| (start + whole) % whole);
            best = least([best].into_iter().chain(around.into_iter().filter_map(rated)))?;
        }
        Some(best.1)
    }
}

/// The first pair whose first number is least, to within rounding.
fn least(pairs: impl Iterator<Item = (f64, f64)>) -> Option<(f64, f64)> {
    pairs.reduce(|best, other| if other.0 < best.0 * (1.0 - 1e-14) { other } else { best })
}

/// The first number from `low` to `high` at which `is_past` holds, or `high` if there is none.
fn bisect(mut low: f64, mut high: f64, is_past: impl Fn(f64) -> bool) -> f64 {
    if is_past(low) {
        return low;
    }
    loop {
        let middle = low + (high - low) / 2.0;
        if !(low < middle && middle < high) {
            return high;
        }
        *(if is_past(middle) { &mut high } else { &mut low }) = middle;
    }
}
