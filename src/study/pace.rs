//! Estimates how long a run takes, by timing longer and longer beginnings of it.
//!
//! The estimate is multiplied by all the runs, and so is its error. So a time that counts is the lesser of two, in case
//! the machine paused, and is taken to have been rounded up by the clock.

/// A beginning that takes this long is timed well enough.
const ENOUGH_SECONDS: f64 = 0.1;
const CLOCK_STEP: f64 = 0.001;
/// The beginnings are the run halved so many times. The longest ends before the replay's first checkpoint, so each is
/// run from the start.
const HALVINGS: std::ops::RangeInclusive<u32> = 5..=32;

/// `start` gives a new replay of the run, and `time_to` the seconds that it takes to play one up to a share of its
/// length. `None` if either gives none.
pub fn seconds_per_run<R>(start: impl Fn() -> Option<R>, time_to: impl Fn(&mut R, f64) -> Option<f64>) -> Option<f64> {
    // Only the first of these prepares what all the point's runs share, such as a plan.
    let replay = &mut start()?;
    let setup = time_to(&mut start()?, 0.0)?.min(time_to(replay, 0.0)?);
    let overhead = time_to(replay, 0.0)?.min(time_to(replay, 0.0)?);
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

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// The estimate, and the seconds spent on it, for a made-up run. It takes 2 s to set up and `events` seconds to play,
    /// and each look at it 0.25 s. The look that is numbered `delayed` takes 30 s more.
    fn estimate(events: f64, delayed: Option<u32>) -> (f64, f64) {
        let (looks, spent) = (Cell::new(0), Cell::new(0.0));
        let time_to = |is_new: &mut bool, share: f64| {
            let delay = if Some(looks.replace(looks.get() + 1)) == delayed { 30.0 } else { 0.0 };
            let seconds = if std::mem::take(is_new) { 2.0 } else { 0.0 } + 0.25 + share * events + delay;
            spent.set(spent.get() + seconds);
            Some(seconds)
        };
        (seconds_per_run(|| Some(true), time_to).unwrap(), spent.get())
    }

    #[test]
    fn a_run_of_any_length_is_foreseen_within_two_percent_in_seconds() {
        for events in [0.0, 1.0, 100.0, 1e4, 1e8] {
            let ((seconds, spent), whole) = (estimate(events, None), 2.25 + events);
            assert!((0.98 * whole..=whole).contains(&seconds), "{seconds} s for {whole} s");
            assert!(spent < 15.0, "{spent} s spent on {whole} s");
        }
    }

    #[test]
    fn neither_shared_preparation_nor_a_pause_moves_the_estimate() {
        for delayed in 0..40 {
            let seconds = estimate(1e4, Some(delayed)).0;
            assert!((9.8e3..1.001e4).contains(&seconds), "{seconds} s after a delay in look {delayed}");
        }
    }
}
