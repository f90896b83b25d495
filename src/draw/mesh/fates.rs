//! What became of the tuples, as bars.

use crate::draw::figure::{Body, Picture};
use crate::draw::shapes::Rect;
use crate::draw::{Anchor, Drawing, Figure, Frame, Moment, Text};
use crate::mesh::metrics::{Cause, DELIVERED, IN_FLIGHT, SENT};
use crate::report::numbers::percent;
use crate::sim::Measure;
use crate::study::PointResult;

const ROW: f64 = 24.0;
const LABELS: f64 = 140.0;

/// Each fate, and its share of the tuples sent. The first is delivery.
#[derive(Clone, Debug, PartialEq)]
pub struct Fates(Vec<(Measure, f64)>);

pub fn figure(result: &PointResult) -> Option<Figure> {
    let sent = result.metric(SENT.name).mean.filter(|&sent| sent > 0.0)?;
    let measures = [DELIVERED].into_iter().chain(Cause::ALL.map(Cause::measure)).chain([IN_FLIGHT]);
    let shares: Vec<(Measure, f64)> =
        measures.map(|measure| (measure, result.metric(measure.name).mean.unwrap_or(0.0) / sent)).collect();
    let described: Vec<String> =
        shares.iter().map(|(measure, share)| format!("{} {}", measure.label, percent(*share, 3))).collect();
    let title = "What became of the simulated tuples".to_owned();
    Some(Figure { id: "fates", title, description: described.join("; ") + ".", body: Body::Fates(Fates(shares)) })
}

impl Picture for Fates {
    fn height(&self, _: f64) -> f64 {
        ROW * self.0.len() as f64
    }

    fn draw(&self, frame: &Frame, _: Option<&Moment>) -> Drawing {
        let (mut drawing, theme) = (Drawing::default(), frame.theme);
        for (row, (measure, share)) in self.0.iter().enumerate() {
            let (y, track) = (ROW * (row as f64 + 0.5), frame.width - LABELS - 62.0);
            drawing.text(Text::new([0.0, y], measure.label, 12.0, theme.ink).anchored(Anchor::Start));
            drawing.rect(Rect::new(LABELS, y - 6.0, track, 12.0), 2.0, theme.grid, None);
            drawing.rect(
                Rect::new(LABELS, y - 6.0, track * share, 12.0),
                2.0,
                if row == 0 { theme.accent } else { theme.danger },
                None,
            );
            drawing.text(
                Text::new(
                    [frame.width, y],
                    percent(*share, 3).replace("under ", "<").replace("over ", ">"),
                    12.0,
                    theme.muted,
                )
                .anchored(Anchor::End),
            );
            drawing.target(Rect::new(0.0, y - 6.0, frame.width, 12.0), measure.help.to_owned(), None);
        }
        drawing
    }
}
