//! The field's routing tree, with each mote coloured by how long its battery lasts.

use std::rc::Rc;

use super::journeys;
use crate::allocation::replay::{MOST_NODES, Window};
use crate::allocation::running::log::Kind;
use crate::allocation::scene::{Outcome, Scene, SceneField};
use crate::base::words;
use crate::draw::figure::{Body, Picture};
use crate::draw::legend::{Swatch, legend};
use crate::draw::map::{Map, node_radius};
use crate::draw::{Color, Drawing, Figure, Frame, Moment, Point, Rect, Stroke, Text, Theme, Tool, text};
use crate::report::numbers::{percent, show};
use crate::sim::Unit;
use crate::study;

#[derive(Clone, Debug, PartialEq)]
struct Tree {
    scene: Rc<Scene>,
    /// In amperes, for each node, by the formulas.
    currents: Vec<f64>,
    /// Whether this is the allocation that is simulated, on a field that is small enough to replay.
    is_replayed: bool,
}

/// Where the nodes are drawn.
pub struct Layout {
    pub places: Vec<Point>,
    pub radius: f64,
}

/// The field at one instant.
struct State<'a> {
    hops: &'a [Option<(usize, f64)>],
    /// In seconds, for each node. The base has none, and nor has a mote that is down.
    lifetimes: Vec<Option<f64>>,
}

impl<'a> State<'a> {
    fn new(field: &SceneField, hops: &'a [Option<(usize, f64)>], currents: &[f64], down: &[bool]) -> Self {
        let lifetime = |node: usize| {
            (node != field.base && down.get(node) != Some(&true)).then(|| (field.charge / currents[node]).min(1e18))
        };
        Self { hops, lifetimes: (0..hops.len()).map(lifetime).collect() }
    }

    /// The first mote to die and the last, with their lifetimes.
    fn extremes(&self) -> [(usize, f64); 2] {
        let motes = || self.lifetimes.iter().enumerate().filter_map(|(mote, lifetime)| Some((mote, (*lifetime)?)));
        [1.0, -1.0]
            .map(|sign: f64| motes().reduce(|a, b| if sign * b.1 < sign * a.1 { b } else { a }).unwrap_or_default())
    }
}

pub fn figure(scene: &Rc<Scene>, outcome: &Outcome, title: String, is_simulated: bool) -> Option<Figure> {
    let (field, currents) =
        (scene.field.as_ref()?, outcome.drains.iter().map(|drain| drain.iter().sum()).collect::<Vec<f64>>());
    let extremes = State::new(field, &field.hops, &currents, &[]).extremes();
    let [first, last] =
        extremes.map(|(mote, lifetime)| format!("{} after {}", field.ids[mote], show(lifetime, Unit::SECONDS, 3)));
    let is_replayed = is_simulated && field.replay.is_some() && field.ids.len() <= MOST_NODES;
    Some(Figure {
        id: "field",
        title,
        description: format!(
            "A tree of {} under node {}. As deployed, the first to die is {first}, and the last is {last}.",
            words::counted(field.ids.len() - 1, "mote"),
            field.ids[field.base]
        ),
        body: Body::of(Tree { scene: scene.clone(), currents, is_replayed }),
    })
}

/// The fill of the shortest life and of the longest. Ink is legible on all between them.
fn ramp(theme: &Theme) -> (Color, Color) {
    (theme.ground.mixed(theme.danger, 0.62), theme.ground.mixed(theme.accent, 0.14))
}

fn link(delivery: f64, theme: &Theme) -> Stroke {
    Stroke::new(theme.line, 1.4).dashed_if(delivery < 0.8)
}

impl Tree {
    fn window<'a>(&self, moment: Option<&'a Moment>) -> Option<(&'a Window, &'a Moment)> {
        let study::Window::Allocation(window) = &*moment?.window else { return None };
        Some((window, moment.filter(|_| self.is_replayed)?))
    }
}

