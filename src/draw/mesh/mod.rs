//! The figures of the mesh study.

mod grid;
mod plan;

use std::rc::Rc;

use super::bars::{self, Bar};
use super::figure::Body;
use super::{Color, Figure, Moment, Panels, Theme, Timeline, View};
use crate::base::words;
use crate::mesh::metrics::{Cause, DELIVERED, IN_FLIGHT, SENT};
use crate::mesh::scene::Scene;
use crate::mesh::window::{Journey, Window};
use crate::study::{self, PointResult};
use grid::Grid;
use plan::Plan;

pub fn panels(scene: &Rc<Scene>, view: &View, sweep: Option<Figure>) -> Panels {
    let (nodes, links) = (words::counted(scene.ids.len(), "node"), words::counted(scene.link_count, "link"));
    let hosts = scene.stages.iter().take(20).map(|(name, nodes)| {
        let ids: Vec<&str> = nodes.iter().take(20).map(|&node| scene.ids[node as usize].as_str()).collect();
        format!("{name} runs on {}", words::list(&ids, "and"))
    });
    let grid = Figure {
        id: "network",
        title: "The network".to_owned(),
        description: format!("A network of {nodes} and {links}, with tuples moving from the source to the sink."),
        body: Body::of(Grid(scene.clone())),
    };
    let plan = Figure {
        id: "plan",
        title: "The replicated plan".to_owned(),
        description: hosts.collect::<Vec<_>>().join("; ") + ".",
        body: Body::of(Plan(scene.clone())),
    };
    let pace = (1.5 / scene.rate).clamp(scene.duration / 120.0, scene.duration / 10.0);
    Panels {
        system: vec![grid, plan],
        charts: sweep.into_iter().chain(fates(view.result())).collect(),
        timeline: Some(Timeline { duration: scene.duration, pace }),
        ..Panels::default()
    }
}

fn fates(result: &PointResult) -> Option<Figure> {
    let sent = result.metric(SENT.name).mean.filter(|&sent| sent > 0.0)?;
    let bars = [DELIVERED].into_iter().chain(Cause::ALL.map(Cause::measure)).chain([IN_FLIGHT]).map(|measure| Bar {
        label: measure.label.to_owned(),
        share: result.metric(measure.name).mean.unwrap_or(0.0) / sent,
        is_bad: measure != DELIVERED,
        hint: measure.help.to_owned(),
    });
    Some(bars::figure("fates", "What became of the simulated tuples", bars.collect()))
}

/// A tuple is shown on its way for this many seconds on the wall; in truth it takes milliseconds.
const TRAVEL: f64 = 1.1;
/// And then for this long where it ended.
const LINGER: f64 = 0.6;

fn window(moment: Option<&Moment>) -> Option<(&Window, &Moment)> {
    let study::Window::Mesh(window) = &*moment?.window else { return None };
    Some((window, moment?))
}

fn states(scene: &Scene, moment: Option<&Moment>) -> Vec<bool> {
    window(moment)
        .map_or_else(|| vec![true; scene.ids.len()], |(window, moment)| window.states(scene.ids.len(), moment.time))
}

/// The journeys that are in view, each with its age in seconds on the wall.
fn journeys(moment: Option<&Moment>) -> impl DoubleEndedIterator<Item = (&Journey, f64)> {
    let aged = window(moment).into_iter().flat_map(|(window, moment)| {
        window.journeys.iter().map(|journey| (journey, (moment.time - journey.born) / moment.pace))
    });
    aged.filter(|(_, age)| (0.0..TRAVEL + LINGER).contains(age))
}

fn stage_color(scene: &Scene, stage: usize, theme: &Theme) -> Color {
    if stage == 0 || stage == scene.stages.len() - 1 { theme.ink } else { theme.series(stage - 1) }
}

/// A, A′, A″ and so on. An operator with a longer name gets the letter of its place in the chain.
fn replica_letter(scene: &Scene, stage: usize, replica: usize) -> String {
    let inner = &scene.stages[1..scene.stages.len() - 1];
    let letter = match stage {
        0 => return "in".to_owned(),
        _ if stage > inner.len() => return "out".to_owned(),
        _ if inner.iter().all(|(name, _)| name.chars().count() == 1) => scene.stages[stage].0.clone(),
        1..=26 => char::from(b'A' + stage as u8 - 1).to_string(),
        _ => format!("{stage}."),
    };
    match ["", "′", "″", "‴"].get(replica).filter(|_| scene.stages[stage].1.len() <= 4) {
        Some(primes) => letter + primes,
        None => format!("{letter}{}", replica + 1),
    }
}
