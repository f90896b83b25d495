//! The allocations by lifetime and coverage floor, and the front of those that no other beats on both.

use crate::allocation::metrics::{COVERAGE_FLOOR, LIFETIME};
use crate::allocation::scene::Scene;
use crate::draw::chart::{Axis, Chart, Mark, Series};
use crate::draw::figure::Body;
use crate::draw::{Figure, Pick};
use crate::report::numbers::show;

pub fn figure(scene: &Scene, selected: usize) -> Option<Figure> {
    let mark = |vertex: usize| {
        let at @ [lifetime, floor] = scene.vertices[vertex].trade_off?;
        let (lifetime, floor) = (show(lifetime, LIFETIME.unit, 3), show(floor, COVERAGE_FLOOR.unit, 3));
        let hint = format!("{} lasts {lifetime}, with a floor of {floor}", scene.label(vertex));
        Some(Mark { at, is_selected: vertex == selected, hint, pick: Some(Pick::Item(vertex)), ..Mark::default() })
    };
    let front: Vec<Mark> = scene.front.iter().filter_map(|&vertex| mark(vertex)).collect();
    let others = (0..scene.vertices.len()).filter(|vertex| !scene.front.contains(vertex)).filter_map(mark);
    let description = front.iter().take(12).map(|mark| mark.hint.as_str()).collect::<Vec<_>>().join("; ") + ".";
    // Nothing lies between two allocations, so the front is a staircase.
    let corners = front.windows(2).flat_map(|pair| [pair[0].at, [pair[0].at[0], pair[1].at[1]], pair[1].at]);
    let chart = Chart {
        x: Axis { includes: vec![0.0], ..Axis::new(LIFETIME.label, LIFETIME.unit) },
        y: Axis::new(COVERAGE_FLOOR.label, COVERAGE_FLOOR.unit),
        series: vec![
            // As analytic marks, they get no line through them.
            Series { marks: others.map(|mark| Mark { is_analytic: true, ..mark }).collect(), ..Series::default() },
            Series { label: String::new(), style: Some(0), line: corners.map(Some).collect(), marks: front },
        ],
        is_low: true,
        ..Chart::default()
    };
    (scene.steps.len() > 1 && !scene.front.is_empty()).then(|| Figure {
        id: "pareto",
        title: "The Pareto front of lifetime and coverage floor".into(),
        description: format!("On the Pareto front: {description}"),
        body: Body::of(chart),
    })
}
