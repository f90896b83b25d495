//! A rating taken apart: each score on its QoS function (Figure 9).

use crate::allocation::rating::{Goal, Rating, Verdict};
use crate::allocation::scene::Scene;
use crate::base::words;
use crate::draw::figure::{Body, Picture};
use crate::draw::shapes::Rect;
use crate::draw::{Anchor, Drawing, Figure, Frame, Moment, Stroke, Text, Theme, text};
use crate::report::numbers::show;

const ROW: f64 = 72.0;
const MOST_ROWS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    goals: Vec<Goal>,
    rating: Rating,
}

pub fn figure(scene: &Scene, rating: Rating) -> Figure {
    let parts = scene.goals.iter().zip(&rating.verdicts).take(MOST_ROWS);
    let parts = parts.map(|(goal, verdict)| {
        format!("{} is {}, for a QoS of {:.2}", goal.of, show(verdict.value, goal.unit, 3), verdict.qos)
    });
    let title = if rating.feasible {
        format!("Its rating, {}, score by score", words::rounded(rating.value, 3))
    } else {
        "Why it is infeasible".to_owned()
    };
    let description = parts.collect::<Vec<_>>().join("; ") + ".";
    Figure { id: "scores", title, description, body: Body::of(Scores { goals: scene.goals.clone(), rating }) }
}

impl Picture for Scores {
    fn height(&self, _: f64) -> f64 {
        ROW * self.goals.len().min(MOST_ROWS) as f64
    }

    fn draw(&self, frame: &Frame, _: Option<&Moment>) -> Drawing {
        let (mut drawing, theme) = (Drawing::default(), frame.theme);
        let words_width = (frame.width * 0.5).clamp(175.0, 240.0);
        for (row, (goal, verdict)) in self.goals.iter().zip(&self.rating.verdicts).take(MOST_ROWS).enumerate() {
            let top = ROW * row as f64;
            let count = self.goals.len();
            let sum = format!(
                "{:.2} × {:.2} / {count} = {:.3}",
                goal.weight,
                verdict.qos,
                goal.weight * verdict.qos / count as f64
            );
            let lines = [
                (format!("{}: {}", goal.of, show(verdict.value, goal.unit, 3)), theme.ink),
                (if self.rating.feasible { sum } else { format!("QoS {:.2}", verdict.qos) }, theme.muted),
                match verdict {
                    Verdict { breaks_hard: true, .. } => ("breaks the hard constraint".to_owned(), theme.danger),
                    Verdict { breaks_soft: true, .. } => ("short of the soft constraint".to_owned(), theme.danger),
                    _ => (
                        if row == 0 && self.rating.feasible { "weight × QoS / scores" } else { "" }.to_owned(),
                        theme.muted,
                    ),
                },
            ];
            for (line, (words, color)) in lines.into_iter().enumerate() {
                let size = [12.5, 12.0, 11.0][line];
                let text = Text::new(
                    [0.0, top + 14.0 + 17.0 * line as f64],
                    text::fit(&words, size, words_width - 10.0),
                    size,
                    color,
                );
                drawing.text(Text { is_bold: line == 0, ..text.anchored(Anchor::Start) });
            }
            draw_function(
                &mut drawing,
                Rect::new(words_width + 14.0, top + 9.0, frame.width - words_width - 20.0, ROW - 34.0),
                goal,
                verdict,
                theme,
            );
        }
        drawing
    }
}

/// The worst bound is on the left, whichever way the metric runs.
fn draw_function(drawing: &mut Drawing, area: Rect, goal: &Goal, verdict: &Verdict, theme: &Theme) {
    let x = |value: f64| {
        area.x + area.width * (0.2 + 0.6 * (value - goal.worst) / (goal.best - goal.worst)).clamp(0.0, 1.0)
    };
    let (top, bottom) = (area.y, area.bottom());
    drawing.hatch(Rect::new(area.x, top, x(goal.worst) - area.x, area.height), theme.danger.faded(0.3));
    drawing.line([[area.x, bottom], [area.right(), bottom]], Stroke::new(theme.line, 1.0));
    [("1", top), ("0", bottom)]
        .into_iter()
        .for_each(|(label, y)| drawing.text(Text::new([area.x - 8.0, y], label, 10.5, theme.muted)));
    if let Some(soft) = goal.soft {
        drawing.line([[x(soft), top], [x(soft), bottom]], Stroke::new(theme.line, 1.0).dashed());
    }
    for (label, bound) in
        [("worst", goal.worst), ("best", goal.best)].into_iter().chain(goal.soft.map(|soft| ("soft", soft)))
    {
        let is_clear = [goal.worst, goal.best].iter().all(|&end| (x(end) - x(bound)).abs() > 34.0);
        let shown = if label == "soft" { label.to_owned() } else { show(bound, goal.unit, 3) };
        if label != "soft" || is_clear {
            drawing.text(Text::new(
                [x(bound), bottom + 11.0],
                text::fit(&shown, 11.0, area.width * 0.5),
                11.0,
                theme.muted,
            ));
        }
        drawing.target(
            Rect::new(x(bound), top, 0.0, area.height),
            format!("{label}: {}", show(bound, goal.unit, 4)),
            None,
        );
    }
    drawing.line(
        [[area.x, bottom], [x(goal.worst), bottom], [x(goal.best), top], [area.right(), top]],
        Stroke::new(theme.muted, 1.6),
    );
    let color = if verdict.breaks_hard { theme.danger } else { theme.accent };
    drawing.circle([x(verdict.value), bottom - verdict.qos * area.height], 5.0, color, Stroke::new(theme.ground, 1.5));
}
