//! Results and traces as shapes. Nothing here knows what paints them.

mod allocation;
mod chart;
mod figure;
mod legend;
mod mesh;
mod offload;
mod shapes;
mod sweep_chart;
mod text;
mod theme;

pub use figure::{Figure, Frame, Moment, Panels, Selection, View, panels};
pub use shapes::{Anchor, Drawing, Pick, Point, Rect, Shape, Stroke, Target, Text};
pub use theme::{Color, Theme};
