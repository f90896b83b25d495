//! The replicated plan as a diagram (Figure 4), with the way that the latest tuple took.

use std::rc::Rc;

use super::{journeys, replica_letter, stage_color, states};
use crate::draw::figure::Picture;
use crate::draw::shapes::Rect;
use crate::draw::{Drawing, Frame, Moment, Shape, Stroke, Text, text};
use crate::mesh::scene::Scene;
use crate::mesh::window::Journey;

const ROW: f64 = 32.0;
const HEADING: f64 = 22.0;
/// Further replicas, or operators, are only counted.
const MOST_ROWS: usize = 6;
const NARROWEST_COLUMN: f64 = 44.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan(pub Rc<Scene>);

impl Plan {
    fn rows(&self) -> usize {
        self.0.stages.iter().map(|(_, nodes)| nodes.len()).max().unwrap_or(1).min(MOST_ROWS)
    }

    /// The replica of each stage that a tuple passed, as far as it came.
    fn replicas_used(&self, journey: &Journey) -> Vec<Option<usize>> {
        let used = self.0.stages.iter().enumerate().map(|(stage, (_, nodes))| {
            let last_before = journey.path.iter().rposition(|&(_, passed)| (passed as usize) < stage).unwrap_or(0);
            nodes.iter().position(|&node| node == journey.path[last_before].0)
        });
        used.take_while(Option::is_some).collect()
    }
}

impl Picture for Plan {
    fn height(&self, _: f64) -> f64 {
        HEADING + ROW * self.rows() as f64
    }

    fn draw(&self, frame: &Frame, moment: Option<&Moment>) -> Drawing {
        let (mut drawing, theme, scene) = (Drawing::default(), frame.theme, &self.0);
        let is_up = states(scene, moment);
        let columns = scene.stages.len().min(((frame.width / NARROWEST_COLUMN) as usize).max(2));
        let pitch = frame.width / columns as f64;
        let width = (pitch * 0.62).min(74.0);
        let shown = |stage: usize| scene.stages[stage].1.len().min(MOST_ROWS);
        let rect = |stage: usize, replica: usize| {
            let row = replica as f64 + (self.rows() - shown(stage)) as f64 / 2.0;
            Rect::around([pitch * (stage as f64 + 0.5), HEADING + ROW * (row + 0.5)], width, ROW - 9.0)
        };
        let arrow = |stage: usize, from: usize, to: usize| {
            let (from, to) = (rect(stage, from), rect(stage + 1, to));
            [[from.right(), from.centre()[1]], [to.x, to.centre()[1]]]
        };

        let pairs = (0..columns - 1).flat_map(|stage| {
            (0..shown(stage)).flat_map(move |from| (0..shown(stage + 1)).map(move |to| (stage, from, to)))
        });
        drawing.shapes.push(Shape::Segments(
            pairs.map(|(stage, from, to)| arrow(stage, from, to)).collect(),
            Stroke::new(theme.line, 0.8),
        ));
        let used = journeys(moment).next_back().map(|(journey, _)| self.replicas_used(journey)).unwrap_or_default();
        for (stage, pair) in used.windows(2).enumerate().take(columns - 1) {
            if let [Some(from @ ..MOST_ROWS), Some(to @ ..MOST_ROWS)] = *pair {
                drawing.arrow(arrow(stage, from, to), Stroke::new(theme.accent, 2.0));
            }
        }

        for (stage, (name, nodes)) in scene.stages.iter().enumerate().take(columns) {
            let heading = match (scene.stages.len() - columns, nodes.len()) {
                (more @ 1.., _) if stage == columns - 1 => format!("+{more}"),
                (_, count) if count > MOST_ROWS => format!("{name} ×{count}"),
                _ => name.clone(),
            };
            drawing.text(Text::new(
                [pitch * (stage as f64 + 0.5), 9.0],
                text::fit(&heading, 12.0, pitch - 4.0),
                12.0,
                theme.muted,
            ));
            for (replica, &node) in nodes.iter().enumerate().take(MOST_ROWS) {
                let (rect, color, is_up) =
                    (rect(stage, replica), stage_color(scene, stage, theme), is_up[node as usize]);
                let (letter, id) = (replica_letter(scene, stage, replica), &scene.ids[node as usize]);
                let color = color.faded(if is_up { 1.0 } else { 0.6 });
                drawing.rect(
                    rect,
                    5.0,
                    if is_up { theme.tint(color) } else { theme.ground },
                    Stroke::new(color, 1.2).dashed_if(!is_up),
                );
                drawing.target(rect, format!("{name} on node {id}"), None);
                let label = Some(format!("{letter} · {id}"))
                    .filter(|label| text::width(label, 11.5) <= width - 4.0)
                    .unwrap_or(letter);
                drawing.text(Text::new(rect.centre(), label, 11.5, if is_up { theme.ink } else { theme.muted }));
            }
        }
        drawing
    }
}
