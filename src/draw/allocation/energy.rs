//! What the hardest-worked motes spend their batteries on.

use crate::allocation::field::mote::{ACTIVITIES, Drain};
use crate::allocation::scene::{Outcome, SceneField};
use crate::base::quantity::Dimension;
use crate::draw::figure::{Body, Picture};
use crate::draw::legend::{Swatch, legend};
use crate::draw::{Anchor, Color, Drawing, Figure, Frame, Moment, Rect, Stroke, Text, Theme, text};
use crate::report::numbers::percent;

const ROW: f64 = 22.0;
const SIZE: f64 = 12.0;
const MOTES: usize = 6;

/// Each bar's label and drain, the longest first.
#[derive(Clone, Debug, PartialEq)]
struct Energy(Vec<(String, Drain)>);

fn total(drain: &Drain) -> f64 {
    drain.iter().sum()
}

pub fn figure(field: &SceneField, outcome: &Outcome) -> Figure {
    let drains = &outcome.drains;
    let mut left: Vec<usize> = (0..drains.len()).filter(|&node| node != field.base).collect();
    let mean =
        std::array::from_fn(|activity| drains.iter().map(|drain| drain[activity]).sum::<f64>() / left.len() as f64);
    let mut bars = Vec::new();
    while bars.len() < MOTES
        && let Some(most) =
            left.iter().copied().reduce(|a, b| if total(&drains[b]) > total(&drains[a]) { b } else { a })
    {
        left.retain(|&mote| mote != most);
        bars.push((format!("mote {}", field.ids[most]), drains[most]));
    }
    bars.push(("mean".to_owned(), mean));
    let parts =
        ACTIVITIES.iter().zip(bars[0].1).map(|(name, part)| format!("{name} {}", Dimension::Current.format(part, 3)));
    let description = format!("The most is drawn by {}: {}.", bars[0].0, parts.collect::<Vec<_>>().join(", "));
    Figure {
        id: "energy",
        title: "Mean current, by mote and activity".into(),
        description,
        body: Body::of(Energy(bars)),
    }
}

fn color(activity: usize, theme: &Theme) -> Color {
    [theme.line, theme.series(4), theme.series(2), theme.series(0), theme.series(3)][activity]
}

impl Picture for Energy {
    fn height(&self, width: f64) -> f64 {
        ROW * self.0.len() as f64 + if width < 520.0 { 44.0 } else { 26.0 }
    }

    fn draw(&self, frame: &Frame, _: Option<&Moment>) -> Drawing {
        let (mut drawing, theme) = (Drawing::default(), frame.theme);
        let swatch = |(activity, name)| (Swatch::Box(color(activity, theme), Stroke::new(theme.ground, 1.0)), name);
        legend(&mut drawing, frame, &ACTIVITIES.into_iter().enumerate().map(swatch).collect::<Vec<_>>());
        let labels = self.0.iter().map(|bar| text::width(&bar.0, SIZE)).fold(0.0, f64::max).min(frame.width * 0.3);
        let scale = (frame.width - labels - 76.0) / total(&self.0[0].1).max(1e-30);
        for (row, (label, drain)) in self.0.iter().enumerate() {
            let (mut x, y) = (labels + 10.0, ROW * (row as f64 + 0.5));
            drawing.text(Text::new([0.0, y], text::fit(label, SIZE, labels), SIZE, theme.ink).anchored(Anchor::Start));
            for (activity, &part) in drain.iter().enumerate().filter(|(_, part)| **part > 0.0) {
                let rect = Rect::new(x, y - 7.0, part * scale, 14.0);
                drawing.rect(rect, 0.0, color(activity, theme), Stroke::new(theme.ground, 1.0));
                let (amount, share) = (Dimension::Current.format(part, 3), percent(part / total(drain), 2));
                drawing.target(rect, format!("{label}, {}: {amount}, or {share}", ACTIVITIES[activity]), None);
                x += rect.width;
            }
            let sum = Dimension::Current.format(total(drain), 3);
            drawing.text(Text::new([x + 6.0, y], sum, SIZE, theme.muted).anchored(Anchor::Start));
        }
        drawing
    }
}
