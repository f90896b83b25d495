//! Estimates how long the rest of a study will take, from the time that its tasks have taken so far.
//!
//! Preparation, such as a plan, can take a thousand times as long as a run. A worker's first batch prepares what all
//! points share, and is not timed. Its first run of each point prepares that point, and tells only of other such runs.

use fixedbitset::FixedBitSet;

use super::Task;
use crate::scenario::Outline;

#[derive(Clone, Debug)]
pub struct Forecast {
    solves_left: u64,
    runs_left: u64,
    /// At most so many of all the runs are a worker's first of a point.
    most_firsts: u64,
    workers: Vec<Worker>,
    solves: Mean,
    firsts: Mean,
    repeats: Mean,
    /// The seconds of a run, until some have been timed.
    guess: Option<f64>,
}

#[derive(Clone, Debug, Default)]
struct Worker {
    has_solved: bool,
    /// The points that it has made a run of.
    points: FixedBitSet,
}

#[derive(Clone, Debug, Default)]
struct Mean {
    tasks: usize,
    seconds: f64,
}

impl Mean {
    fn add(&mut self, tasks: &[Task], seconds: f64) {
        (self.tasks, self.seconds) = (self.tasks + tasks.len(), self.seconds + seconds);
    }

    fn get(&self) -> Option<f64> {
        (self.tasks > 0).then(|| self.seconds / self.tasks as f64)
    }
}

impl Forecast {
    pub fn new(outline: &Outline, workers: usize) -> Self {
        Self::of(&outline.replications, workers)
    }

    fn of(replications: &[u32], workers: usize) -> Self {
        let replications = || replications.iter().map(|&count| u64::from(count));
        Self {
            solves_left: replications().len() as u64,
            runs_left: replications().sum(),
            most_firsts: replications().map(|count| count.min(workers as u64)).sum(),
            workers: vec![Worker::default(); workers],
            solves: Mean::default(),
            firsts: Mean::default(),
            repeats: Mean::default(),
            guess: None,
        }
    }

    /// A worker has done these tasks, all of one kind, in so many seconds.
    pub fn add(&mut self, worker: usize, tasks: &[Task], seconds: f64) {
        let Worker { has_solved, points } = &mut self.workers[worker];
        if let Some(Task::Solve(_)) = tasks.first() {
            self.solves_left -= tasks.len() as u64;
            if std::mem::replace(has_solved, true) {
                self.solves.add(tasks, seconds);
            }
            return;
        }
        self.runs_left -= tasks.len() as u64;
        let known = points.count_ones(..);
        points.extend(tasks.iter().map(|&(Task::Solve(point) | Task::Replicate(point, _))| point as usize));
        match known {
            0 => {}
            _ if points.count_ones(..) > known => self.firsts.add(tasks, seconds),
            _ => self.repeats.add(tasks, seconds),
        }
    }

    /// A worker starts afresh, with nothing prepared.
    pub fn forget(&mut self, worker: usize) {
        self.workers[worker] = Worker::default();
    }

    /// The seconds left for the analytic values, as far as is known; `None` once they are all in.
    pub fn solving_seconds(&self) -> Option<f64> {
        (self.solves_left > 0).then(|| self.stages()[0].unwrap_or(0.0))
    }

    /// Whether runs are left whose time is not known.
    pub fn needs_guess(&self) -> bool {
        self.stages()[1..].contains(&None)
    }

    /// The time of a run whose point is prepared.
    pub fn guess(&mut self, seconds_per_run: f64) {
        self.guess = Some(seconds_per_run);
    }

    /// The seconds left for the tasks of which something is known, and whether those are all the tasks.
    pub fn seconds_left(&self) -> (f64, bool) {
        let stages = self.stages();
        (stages.iter().flatten().sum(), !stages.contains(&None))
    }

    /// The seconds left for solves, first runs and other runs; `None` if some are left, and nothing is known of them.
    fn stages(&self) -> [Option<f64>; 3] {
        let made: u64 = self.workers.iter().map(|worker| worker.points.count_ones(..) as u64).sum();
        let firsts = self.most_firsts.saturating_sub(made).min(self.runs_left);
        let repeat = self.repeats.get().or(self.guess);
        let stages = [
            (self.solves_left, self.solves.get()),
            (firsts, self.firsts.get().or(repeat)),
            (self.runs_left - firsts, repeat),
        ];
        stages.map(|(left, each)| {
            Some(each.or((left == 0).then_some(0.0))? * left.div_ceil(self.workers.len() as u64) as f64)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two workers, with every point solved.
    fn solved(replications: &[u32]) -> Forecast {
        let mut forecast = Forecast::of(replications, 2);
        forecast.add(0, &(0..replications.len() as u32).map(Task::Solve).collect::<Vec<_>>(), 1.0);
        forecast
    }

    #[test]
    fn shared_preparation_is_left_out_and_timed_runs_replace_the_guess() {
        let mut replications = [0; 104];
        replications[0] = 9;
        let mut forecast = Forecast::of(&replications, 2);
        (0..2).for_each(|worker| forecast.add(worker, &[Task::Solve(worker as u32)], 30.0));
        assert_eq!(forecast.seconds_left(), (0.0, false));
        forecast.add(0, &[Task::Solve(2), Task::Solve(3)], 1.0);
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((25.0, false), true));
        assert_eq!(forecast.solving_seconds(), Some(25.0));
        forecast.guess(100.0);
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((25.0 + 5.0 * 100.0, true), false));
        (0..3).for_each(|run| forecast.add(run as usize % 2, &[Task::Replicate(0, run)], 10.0));
        assert_eq!(forecast.seconds_left(), (25.0 + 3.0 * 10.0, true));
    }

    #[test]
    fn a_points_preparation_counts_once_for_each_worker_and_not_for_each_run() {
        let mut forecast = solved(&[200; 12]);
        (0..4).for_each(|point| forecast.add(point as usize % 2, &[Task::Replicate(point, 0)], 0.5));
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((10.0 * 0.5, false), true));
        forecast.guess(1.0 / 128.0);
        assert_eq!(forecast.seconds_left(), (10.0 * 0.5 + 1188.0 / 128.0, true));
    }

    #[test]
    fn a_replaced_worker_prepares_anew_without_raising_the_time_of_a_run() {
        let mut forecast = solved(&[105]);
        (0..4).for_each(|run| forecast.add(run as usize % 2, &[Task::Replicate(0, run)], 0.25));
        forecast.forget(1);
        forecast.add(1, &[Task::Replicate(0, 4)], 40.0);
        assert_eq!(forecast.seconds_left(), (50.0 * 0.25, true));
    }

    #[test]
    fn points_of_one_run_each_are_foreseen_by_their_first_runs() {
        let mut forecast = solved(&[1; 1002]);
        (0..2).for_each(|point| forecast.add(0, &[Task::Replicate(point, 0)], 3.0));
        assert_eq!((forecast.seconds_left(), forecast.needs_guess()), ((500.0 * 3.0, true), false));
    }
}
