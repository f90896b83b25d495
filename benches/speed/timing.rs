//! Times a case.

use std::hint::black_box;
use std::time::Instant;

use headwater::Scenario;

const REPEATS: usize = 5;

/// Prints and gives the median seconds of several calls of `work`, unless the arguments leave this case out.
pub fn time<T>(name: &str, mut work: impl FnMut() -> T) -> Option<f64> {
    if std::env::args().skip(1).any(|word| !word.starts_with('-') && !name.contains(&word)) {
        return None;
    }
    let mut seconds = [(); REPEATS].map(|()| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64()
    });
    seconds.sort_by(f64::total_cmp);
    println!("{:>10.4} s  {name}", seconds[REPEATS / 2]);
    Some(seconds[REPEATS / 2])
}

/// Times reading, checking and running a scenario.
pub fn time_scenario(name: &str, text: &str) -> Option<f64> {
    time(name, || Scenario::parse(text).unwrap_or_else(|refusal| panic!("{refusal}")).run())
}
