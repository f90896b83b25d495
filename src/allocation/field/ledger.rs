//! Counts, window by window, the readings that should reach one end of the routes and those that do.

use std::collections::BTreeMap;

use super::floor::PERCENTILE;

/// A window's coverage is kept to one part in this many.
const GRAIN: f64 = 1e6;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// By window: the readings wanted, those that have arrived, and the latest arrival after its close.
    open: BTreeMap<u64, [f64; 3]>,
    /// By coverage in grains: how many windows had it, in the first place.
    closed: BTreeMap<u64, [f64; 3]>,
    pub wanted: f64,
    pub arrived: f64,
    /// The sum of the latencies, and their number.
    delays: [f64; 2],
}

impl Ledger {
    pub fn want(&mut self, window: u64) {
        self.open.entry(window).or_default()[0] += 1.0;
    }

    pub fn arrive(&mut self, window: u64, readings: f64, delay: f64) {
        if let Some([_, arrived, latest]) = self.open.get_mut(&window).filter(|_| readings > 0.0) {
            (*arrived, *latest) = (*arrived + readings, latest.max(delay));
        }
    }

    /// Counts one result's latency.
    pub fn time(&mut self, delay: f64) {
        self.delays = [self.delays[0] + delay, self.delays[1] + 1.0];
    }

    /// Closes the windows before this one. With `is_timed`, each is one result.
    pub fn close(&mut self, window: u64, is_timed: bool) {
        while let Some(entry) = self.open.first_entry().filter(|entry| *entry.key() < window) {
            let [wanted, arrived, latest] = entry.remove();
            (self.wanted, self.arrived) = (self.wanted + wanted, self.arrived + arrived);
            self.closed.entry((arrived / wanted * GRAIN).round() as u64).or_default()[0] += 1.0;
            if is_timed && arrived > 0.0 {
                self.time(latest);
            }
        }
    }

    /// Forgets all but the open windows.
    pub fn restart(&mut self) {
        *self = Self { open: std::mem::take(&mut self.open), ..Self::default() };
    }

    /// NaN if no window has closed.
    pub fn floor(&self) -> f64 {
        let mut below = PERCENTILE * self.windows();
        let floor = self.closed.iter().find(|(_, count)| {
            below -= count[0];
            below < 1e-9
        });
        floor.map_or(f64::NAN, |(&grains, _)| grains as f64 / GRAIN)
    }

    pub fn windows(&self) -> f64 {
        self.closed.values().map(|count| count[0]).sum()
    }

    /// NaN if nothing has arrived.
    pub fn latency(&self) -> f64 {
        self.delays[0] / self.delays[1]
    }
}
