//! The figures of the offload study.

mod queues;

use std::rc::Rc;

use super::bars::{self, Bar};
use super::chart::{Axis, Chart, Mark, Series};
use super::figure::Body;
use super::{Figure, Panels, Timeline, View};
use crate::base::words;
use crate::report::numbers::{percent, show};
use crate::routing::offload::Station;
use crate::routing::offload::metrics::{CLUSTER_SHARE, DELAY};
use crate::routing::offload::scene::Scene;
use crate::sim::Unit;
use crate::study::PointResult;
use queues::Queues;

const NO_SPLIT: &str = "No split is stable at this load";

pub fn panels(scene: &Rc<Scene>, view: &View, sweep: Option<Figure>) -> Panels {
    let queues = Figure {
        id: "queues",
        title: "The queues".to_owned(),
        description: "Sensors send each tuple over the uplink to the cloud, or through the MANET and the downlink to the cluster.".to_owned(),
        body: Body::of(Queues(scene.clone())),
    };
    let result = view.result();
    let (mut details, mut charts) = (Vec::from_iter(utilisation(result)), vec![split(scene, result)]);
    match sweep {
        Some(sweep) => {
            charts.insert(0, sweep);
            details.push(convergence(scene, result));
        }
        None => charts.push(convergence(scene, result)),
    }
    let timeline = Timeline { duration: scene.duration, pace: (12.0 / scene.total_rate()).min(scene.duration / 10.0) };
    Panels { system: vec![queues], details, charts, timeline: Some(timeline), ..Panels::default() }
}

fn utilisation(result: &PointResult) -> Option<Figure> {
    let bars = result.detail.get("utilisation")?.as_object()?.iter().zip(Station::ALL).map(|((_, share), station)| {
        let share = share.as_f64().unwrap_or(0.0);
        Bar {
            label: station.label().to_owned(),
            share,
            is_bad: share >= 1.0,
            hint: "The work that arrives, as a share of its capacity".to_owned(),
        }
    });
    Some(bars::figure("utilisation", "How busy each queue is", bars.collect()))
}

fn split(scene: &Scene, result: &PointResult) -> Figure {
    let words = |(share, delay): (f64, f64)| format!("{} at {}", show(delay, Unit::SECONDS, 3), percent(share, 3));
    let mark = |at: (f64, f64)| Mark { at: at.into(), hint: words(at), ..Mark::default() };
    let line = scene.curve.iter().map(|&point| Some(point.into())).collect();
    let mut series = vec![Series { label: "fixed splits".to_owned(), style: Some(0), line, marks: Vec::new() }];
    series.extend(scene.optimum.map(|at| Series {
        label: format!("best: {}", words(at)),
        style: Some(2),
        marks: vec![Mark { is_selected: true, ..mark(at) }],
        ..Series::default()
    }));
    let simulated = result.metric(CLUSTER_SHARE.name).mean.zip(result.metric(DELAY.name).mean);
    series.extend(simulated.map(|at| {
        let marks = vec![Mark { interval: result.metric(DELAY.name).interval(), ..mark(at) }];
        Series { label: format!("{}, simulated", scene.policy.word()), style: Some(1), marks, ..Series::default() }
    }));
    let cap = scene.optimum.map(|(_, delay)| (3.0 * delay).max(simulated.map_or(0.0, |(_, delay)| 1.3 * delay)));
    Figure {
        id: "split",
        title: "Delay against the split".to_owned(),
        description: scene.optimum.map_or(NO_SPLIT.to_owned(), |at| {
            format!("The mean delay is least, {} of tuples to the cluster.", words(at))
        }),
        body: Body::of(Chart {
            x: Axis::new("Share to the cluster, p", Unit::Share),
            y: Axis { cap, ..Axis::new("Mean delay", Unit::SECONDS).including([0.0]) },
            series,
            key: None,
            emptiness: NO_SPLIT,
            is_low: true,
        }),
    }
}

fn convergence(scene: &Scene, result: &PointResult) -> Figure {
    let backlogs = result.detail.get("gallager").and_then(|list| list.as_array()).map_or(&[][..], Vec::as_slice);
    let least = scene.optimum.map(|(_, delay)| delay * scene.total_rate());
    // Past the point where the curve looks flat, a little more of it is enough.
    let near = backlogs
        .iter()
        .rposition(|backlog| backlog.as_f64().zip(least).is_none_or(|(backlog, least)| backlog > least * 1.001));
    let shown = &backlogs[..backlogs.len().min(near.map_or(0, |near| near * 3 / 2) + 8)];
    let line: Vec<_> =
        shown.iter().zip(1..).map(|(backlog, iteration)| Some([f64::from(iteration), backlog.as_f64()?])).collect();
    let mark = |&at: &[f64; 2]| Mark {
        at,
        is_analytic: true,
        hint: format!("{} after iteration {}", words::rounded(at[1], 6), at[0]),
        ..Mark::default()
    };
    let marks = line.iter().flatten().map(mark).collect();
    let optimum = [0.0, shown.len() as f64].map(|x| Some([x, least?])).to_vec();
    let last = backlogs.last().and_then(|last| last.as_f64());
    Figure {
        id: "convergence",
        title: "Gallager's iteration".to_owned(),
        description: last.map_or(NO_SPLIT.to_owned(), |last| {
            format!(
                "After {}, the backlog is {}.",
                words::counted(backlogs.len(), "iteration"),
                words::rounded(last, 4)
            )
        }),
        body: Body::of(Chart {
            x: Axis { is_whole: true, ..Axis::new("Iteration", Unit::Number).including([0.0]) },
            y: Axis {
                cap: least.map(|least| 4.0 * least),
                ..Axis::new("Backlog (tuples)", Unit::Number).including(least.map(|least| 0.97 * least))
            },
            series: vec![
                Series { label: "distributed".to_owned(), style: Some(0), line, marks },
                Series { label: "centralised optimum".to_owned(), style: None, line: optimum, marks: Vec::new() },
            ],
            key: None,
            emptiness: NO_SPLIT,
            is_low: true,
        }),
    }
}
