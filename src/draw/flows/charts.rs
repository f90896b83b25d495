//! Gallager's convergence, and the backlog over time.

use crate::base::words;
use crate::draw::chart::{Axis, Chart, Mark, Series};
use crate::draw::figure::Body;
use crate::draw::{Figure, View};
use crate::sim::Unit;
use crate::study::PointResult;

const OVERLOADED: &str = "No split is stable at this load";
/// With more policies than this, only the selected one's backlog is drawn.
const MOST_TRACES: usize = 6;

/// `least` is the optimum's backlog, and `chosen` the iteration in view.
pub fn convergence(result: &PointResult, least: Option<f64>, chosen: Option<usize>) -> Figure {
    let backlogs = result.detail.get("gallager").and_then(|list| list.as_array()).map_or(&[][..], Vec::as_slice);
    // Past the point where the curve looks flat, a little more of it is enough.
    let near = backlogs
        .iter()
        .rposition(|backlog| backlog.as_f64().zip(least).is_none_or(|(backlog, least)| backlog > least * 1.001));
    let shown = &backlogs[..backlogs.len().min((near.map_or(0, |near| near * 3 / 2) + 8).max(chosen.unwrap_or(0)))];
    let line: Vec<_> =
        shown.iter().zip(1..).map(|(backlog, iteration)| Some([f64::from(iteration), backlog.as_f64()?])).collect();
    let mark = |&at: &[f64; 2]| Mark {
        at,
        is_analytic: true,
        is_selected: chosen == Some(at[0] as usize),
        hint: format!("{} after iteration {}", words::rounded(at[1], 6), at[0]),
        ..Mark::default()
    };
    let marks = line.iter().flatten().map(mark).collect();
    let optimum = [0.0, shown.len() as f64].map(|x| Some([x, least?])).to_vec();
    let last = backlogs.last().and_then(|last| last.as_f64());
    Figure {
        id: "convergence",
        title: match backlogs.len() {
            all if all > shown.len() => {
                let [shown, all] = [shown.len(), all].map(|count| words::grouped(count as u64));
                format!("Gallager's algorithm: the first {shown} of {all} iterations")
            }
            _ => "Gallager's algorithm".to_owned(),
        },
        description: last.map_or(OVERLOADED.to_owned(), |last| {
            let count = words::counted(backlogs.len(), "iteration");
            let first_near = near.map_or(1, |near| near + 2);
            let settling = format!("From iteration {first_near} on, the backlog is within 0.1% of the optimum. ");
            let settling = if first_near <= backlogs.len() { &settling } else { "" };
            format!("{settling}After {count}, the backlog is {}.", words::rounded(last, 4))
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
            emptiness: OVERLOADED,
            is_low: true,
        }),
    }
}

fn trace(result: &PointResult) -> Option<Vec<Option<[f64; 2]>>> {
    let trace = result.detail.get("backlog_over_time")?;
    let (step, values) = (trace["step"].as_f64()?, trace["values"].as_array()?);
    Some(
        values.iter().zip(0..).map(|(value, index)| Some([(f64::from(index) + 0.5) * step, value.as_f64()?])).collect(),
    )
}

/// The first run's backlog. Where a schedule has `changes` to react to, swept policies are drawn together.
pub fn backlog(view: &View, changes: &[f64]) -> Option<Figure> {
    let (sweep, point) = (&view.outline.sweep, view.selection.point);
    let own = trace(view.result())?;
    let peak = |line: &[Option<[f64; 2]>]| line.iter().flatten().map(|at| at[1]).fold(0.0, f64::max);
    let description = format!("In the first run, the backlog peaks at {} tuples.", words::rounded(peak(&own), 3));
    let policies = sweep.axes.iter().position(|axis| axis.keys == ["routing.policy"] && axis.len() <= MOST_TRACES);
    let mut series: Vec<Series> = match policies.filter(|_| !changes.is_empty()) {
        Some(axis) => (0..sweep.axes[axis].len())
            .filter_map(|step| {
                let line = trace(&view.results.points[sweep.moved(point, axis, step)])?;
                Some(Series { label: sweep.axes[axis].text(step), style: Some(step), line, marks: Vec::new() })
            })
            .collect(),
        None => vec![Series { style: Some(0), line: own, ..Series::default() }],
    };
    let top = series.iter().map(|series| peak(&series.line)).fold(0.0, f64::max);
    let line: Vec<_> = changes.iter().flat_map(|&time| [Some([time, 0.0]), Some([time, top]), None]).collect();
    series.extend((!line.is_empty()).then(|| Series { label: "change".to_owned(), line, ..Series::default() }));
    Some(Figure {
        id: "backlog",
        title: "Backlog over time, in the first run".to_owned(),
        description,
        body: Body::of(Chart {
            x: Axis::new("Time", Unit::SECONDS).including([0.0]),
            y: Axis::new("Backlog (tuples)", Unit::Number).including([0.0]),
            series,
            key: None,
            emptiness: "No run yet",
            is_low: changes.is_empty(),
        }),
    })
}
