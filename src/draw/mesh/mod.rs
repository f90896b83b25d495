//! The figures of the mesh study.

mod fates;
mod grid;
mod plan;

use std::rc::Rc;

pub use fates::Fates;
pub use grid::Grid;
pub use plan::Plan;

use super::figure::Body;
use super::{Color, Figure, Moment, Panels, Theme, View};
use crate::base::words;
use crate::mesh::scene::{Journey, Scene, Window};
use crate::study;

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
        body: Body::Grid(Grid(scene.clone())),
    };
    let plan = Figure {
        id: "plan",
        title: "The replicated plan".to_owned(),
        description: hosts.collect::<Vec<_>>().join("; ") + ".",
        body: Body::Plan(Plan(scene.clone())),
    };
    Panels {
        system: vec![grid, plan],
        details: Vec::new(),
        charts: sweep.into_iter().chain(fates::figure(view.result())).collect(),
    }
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
