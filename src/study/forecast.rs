//! Estimates how long the rest of a study will take, from the time that its tasks have taken so far.

use super::Task;
use crate::scenario::Outline;

#[derive(Clone, Debug)]
pub struct Forecast {
    workers: usize,
    solves: Stage,
    runs: Stage,
}

#[derive(Clone, Debug, Default)]
struct Stage {
    left: u64,
    batches: usize,
    /// The tasks that count towards the mean, and their seconds.
    timed: (usize, f64),
    /// The seconds of a task, until some have been timed.
    guess: Option<f64>,
}

impl Stage {
    /// `None` if tasks are left, and nothing is known of them.
    fn seconds_left(&self, workers: usize) -> Option<f64> {
        let (count, seconds) = self.timed;
        let each = (count > 0).then(|| seconds / count as f64).or(self.guess).or((self.left == 0).then_some(0.0))?;
        Some(each * self.left.div_ceil(workers as u64) as f64)
    }
}

impl Forecast {
    pub fn new(outline: &Outline, workers: usize) -> Self {
        let [solves, runs] =
            [outline.replications.len() as u64, outline.runs()].map(|left| Stage { left, ..Stage::default() });
        Self { workers, solves, runs }
    }

    /// A worker has done these tasks, all of one kind, in so many seconds.
    pub fn add(&mut self, tasks: &[Task], seconds: f64) {
        let stage = if matches!(tasks.first(), Some(Task::Solve(_))) { &mut self.solves } else { &mut self.runs };
        (stage.left, stage.batches) = (stage.left - tasks.len() as u64, stage.batches + 1);
        // A worker's first batch also prepares what the rest share.
        if stage.batches > self.workers {
            stage.timed = (stage.timed.0 + tasks.len(), stage.timed.1 + seconds);
        }
    }

    /// The seconds left for the analytic values, as far as is known; `None` once they are all in.
    pub fn solving_seconds(&self) -> Option<f64> {
        (self.solves.left > 0).then(|| self.solves.seconds_left(self.workers).unwrap_or(0.0))
    }

    /// Whether runs are left, and nothing is known of their time.
    pub fn needs_guess(&self) -> bool {
        self.runs.seconds_left(self.workers).is_none()
    }

    pub fn guess(&mut self, seconds_per_run: f64) {
        self.runs.guess = Some(seconds_per_run);
    }

    /// The seconds left for the tasks of which something is known, and whether those are all the tasks.
    pub fn seconds_left(&self) -> (f64, bool) {
        let stages = [&self.solves, &self.runs].map(|stage| stage.seconds_left(self.workers));
        (stages.iter().flatten().sum(), stages.iter().all(Option::is_some))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn preparation_is_left_out_and_timed_runs_replace_the_guess() {
        let stage = |left| Stage { left, ..Stage::default() };
        let mut forecast = Forecast { workers: 2, solves: stage(104), runs: stage(9) };
        (0..2).for_each(|point| forecast.add(&[Task::Solve(point)], 30.0));
        assert_eq!(forecast.seconds_left(), (0.0, false));
        forecast.add(&[Task::Solve(2), Task::Solve(3)], 1.0);
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((25.0, false), true));
        assert_eq!(forecast.solving_seconds(), Some(25.0));
        forecast.guess(100.0);
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((25.0 + 5.0 * 100.0, true), false));
        (0..3).for_each(|run| forecast.add(&[Task::Replicate(0, run)], 10.0));
        assert_eq!(forecast.seconds_left(), (25.0 + 3.0 * 10.0, true));
    }
}
