//! The part of a zoomed figure that is in view.

use crate::draw::{Frame, Point};

const MOST_ZOOM: f64 = 32.0;

/// A zoomed figure is drawn anew in a larger frame, so lines and letters keep their size, and more labels fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub zoom: f64,
    /// Where the larger frame's top left corner is on the canvas.
    pub origin: Point,
}

impl Viewport {
    pub const WHOLE: Self = Self { zoom: 1.0, origin: [0.0; 2] };

    pub fn enlarged(self, frame: Frame) -> Frame {
        Frame { width: frame.width * self.zoom, height: frame.height * self.zoom, ..frame }
    }

    /// The point of the drawing that is at this point of the canvas.
    pub fn in_drawing(self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis] - self.origin[axis])
    }

    /// What is at `fixed` stays there.
    pub fn zoomed(self, factor: f64, fixed: Point, frame: Frame) -> Self {
        let zoom = (self.zoom * factor).clamp(1.0, MOST_ZOOM);
        Self { zoom, origin: [0, 1].map(|axis| fixed[axis] - self.in_drawing(fixed)[axis] * zoom / self.zoom) }
            .panned([0.0; 2], frame)
    }

    /// It stops at the drawing's edges.
    pub fn panned(self, by: Point, frame: Frame) -> Self {
        let size = [frame.width, frame.height];
        Self {
            origin: [0, 1].map(|axis| (self.origin[axis] + by[axis]).clamp(size[axis] * (1.0 - self.zoom), 0.0)),
            ..self
        }
    }
}
