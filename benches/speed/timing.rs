//! Times a case.

use std::hint::black_box;
use std::time::Instant;

use headwater::Scenario;

pub const REPEATS: usize = 5;

/// Whether the arguments ask for the case with this name.
pub fn is_wanted(name: &str) -> bool {
    std::env::args().skip(1).all(|word| word.starts_with('-') || name.contains(&word))
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median seconds of several calls of `work`.
pub fn seconds<T>(mut work: impl FnMut() -> T) -> f64 {
    let seconds = (0..REPEATS).map(|_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64()
    });
    median(seconds.collect())
}

/// Prints and gives the median seconds of several calls of `work`, unless the arguments leave this case out.
pub fn time<T>(name: &str, work: impl FnMut() -> T) -> Option<f64> {
    is_wanted(name).then(|| seconds(work)).inspect(|seconds| println!("{seconds:>10.4} s  {name}"))
}

pub fn parse(text: &str) -> Scenario {
    Scenario::parse(text).unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// Times reading, checking and running a scenario.
pub fn time_scenario(name: &str, text: &str) -> Option<f64> {
    time(name, || parse(text).run())
}
