//! When a source samples, as its period changes.

use crate::sim::Time;

/// From this second and this count of epochs on, an epoch takes this long.
#[derive(Clone, Copy, Debug)]
struct Span {
    seconds: f64,
    epochs: f64,
    period: f64,
}

#[derive(Clone, Debug)]
pub struct Clock {
    spans: Vec<Span>,
    /// In the whole run.
    pub epochs: u64,
}

impl Clock {
    /// `changes` has each later period with the second that it starts at, in order and within the `duration`.
    pub fn new(period: f64, changes: &[(f64, f64)], duration: Time) -> Self {
        let mut spans = vec![Span { seconds: 0.0, epochs: 0.0, period }];
        let count = |last: Span, seconds: f64| last.epochs + (seconds - last.seconds) / last.period;
        for &(seconds, period) in changes {
            spans.push(Span { seconds, epochs: count(spans[spans.len() - 1], seconds), period });
        }
        Self { epochs: (count(spans[spans.len() - 1], duration.seconds()).round() as u64).max(1), spans }
    }

    /// The second at which so many epochs have passed.
    pub fn seconds(&self, epochs: f64) -> f64 {
        let span = self.spans[self.spans.partition_point(|span| span.epochs <= epochs) - 1];
        span.seconds + (epochs - span.epochs) * span.period
    }

    /// The middle of the epoch after so many, if the run has one.
    pub fn due(&self, done: u64) -> Option<Time> {
        (done < self.epochs).then(|| Time::from_seconds(self.seconds(done as f64 + 0.5)))
    }
}