impl Picture for Tree {
    fn tools(&self) -> &'static [Tool] {
        match self.scene.field.as_ref().is_some_and(|field| field.is_placed) {
            is_placed if !self.is_replayed => Tool::for_network(is_placed),
            true => &[Tool::Look, Tool::Move, Tool::Add, Tool::Delete, Tool::Fail],
            false => &[Tool::Look, Tool::Delete, Tool::Fail],
        }
    }

    fn height(&self, width: f64) -> f64 {
        let map = self.scene.field.as_ref().map_or(0.0, |field| Map::around(&field.positions).height(width - 40.0));
        map.clamp(30.0, 340.0) + 82.0 + if self.is_replayed { if width < 480.0 { 36.0 } else { 18.0 } } else { 0.0 }
    }

    fn draw(&self, frame: &Frame, moment: Option<&Moment>) -> Drawing {
        let (mut drawing, theme, window) = (Drawing::default(), frame.theme, self.window(moment));
        let Some(field) = &self.scene.field else { return drawing };
        // Where nothing changes, the formulas tell more than the run so far.
        let beat = self.scene.course.as_ref().zip(window).and_then(|(course, (window, moment))| {
            let change = course.log.iter().rfind(|note| note.kind == Kind::Change && note.time <= moment.time);
            window.at(moment.time, change.map_or(0.0, |note| note.time))
        });
        let state = match beat {
            Some(beat) => State::new(field, &beat.hops, &beat.currents, &beat.down),
            None => State::new(field, &field.hops, &self.currents, &[]),
        };
        let ((short, long), [least, most]) =
            (ramp(theme), state.extremes().map(|extreme| show(extreme.1, Unit::SECONDS, 3)));
        let scale = if least == most { least } else { format!("{least} to {most}") };
        let mut key = vec![
            (Swatch::Ramp(short, long), scale.as_str()),
            (Swatch::Dot(short, Some(Stroke::new(theme.ink, 2.0))), "first to die"),
            (Swatch::Box(theme.ink, Stroke::new(theme.ink, 1.0)), "base"),
        ];
        let has_weak_link = self.scene.course.is_some() || state.hops.iter().flatten().any(|hop| hop.1 < 0.8);
        key.extend(has_weak_link.then_some((Swatch::Line(link(0.0, theme)), "delivery under 80%")));
        key.extend(
            self.scene
                .course
                .as_ref()
                .map(|_| (Swatch::Dot(theme.ground, Some(Stroke::new(theme.line, 1.0).dashed())), "down")),
        );
        key.extend(journeys::key(theme).into_iter().filter(|_| self.is_replayed));
        let bottom = legend(&mut drawing, frame, &key);
        // A legend that changes in a replay must not move the map.
        let bottom = if self.is_replayed {
            bottom.min(frame.height - if frame.width < 480.0 { 78.0 } else { 60.0 })
        } else {
            bottom
        };
        let (area, map) = (Rect::new(0.0, 0.0, frame.width, bottom).grown(-20.0), Map::around(&field.positions));
        let places: Vec<Point> = field.positions.iter().map(|&position| map.place(position, area)).collect();
        let layout = Layout { radius: node_radius(&places).clamp(1.5, 13.0), places };
        drawing.nodes(&field.ids, &layout.places, layout.radius, field.is_placed.then_some((map, area)));
        draw_nodes(&mut drawing, field, &state, &layout, theme);
        if let Some((window, moment)) = window {
            journeys::draw(&mut drawing, &self.scene, &layout, window, moment, theme);
        }
        drawing
    }
}

fn draw_nodes(
    drawing: &mut Drawing,
    field: &SceneField,
    state: &State,
    Layout { places, radius }: &Layout,
    theme: &Theme,
) {
    let ((short, long), [(first, least), (_, most)], radius) = (ramp(theme), state.extremes(), *radius);
    for (node, hop) in state.hops.iter().enumerate() {
        hop.iter().for_each(|&(parent, delivery)| drawing.line([places[node], places[parent]], link(delivery, theme)));
    }
    let mut labelled: Vec<Point> = Vec::new();
    for (node, &place) in places.iter().enumerate() {
        let (id, rect) = (&field.ids[node], Rect::around(place, 2.0 * radius, 2.0 * radius));
        if node == field.base {
            drawing.rect(rect, 2.0, theme.ink, None);
            drawing.target(rect, format!("{id}: the base station"), None);
            continue;
        }
        if let Some(lifetime) = state.lifetimes[node] {
            let share = if most > least { (lifetime - least) / (most - least) } else { 0.0 };
            let stroke = if node == first { Stroke::new(theme.ink, 2.0) } else { Stroke::new(theme.line, 1.0) };
            drawing.circle(
                place,
                radius,
                short.mixed(long, share),
                Stroke { width: stroke.width.min(radius / 2.0), ..stroke },
            );
            let way = state.hops[node].map_or("cannot reach the base".to_owned(), |(parent, delivery)| {
                format!("{} of its transmissions reach {}", percent(delivery, 3), field.ids[parent])
            });
            drawing.target(rect, format!("{id} lasts {}; {way}", show(lifetime, Unit::SECONDS, 3)), None);
        } else {
            drawing.circle(place, radius, theme.ground, Stroke::new(theme.line, 1.0).dashed());
            drawing.target(rect, format!("{id} is down"), None);
        }
        let is_clear = || labelled.iter().all(|&other| !rect.grown(radius).contains(other));
        if radius >= 8.0 && text::width(id, 10.0) <= 2.0 * radius && is_clear() {
            drawing.text(Text::new(
                place,
                id,
                10.0,
                if state.lifetimes[node].is_some() { theme.ink } else { theme.muted },
            ));
            labelled.push(place);
        }
    }
}
