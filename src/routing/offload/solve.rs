//! The analytic values of an offload point.

use serde_json::json;

use super::metrics::{BACKLOG, BEST_FIXED_DELAY, CLUSTER_SHARE, DELAY, HEADROOM, THROUGHPUT};
use super::optimum::Circle;
use super::system::{Station, System};
use super::{Policy, Settings, gallager};
use crate::base::quantity::Dimension;
use crate::sim::{Analytic, Run, Solution, Status};

pub fn solve(settings: &Settings, run: &Run) -> Solution {
    let system = &settings.system;
    let mut solution = Solution::default();
    solution.describe("policy", settings.policy);
    let circle = Circle::new(system);
    solution.exact(&HEADROOM, circle.headroom());
    let optimum = circle.optimum();
    // With unequal sizes the optimum is found by a search of approximate formulas.
    let optimal = if system.has_one_size() { Analytic::Exact } else { Analytic::Approx };
    if let Some(shares) = &optimum {
        let backlog = system.backlog(system.traffic(shares));
        backlog.into_iter().for_each(|backlog| solution.set(&BEST_FIXED_DELAY, optimal(backlog / system.total_rate())));
        solution.describe("optimal_shares", shares);
        report_gallager(system, &mut solution);
    }

    let stated = system.stated_shares();
    match (settings.policy, &optimum) {
        (Policy::Fixed, _) => {
            let formulas = if system.is_exact(&stated) { Analytic::Exact } else { Analytic::Approx };
            report_split(system, &stated, Analytic::Exact, formulas, &mut solution);
        }
        (Policy::MinDelay, Some(shares)) if settings.is_stable => {
            report_split(system, shares, optimal, optimal, &mut solution)
        }
        _ => {}
    }

    if settings.is_stable {
        solution.exact(&THROUGHPUT, system.total_rate());
        let shares = if settings.policy == Policy::Fixed { Some(&stated) } else { optimum.as_ref() };
        solution.warnings.extend(shares.and_then(|shares| too_short(system, shares, run)));
        if let Some(shares) = optimum.as_ref().filter(|_| settings.policy == Policy::MinDelay) {
            solution.warnings.extend(still_learning(settings, shares, run));
        }
    } else {
        solution.status = Status::Unstable;
    }
    solution
}

/// `share` and `queues` say how exactly the split, and the queues under it, are known.
fn report_split(
    system: &System,
    shares: &[f64],
    share: fn(f64) -> Analytic,
    queues: fn(f64) -> Analytic,
    solution: &mut Solution,
) {
    let traffic = system.traffic(shares);
    solution.set(&CLUSTER_SHARE, share(traffic.cluster.tuples / system.total_rate()));
    let [uplink, manet, downlink, cluster] = system.utilisations(traffic);
    solution
        .describe("utilisation", json!({ "uplink": uplink, "manet": manet, "downlink": downlink, "cluster": cluster }));
    if let Some(backlog) = system.backlog(traffic) {
        solution.set(&BACKLOG, queues(backlog));
        // Little's law.
        solution.set(&DELAY, queues(backlog / system.total_rate()));
    }
}

fn report_gallager(system: &System, solution: &mut Solution) {
    let iteration = gallager::iterate(system);
    solution.describe("gallager", &iteration.backlogs);
    if let Some(last) = iteration.backlogs.last().copied().flatten() {
        solution.describe("gallager_final", last);
    }
    if !iteration.has_settled {
        let count = iteration.backlogs.len();
        solution.warnings.push(format!("Gallager's iteration had not settled after {count} iterations."));
    }
}

/// A queue forgets its empty start with the time constant 1 / (cμ(1 − √ρ)²), and a run needs many of those.
fn too_short(system: &System, shares: &[f64], run: &Run) -> Option<String> {
    let traffic = system.traffic(shares);
    let (loads, utilisations) = (system.loads(traffic), system.utilisations(traffic));
    let relaxation = |station: Station| {
        let (rate, utilisation) = (loads[station as usize].tuples, utilisations[station as usize]);
        let slack = 1.0 - utilisation.sqrt();
        if rate > 0.0 { utilisation / (rate * slack * slack) } else { 0.0 }
    };
    let slowest = Station::ALL.into_iter().max_by(|&a, &b| relaxation(a).total_cmp(&relaxation(b)))?;
    let time = relaxation(slowest);
    let needed = if run.warmup.seconds() >= 2.0 * time { 10.0 * time } else { 50.0 * time };
    (run.replications > 0 && run.measured_seconds() < needed).then(|| {
        format!(
            "The runs are short for this load: the {} takes about {} to settle, so the simulated delay may be too low. \
             Use a warm-up of twice that, and measure for ten times as long.",
            slowest.label(),
            Dimension::Time.format(time, 2)
        )
    })
}

/// Whether online minimum delay, even with perfect estimates, would spend much of the measured time on its way from
/// the stated shares to the optimum.
fn still_learning(settings: &Settings, optimum: &[f64], run: &Run) -> Option<String> {
    const FOLLOWED: u64 = 2000;
    let system = &settings.system;
    let share_of = |shares: &[f64]| system.traffic(shares).cluster.tuples / system.total_rate();
    let (period, target) = (settings.update_period, share_of(optimum));
    let mut shares = system.stated_shares();
    let is_above = share_of(&shares) > target;
    let good_enough = 1.02 * system.backlog(system.traffic(optimum))?;
    let updates = (0..FOLLOWED).find(|_| {
        let traffic = system.traffic(&shares);
        let has_arrived = system.backlog(traffic).is_some_and(|backlog| backlog <= good_enough)
            || (share_of(&shares) > target) != is_above;
        gallager::update(system, &system.loads(traffic), settings.step, &mut shares);
        has_arrived
    });
    let seconds = updates.unwrap_or(FOLLOWED) as f64 * period.seconds();
    (run.replications > 0 && seconds - run.warmup.seconds() > 0.05 * run.measured_seconds()).then(|| {
        let (about, time) = (if updates.is_some() { "about" } else { "over" }, Dimension::Time.format(seconds, 2));
        format!("Online minimum delay needs {about} {time} to learn its split, and the statistics include that. Lengthen the warm-up.")
    })
}
