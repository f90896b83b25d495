//! Routing messages and collisions, on the network.

use super::window;
use crate::draw::legend::Swatch;
use crate::draw::shapes::{distance, towards};
use crate::draw::{Color, Drawing, Moment, Point, Stroke, Theme};
use crate::mesh::metrics::FrameKind;
use crate::mesh::scene::Scene;
use crate::mesh::window::Flash;

/// A flood is over in milliseconds. So that it can be seen to spread, each hop is shown this much later on the wall.
const HOP_DELAY: f64 = 0.1;
const LONGEST_DELAY: f64 = 1.0;
/// The seconds on the wall that a flash lasts.
const GLOW: f64 = 0.7;
const COLLISION_MARKER: usize = 3;

pub fn color(kind: FrameKind, theme: &Theme) -> Color {
    match kind {
        FrameKind::Data => theme.accent,
        FrameKind::Request => theme.series(5),
        FrameKind::Reply => theme.series(2),
        FrameKind::Error => theme.danger,
        FrameKind::Advert => theme.series(1),
        FrameKind::Ack | FrameKind::Hello => theme.line,
    }
}

fn stroke(kind: FrameKind, opacity: f64, theme: &Theme) -> Stroke {
    let width = if kind == FrameKind::Request { 1.3 } else { 2.0 };
    Stroke::new(color(kind, theme).faded(opacity), width).dashed_if(kind == FrameKind::Error)
}

fn collision_color(theme: &Theme) -> Color {
    theme.series(4)
}

pub fn key(scene: &Scene, theme: &Theme) -> Vec<(Swatch, &'static str)> {
    let messages = [
        (Swatch::Dot(theme.ground, Some(stroke(FrameKind::Request, 1.0, theme))), "route request"),
        (Swatch::Arrow(stroke(FrameKind::Reply, 1.0, theme)), "reply"),
        (Swatch::Arrow(stroke(FrameKind::Error, 1.0, theme)), "error"),
    ];
    let collision =
        scene.has_collisions.then(|| (Swatch::Marker(COLLISION_MARKER, collision_color(theme)), "collision"));
    messages.into_iter().filter(|_| scene.has_aodv).chain(collision).collect()
}

/// The flashes that are in view, each with the share of its time that has passed.
fn flashes(moment: Option<&Moment>) -> impl Iterator<Item = (&Flash, f64)> {
    let aged = window(moment).into_iter().flat_map(|(window, moment)| {
        window.flashes.iter().map(|flash| {
            // A reply is held back until its request has been seen to go some way.
            let hops = flash.hops + if flash.kind == Some(FrameKind::Reply) { 4 } else { 0 };
            let delay = (f64::from(hops) * HOP_DELAY).min(LONGEST_DELAY);
            (flash, ((moment.time - flash.time) / moment.pace - delay) / GLOW)
        })
    });
    aged.filter(|(_, age)| (0.0..1.0).contains(age))
}

/// A broadcast is a ring that spreads from its sender, and a unicast is an arrow.
pub fn draw_messages(drawing: &mut Drawing, places: &[Point], radius: f64, moment: Option<&Moment>, theme: &Theme) {
    for (flash, age) in flashes(moment) {
        let Some(kind) = flash.kind else { continue };
        let (from, stroke) = (places[flash.node as usize], stroke(kind, 1.3 - 1.3 * age, theme));
        match flash.to.map(|to| places[to as usize]) {
            Some(to) => {
                let margin = radius.min(distance(from, to) / 4.0);
                drawing.arrow([towards(from, to, margin), towards(to, from, margin)], stroke);
            }
            None => drawing.circle(from, radius.max(3.0) * (0.7 + 1.1 * age), None, stroke),
        }
    }
}

pub fn draw_collisions(drawing: &mut Drawing, places: &[Point], radius: f64, moment: Option<&Moment>, theme: &Theme) {
    for (flash, age) in flashes(moment).filter(|(flash, _)| flash.kind.is_none()) {
        let ([x, y], offset) = (places[flash.node as usize], radius * 0.7 + 3.0);
        drawing.marker(COLLISION_MARKER, [x - offset, y - offset], 3.6, collision_color(theme).faded(1.0 - age));
    }
}
