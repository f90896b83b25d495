//! The figures of the mesh study.

mod air;
mod grid;
mod inside;
mod plan;

use std::rc::Rc;

use super::bars::{self, Bar};
use super::figure::Body;
use super::{Color, Figure, Items, Moment, Panels, Theme, Timeline, View};
use crate::base::words;
use crate::mesh::metrics::{Cause, DELIVERED, FRAMES, FrameKind, IN_FLIGHT, SENT};
use crate::mesh::scene::Scene;
use crate::mesh::window::{Journey, Window};
use crate::study::{self, PointResult};
use grid::Grid;
use plan::Plan;

/// More nodes than this are too many to choose from a list.
const MOST_LISTED: usize = 2500;
const BUSIEST_NODES: usize = 6;

pub fn panels(scene: &Rc<Scene>, view: &View, sweep: Option<Figure>) -> Panels {
    let (nodes, links) = (words::counted(scene.ids.len(), "node"), words::counted(scene.link_count, "link"));
    let hosts = scene.stages.iter().take(20).map(|(name, nodes)| {
        let ids: Vec<&str> = nodes.iter().take(20).map(|&node| scene.ids[node as usize].as_str()).collect();
        format!("{name} runs on {}", words::list(&ids, "and"))
    });
    let selected = view.selection.item.filter(|&node| scene.has_insides() && node < scene.ids.len());
    let grid = Figure {
        id: "network",
        title: "The network".to_owned(),
        description: format!("A network of {nodes} and {links}, with tuples moving from the source to the sink."),
        body: Body::of(Grid { scene: scene.clone(), selected }),
    };
    let plan = Figure {
        id: "plan",
        title: "The replicated plan".to_owned(),
        description: hosts.collect::<Vec<_>>().join("; ") + ".",
        body: Body::of(Plan(scene.clone())),
    };
    let pace = (1.5 / scene.rate).clamp(scene.duration / 120.0, scene.duration / 10.0);
    Panels {
        system: [grid, plan].into_iter().chain(selected.map(|node| inside::figure(scene, node))).collect(),
        items: scene.has_insides().then(|| Items {
            figure: "network",
            label: "Look inside",
            names: scene.ids.iter().take(MOST_LISTED).map(|id| format!("Node {id}")).collect(),
            selected,
        }),
        charts: [
            sweep,
            fates(view.result()),
            frames(view.result()),
            loads(view.result()).filter(|_| scene.has_insides()),
        ]
        .into_iter()
        .flatten()
        .collect(),
        timeline: Some(Timeline { duration: scene.duration, pace }),
        ..Panels::default()
    }
}

fn fates(result: &PointResult) -> Option<Figure> {
    let sent = result.metric(SENT.name).mean.filter(|&sent| sent > 0.0)?;
    // Only a real radio or protocol has queues and retries.
    let is_real = result.metrics.contains_key(FrameKind::Data.measure().name);
    let causes = Cause::ALL
        .into_iter()
        .filter(|cause| is_real || !matches!(cause, Cause::QueueFull | Cause::Expired | Cause::RetryLimit));
    let bars = [DELIVERED].into_iter().chain(causes.map(Cause::measure)).chain([IN_FLIGHT]).map(|measure| Bar {
        label: measure.label.to_owned(),
        share: result.metric(measure.name).mean.unwrap_or(0.0) / sent,
        is_bad: measure != DELIVERED,
        hint: measure.help.to_owned(),
    });
    Some(bars::figure("fates", "What became of the simulated tuples", bars.collect()))
}

fn frames(result: &PointResult) -> Option<Figure> {
    let all = result.metric(FRAMES.name).mean.filter(|&frames| frames > 0.0)?;
    let bars = FrameKind::ALL.into_iter().map(FrameKind::measure).map(|measure| {
        let share = result.metric(measure.name).mean? / all;
        Some(Bar { label: measure.label.to_owned(), share, is_bad: false, hint: measure.help.to_owned() })
    });
    Some(bars::figure("frames", "What the frames carried", bars.collect::<Option<_>>()?))
}

fn loads(result: &PointResult) -> Option<Figure> {
    let loads = result.detail.get("load")?.as_array().filter(|loads| !loads.is_empty())?;
    let bars = loads.iter().take(BUSIEST_NODES).map(|load| {
        let id = load["node"].as_str().map_or_else(|| load["node"].to_string(), str::to_owned);
        let hint = format!("{} frames", words::grouped(load["frames"].as_u64()?));
        Some(Bar { label: format!("Node {id}"), share: load["load"].as_f64()?, is_bad: false, hint })
    });
    Some(bars::figure("loads", "The busiest nodes' time on the air, in run 1", bars.collect::<Option<_>>()?))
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
