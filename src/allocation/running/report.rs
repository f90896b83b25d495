//! What the results say of one run of the running system.

use serde_json::{Value, json};

use super::log::{Interval, Kind, Note};
use super::settings::{Policy, Running};
use super::simulation::RunningSimulation;
use crate::allocation::Settings;
use crate::allocation::metrics::{
    BREACH, HANDOVER_COVERAGE, HANDOVER_MESSAGES, HANDOVER_TIME, MEAN_RATING, MEASURES, MOVES, STATIC_BREACH,
    STATIC_MEAN_RATING,
};
use crate::base::words;
use crate::sim::{Record, Simulation, Time};

/// The share of the time after the warm-up in which a hard constraint is broken, and the mean rating over it.
fn quality(settings: &Settings, intervals: &[Interval], warmup: f64) -> [f64; 2] {
    let (mut start, mut seconds, mut breached, mut rated) = (warmup, 0.0, 0.0, 0.0);
    for interval in intervals.iter().filter(|interval| interval.end > warmup && !settings.scores.is_empty()) {
        let length = interval.end - std::mem::replace(&mut start, interval.end);
        let parts = settings.scores.iter().zip(&interval.verdicts);
        let sum: f64 =
            parts.map(|(score, verdict)| score.goal.weight * verdict.map_or(1.0, |verdict| verdict.qos)).sum();
        seconds += length;
        if interval.is_breached() { breached += length } else { rated += length * sum / settings.scores.len() as f64 }
    }
    [breached / seconds, rated / seconds]
}

pub(super) fn record(run: &RunningSimulation) -> Record {
    let (mut record, warmup, twin) = (run.field.record(), run.field.field.run.warmup.seconds(), run.static_twin());
    let fixed = twin.as_ref().unwrap_or(run).intervals();
    let ([breach, rating], [static_breach, static_rating]) =
        (quality(&run.settings, run.intervals(), warmup), quality(&run.settings, fixed, warmup));
    let notes = || run.log.iter().filter(|note| note.time >= warmup);
    let spans: Vec<f64> = notes().filter_map(|note| Some(note.until? - note.time)).collect();
    let ([coverage, messages], count) = (run.field.disturbance(), spans.len() as f64);
    let mut values = vec![
        (BREACH, breach),
        (MEAN_RATING, rating),
        (MOVES, notes().filter(|note| note.kind == Kind::Move).count() as f64),
        (HANDOVER_TIME, spans.iter().sum::<f64>() / count),
        (HANDOVER_COVERAGE, coverage),
        (HANDOVER_MESSAGES, messages / count),
    ];
    if run.policy == Policy::Adaptive {
        values.extend([(STATIC_BREACH, static_breach), (STATIC_MEAN_RATING, static_rating)]);
    }
    let own = Record::new(MEASURES, &values).values;
    record.values.iter_mut().zip(own).for_each(|(value, own)| *value = value.or(own));
    if run.replication == 0 {
        record.findings.get_or_insert_default().describe("running", describe(run, fixed));
    }
    record
}

fn describe(run: &RunningSimulation, fixed: &[Interval]) -> Value {
    let (field, sites) = (&run.field.field, &run.running.sites);
    let place = |note: &Note| {
        let placement = note.placement.as_ref()?;
        let names = |own: &Vec<usize>| own.iter().map(|&operator| field.query.name(operator)).collect::<Value>();
        let in_engine = (0..placement.site_of.len()).filter(|operator| {
            !field.query.operators[*operator].kind.is_endpoint()
                && placement.allocations.iter().any(|own| !own.contains(operator))
        });
        let sites = in_engine
            .map(|operator| (field.query.name(operator).to_owned(), sites[placement.site_of[operator]].name.as_str()));
        let regions = field.regions.names.iter().cloned().zip(placement.allocations.iter().map(names));
        let regions = (placement.allocations.len() > 1).then(|| regions.collect::<Value>());
        Some(
            json!({ "allocation": names(&placement.allocations[0]), "regions": regions, "sites": sites.collect::<Value>() }),
        )
    };
    let note = |note: &Note| {
        json!({
            "time": note.time, "kind": note.kind, "optimizer": note.optimizer, "text": note.text, "until": note.until,
            "placement": place(note),
        })
    };
    let values = |interval: &Interval| {
        interval.verdicts.iter().map(|verdict| verdict.map(|verdict| verdict.value)).collect::<Value>()
    };
    let interval = |(own, fixed): (&Interval, &Interval)| json!({ "end": own.end, "coverage": own.coverage, "scores": values(own), "static_scores": values(fixed) });
    json!({
        "policy": run.policy,
        "handover": run.running.spreading.way,
        "interval": run.running.interval.seconds(),
        "wrappers": run.control.proxy.describe(),
        "border_constraints": run.control.bounds,
        "log": run.log.iter().map(note).collect::<Value>(),
        "timeline": run.intervals().iter().zip(fixed).map(interval).collect::<Value>(),
        "final": run.log.iter().rev().find_map(place),
    })
}

impl Running {
    /// What may mislead about a run of this length, with so many replications.
    pub fn warnings(&self, duration: Time, replications: u32) -> Vec<String> {
        let late = self.changes.late(duration);
        let all = [
            (late > 0).then(|| format!("The run ends before {} of the scenario.", words::counted(late, "change"))),
            (replications == 0).then(|| "The running system is only simulated, so it needs at least one replication.".to_owned()),
            (self.policy == Policy::Adaptive && self.interval.0 > duration.0 / 4).then(|| {
                "The monitors report fewer than 4 times in a run, so the optimizers can do little. Lengthen the duration, or shorten running.interval.".to_owned()
            }),
        ];
        all.into_iter().flatten().collect()
    }
}
