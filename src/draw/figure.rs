//! Figures, and which of them each study shows.

use std::rc::Rc;

use super::chart::Chart;
use super::{Drawing, Theme, allocation, mesh, offload, sweep_chart};
use crate::scenario::Outline;
use crate::study::{PointResult, Results, Scene, Window};

/// The room that a figure is drawn in, and its colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub width: f64,
    pub height: f64,
    pub theme: &'static Theme,
}

/// An instant of a replay.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub window: Rc<Window>,
    /// In simulated seconds.
    pub time: f64,
    /// Simulated seconds for each second on the wall.
    pub pace: f64,
}

/// What the reader has chosen to look at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Selection {
    pub point: usize,
    pub replication: u32,
    /// Of the lattice.
    pub vertex: Option<usize>,
    /// Of the search; `None` is its end.
    pub step: Option<usize>,
}

impl Selection {
    /// The vertex that was picked, or else the one at the search's step.
    pub fn shown_vertex(&self, scene: &crate::allocation::scene::Scene) -> usize {
        let stepped = self.step.and_then(|step| scene.steps.get(step)).map(|step| step.vertex);
        self.vertex.filter(|&vertex| vertex < scene.vertices.len()).or(stepped).unwrap_or(scene.last)
    }
}

/// All that figures are made from.
pub struct View<'a> {
    pub outline: &'a Outline,
    pub results: &'a Results,
    /// That of the selected point, once it has come.
    pub scene: Option<&'a Scene>,
    pub selection: Selection,
}

impl View<'_> {
    pub(super) fn result(&self) -> &PointResult {
        &self.results.points[self.selection.point]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Tells it from the study's other figures.
    pub id: &'static str,
    pub title: String,
    /// What it shows, for a reader who cannot see it.
    pub description: String,
    pub(super) body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Body {
    Chart(Chart),
    Diagram(allocation::Diagram),
    Lattice(allocation::Lattice),
    Scores(allocation::Scores),
    Queues(offload::Queues),
    Grid(mesh::Grid),
    Plan(mesh::Plan),
    Fates(mesh::Fates),
}

/// Something that can be drawn at any width.
pub(super) trait Picture {
    fn height(&self, width: f64) -> f64;

    fn draw(&self, frame: &Frame, moment: Option<&Moment>) -> Drawing;
}

impl Figure {
    fn picture(&self) -> &dyn Picture {
        match &self.body {
            Body::Chart(picture) => picture,
            Body::Diagram(picture) => picture,
            Body::Lattice(picture) => picture,
            Body::Scores(picture) => picture,
            Body::Queues(picture) => picture,
            Body::Grid(picture) => picture,
            Body::Plan(picture) => picture,
            Body::Fates(picture) => picture,
        }
    }

    pub fn height(&self, width: f64) -> f64 {
        self.picture().height(width).round()
    }

    pub fn draw(&self, frame: &Frame, moment: Option<&Moment>) -> Drawing {
        self.picture().draw(frame, moment)
    }
}

/// A study's figures, by where they go.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Panels {
    /// The system. These move with the replay, if there is one.
    pub system: Vec<Figure>,
    /// Under the system.
    pub details: Vec<Figure>,
    /// Beside the system.
    pub charts: Vec<Figure>,
}

pub fn panels(view: &View) -> Panels {
    let sweep = sweep_chart::figure(view);
    match view.scene {
        Some(Scene::Allocation(scene)) => allocation::panels(scene, view, sweep),
        Some(Scene::Offload(scene)) => offload::panels(scene, view, sweep),
        Some(Scene::Mesh(scene)) => mesh::panels(scene, view, sweep),
        None => Panels { charts: sweep.into_iter().collect(), ..Panels::default() },
    }
}
