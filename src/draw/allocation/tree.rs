//! The field's routing tree, with each mote coloured by how long its battery lasts.

use crate::allocation::scene::{Outcome, SceneField};
use crate::base::words;
use crate::draw::figure::{Body, Picture};
use crate::draw::legend::{Swatch, legend};
use crate::draw::map::{Map, node_radius};
use crate::draw::{Color, Drawing, Figure, Frame, Moment, Point, Rect, Stroke, Text, Theme, Tool, text};
use crate::report::numbers::{percent, show};
use crate::sim::Unit;

#[derive(Clone, Debug, PartialEq)]
struct Tree {
    field: SceneField,
    /// In seconds, for each node.
    lifetimes: Vec<f64>,
    /// The first mote to die, and the last.
    extremes: [usize; 2],
}

fn lifetimes(field: &SceneField, outcome: &Outcome) -> Vec<f64> {
    outcome.drains.iter().map(|drain| (field.charge / drain.iter().sum::<f64>()).min(1e18)).collect()
}

pub fn figure(field: &SceneField, outcome: &Outcome, under: &str) -> Figure {
    let lifetimes = lifetimes(field, outcome);
    let motes = || (0..lifetimes.len()).filter(|&node| node != field.base);
    let extreme = |sign: f64| motes().reduce(|a, b| if sign * lifetimes[b] < sign * lifetimes[a] { b } else { a });
    let extremes = [1.0, -1.0].map(|sign| extreme(sign).unwrap_or(field.base));
    let [first, last] =
        extremes.map(|mote| format!("{} after {}", field.ids[mote], show(lifetimes[mote], Unit::SECONDS, 3)));
    Figure {
        id: "field",
        title: format!("Battery life under {under}"),
        description: format!(
            "A tree of {} under node {}. The first to die is {first}, and the last is {last}.",
            words::counted(motes().count(), "mote"),
            field.ids[field.base]
        ),
        body: Body::of(Tree { field: field.clone(), lifetimes, extremes }),
    }
}

/// The fill of the shortest life and of the longest. Ink is legible on all between them.
fn ramp(theme: &Theme) -> (Color, Color) {
    (theme.ground.mixed(theme.danger, 0.62), theme.ground.mixed(theme.accent, 0.14))
}

impl Picture for Tree {
    fn tools(&self) -> &'static [Tool] {
        Tool::for_network(self.field.is_placed)
    }

    fn height(&self, width: f64) -> f64 {
        Map::around(&self.field.positions).height(width - 40.0).clamp(30.0, 340.0) + 82.0
    }

    fn draw(&self, frame: &Frame, _: Option<&Moment>) -> Drawing {
        let (mut drawing, theme, field) = (Drawing::default(), frame.theme, &self.field);
        let ((short, long), [least, most]) = (ramp(theme), self.extremes.map(|mote| self.lifetimes[mote]));
        let scale = format!("{} to {}", show(least, Unit::SECONDS, 3), show(most, Unit::SECONDS, 3));
        let link = |delivery: f64| Stroke::new(theme.line, 1.4).dashed_if(delivery < 0.8);
        let mut key = vec![
            (Swatch::Ramp(short, long), scale.as_str()),
            (Swatch::Dot(short, Some(Stroke::new(theme.ink, 2.0))), "first to die"),
            (Swatch::Box(theme.ink, Stroke::new(theme.ink, 1.0)), "base"),
        ];
        let has_weak_link = field.hops.iter().flatten().any(|hop| hop.1 < 0.8);
        key.extend(has_weak_link.then_some((Swatch::Line(link(0.0)), "delivery under 80%")));
        let area = Rect::new(0.0, 0.0, frame.width, legend(&mut drawing, frame, &key)).grown(-18.0);
        let map = Map::around(&field.positions);
        let places: Vec<Point> = field.positions.iter().map(|&position| map.place(position, area)).collect();
        let radius = node_radius(&places).clamp(1.5, 13.0);
        drawing.nodes(&field.ids, &places, radius, field.is_placed.then_some((map, area)));
        for (node, hop) in field.hops.iter().enumerate() {
            hop.iter().for_each(|&(parent, delivery)| drawing.line([places[node], places[parent]], link(delivery)));
        }
        let mut labelled: Vec<Point> = Vec::new();
        for (node, &place) in places.iter().enumerate() {
            let (id, rect) = (&field.ids[node], Rect::around(place, 2.0 * radius, 2.0 * radius));
            if node == field.base {
                drawing.rect(rect, 2.0, theme.ink, None);
                drawing.target(rect, format!("{id}: the base station"), None);
                continue;
            }
            let share = if most > least { (self.lifetimes[node] - least) / (most - least) } else { 0.0 };
            let stroke =
                if node == self.extremes[0] { Stroke::new(theme.ink, 2.0) } else { Stroke::new(theme.line, 1.0) };
            drawing.circle(
                place,
                radius,
                short.mixed(long, share),
                Stroke { width: stroke.width.min(radius / 2.0), ..stroke },
            );
            let way = field.hops[node].map_or("cannot reach the base".to_owned(), |(parent, delivery)| {
                format!("{} of its transmissions reach {}", percent(delivery, 3), field.ids[parent])
            });
            drawing.target(rect, format!("{id} lasts {}; {way}", show(self.lifetimes[node], Unit::SECONDS, 3)), None);
            let is_clear = || labelled.iter().all(|&other| !rect.grown(radius).contains(other));
            if radius >= 8.0 && text::width(id, 10.0) <= 2.0 * radius && is_clear() {
                drawing.text(Text::new(place, id, 10.0, theme.ink));
                labelled.push(place);
            }
        }
        drawing
    }
}
