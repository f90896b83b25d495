//! Estimates how long a run takes, by timing longer and longer beginnings of it.
//!
//! The estimate is multiplied by all the runs, and so is its error. So a time that counts is the lesser of two, in case
//! the machine paused, and is taken to have been rounded up by the clock.

use crate::sim::Cache;
use crate::study::{Focus, Replay};

/// A beginning that takes this long is timed well enough.
const ENOUGH_SECONDS: f64 = 0.1;
const CLOCK_STEP: f64 = 0.001;
/// The beginnings are the run halved so many times. The longest ends before the replay's first checkpoint, so each is
/// run from the start.
const HALVINGS: std::ops::RangeInclusive<u32> = 5..=32;

/// `duration` is the run's simulated seconds. `None` if it has no replay.
pub fn seconds_per_run(start: impl Fn() -> Option<Replay>, duration: f64, cache: &Cache) -> Option<f64> {
    let time_to = |replay: &mut Replay, share: f64| {
        let started = js_sys::Date::now();
        replay.window(Focus { from: share * duration, to: share * duration, item: None }, cache)?;
        Some((js_sys::Date::now() - started) / 1000.0)
    };
    // Only the first of these prepares what all the point's runs share, such as a plan.
    let replay = &mut start()?;
    let setup = time_to(&mut start()?, 0.0)?.min(time_to(replay, 0.0)?);
    let overhead = time_to(replay, 0.0)?;
    for halvings in HALVINGS.rev() {
        let share = 1.0 / (1u64 << halvings) as f64;
        let counts = |seconds: f64| seconds >= ENOUGH_SECONDS.max(overhead) || halvings == *HALVINGS.start();
        let mut seconds = time_to(replay, share)? - overhead;
        if counts(seconds) {
            seconds = seconds.min(time_to(replay, share)? - overhead);
        }
        if counts(seconds) {
            return Some((setup - CLOCK_STEP).max(0.0) + (seconds - CLOCK_STEP).max(0.0) / share);
        }
    }
    None
}
