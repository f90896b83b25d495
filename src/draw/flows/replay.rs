//! What moves in a network: tuples on the links, and queues at the nodes.

use super::network::Layout;
use crate::draw::shapes::between;
use crate::draw::{Drawing, Moment, Stroke, Theme};
use crate::routing::flows::scene::Window;
use crate::routing::graph::Link;
use crate::study;

pub fn window(moment: &Moment) -> Option<&Window> {
    if let study::Window::Flows(window) = &*moment.window { Some(window) } else { None }
}

/// A disc around each node, whose area grows with the tuples that wait there until it meets its neighbours.
pub fn draw_queues(drawing: &mut Drawing, layout: &Layout, window: &Window, time: f64, theme: &Theme) {
    let Some((_, waiting)) = window.frames.iter().take_while(|frame| frame.0 <= time).last() else { return };
    for (&at, &count) in layout.places.iter().zip(waiting).filter(|(_, count)| **count > 0) {
        let radius = layout.radius * (0.4 + 0.06 * count as f64).sqrt().min(1.5);
        drawing.circle(at, radius, theme.ink.faded(0.16), None);
    }
}

/// Tuples have their flow's colour, and duplicates are hollow.
pub fn draw_tuples(drawing: &mut Drawing, layout: &Layout, links: &[Link], window: &Window, time: f64, theme: &Theme) {
    for trip in window.trips.iter().filter(|trip| (trip.from..trip.to).contains(&time)) {
        let Some(&link) = links.get(trip.link) else { continue };
        let ([from, to], color) = (layout.lane(link), theme.series(trip.flow as usize));
        let at = between(from, to, (time - trip.from) / (trip.to - trip.from));
        let (fill, edge) = if trip.is_duplicate { (theme.ground, color) } else { (color, theme.ground) };
        drawing.circle(at, (layout.radius * 0.27).max(2.0), fill, Stroke::new(edge, 1.3));
    }
}
