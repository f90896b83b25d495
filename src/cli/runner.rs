//! Shares a study's tasks among threads.

use std::num::{NonZeroU16, NonZeroUsize};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::scenario::Scenario;
use crate::sim::Cache;
use crate::study::{Schedule, Tally};

/// More threads than this would only take time to start.
const MOST_THREADS: usize = 256;

/// Shows a progress bar if standard error is a terminal.
pub fn run(scenario: &Scenario, jobs: Option<NonZeroU16>, keeps_records: bool) -> Result<Tally, String> {
    let outline = &scenario.outline;
    let tasks = outline.runs() + outline.replications.len() as u64;
    let threads =
        jobs.map(NonZeroUsize::from).or(std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.min(MOST_THREADS)).build();
    let pool = pool.map_err(|error| format!("cannot start {threads} threads: {error}"))?;
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left").expect("the template is sound");
    let bar = ProgressBar::new(tasks).with_style(style);
    let (cache, tally) = (Cache::default(), Mutex::new(Tally::new(outline).keeping_records(keeps_records)));
    pool.install(|| {
        Schedule::new(outline).par_bridge().for_each(|task| {
            let output = task.perform(scenario, &cache);
            tally.lock().unwrap_or_else(PoisonError::into_inner).add([output]);
            bar.inc(1);
        });
    });
    bar.finish_and_clear();
    Ok(tally.into_inner().unwrap_or_else(PoisonError::into_inner))
}
