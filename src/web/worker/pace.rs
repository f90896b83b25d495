//! Estimates how long a run takes, by timing longer and longer beginnings of it.

use crate::sim::Cache;
use crate::study::{Focus, Replay};

/// A beginning that takes this long is timed well enough.
const ENOUGH_SECONDS: f64 = 0.1;
/// The beginnings are the run halved so many times. The longest ends before the replay's first checkpoint, so each is
/// run from the start.
const HALVINGS: std::ops::RangeInclusive<u32> = 5..=32;

/// `duration` is the run's simulated seconds. `None` if it has no replay.
pub fn seconds_per_run(mut replay: Replay, duration: f64, cache: &Cache) -> Option<f64> {
    let mut time_to = |share: f64| {
        let started = js_sys::Date::now();
        replay.window(Focus { from: share * duration, to: share * duration, item: None }, cache)?;
        Some((js_sys::Date::now() - started) / 1000.0)
    };
    // The first call sets the run up, and the second shows what any call costs.
    let (setup, overhead) = (time_to(0.0)?, time_to(0.0)?);
    let mut whole = 0.0;
    for halvings in HALVINGS.rev() {
        let share = 1.0 / (1u64 << halvings) as f64;
        let seconds = (time_to(share)? - overhead).max(0.0);
        whole = seconds / share;
        // A pause of the machine must not pass for work, so a long time is taken again.
        if seconds >= ENOUGH_SECONDS.max(overhead) && time_to(share)? - overhead >= seconds / 2.0 {
            break;
        }
    }
    Some(setup + whole)
}
