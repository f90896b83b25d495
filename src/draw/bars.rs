//! Shares as horizontal bars.

use super::figure::{Body, Picture};
use super::{Anchor, Drawing, Figure, Frame, Moment, Rect, Text, text};
use crate::report::numbers::percent;

const ROW: f64 = 24.0;
const SIZE: f64 = 12.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub label: String,
    /// The bar is full at 1.
    pub share: f64,
    pub is_bad: bool,
    pub hint: String,
}

#[derive(Clone, Debug, PartialEq)]
struct Bars(Vec<Bar>);

pub fn figure(id: &'static str, title: impl Into<String>, bars: Vec<Bar>) -> Figure {
    let described: Vec<String> = bars.iter().map(|bar| format!("{} {}", bar.label, percent(bar.share, 3))).collect();
    Figure { id, title: title.into(), description: described.join("; ") + ".", body: Body::of(Bars(bars)) }
}

impl Picture for Bars {
    fn height(&self, _: f64) -> f64 {
        ROW * self.0.len() as f64
    }

    fn draw(&self, frame: &Frame, _: Option<&Moment>) -> Drawing {
        let (mut drawing, theme) = (Drawing::default(), frame.theme);
        let value = |bar: &Bar| percent(bar.share, 3).replace("under ", "<").replace("over ", ">");
        let widest = |words: &dyn Fn(&Bar) -> String| {
            self.0.iter().map(|bar| text::width(&words(bar), SIZE)).fold(0.0, f64::max)
        };
        let labels = widest(&|bar| bar.label.clone()).min(frame.width * 0.55);
        let (left, track) = (labels + 10.0, frame.width - labels - 20.0 - widest(&value).max(44.0));
        for (row, bar) in self.0.iter().enumerate() {
            let y = ROW * (row as f64 + 0.5);
            drawing.text(
                Text::new([0.0, y], text::fit(&bar.label, SIZE, labels), SIZE, theme.ink).anchored(Anchor::Start),
            );
            drawing.rect(Rect::new(left, y - 6.0, track, 12.0), 2.0, theme.grid, None);
            drawing.rect(
                Rect::new(left, y - 6.0, track * bar.share.min(1.0), 12.0),
                2.0,
                if bar.is_bad { theme.danger } else { theme.accent },
                None,
            );
            drawing.text(Text::new([frame.width, y], value(bar), SIZE, theme.muted).anchored(Anchor::End));
            drawing.target(Rect::new(0.0, y - 6.0, frame.width, 12.0), bar.hint.clone(), None);
        }
        drawing
    }
}
