//! The ideal radio: a hop takes the packet's size over the rate, and nothing contends.

use super::{Above, Frame, Transmission};
use crate::mesh::metrics::Cause;
use crate::network::{Node, World};
use crate::sim::{EventQueue, Time};

#[derive(Clone, Debug)]
struct Flight<P> {
    from: Node,
    /// Whether a unicast frame's link existed when it set out.
    is_linked: bool,
    frame: Frame<P>,
}

#[derive(Clone, Debug)]
pub struct Ideal<P> {
    rate: f64,
    landings: EventQueue<Flight<P>>,
}

impl<P> Ideal<P> {
    pub fn new(rate: f64) -> Self {
        Self { rate, landings: EventQueue::default() }
    }

    #[inline]
    pub fn air_time(&self, bits: f64) -> Time {
        Time::from_seconds(bits / self.rate)
    }

    #[inline]
    pub fn send(&mut self, now: Time, from: Node, frame: Frame<P>, world: &World, above: &mut impl Above<P>) {
        let air_time = self.air_time(frame.bits);
        above.transmitted(Transmission {
            from,
            to: frame.to,
            packet: Some(&frame.packet),
            bits: frame.bits,
            air_time,
            is_retry: false,
        });
        let is_linked = frame.to.is_some_and(|to| world.links.can_send(from, to));
        self.landings.schedule(now + air_time, Flight { from, is_linked, frame });
    }

    pub fn next_time(&self) -> Time {
        self.landings.next_time()
    }

    #[inline]
    pub fn step(&mut self, world: &World, above: &mut impl Above<P>) {
        let Some((_, Flight { from, is_linked, frame })) = self.landings.pop_until(Time::NEVER) else { return };
        match frame.to {
            Some(to) if is_linked && world.is_up(to) => {
                above.received(to, from, &frame.packet);
                above.acknowledged(from, to);
            }
            Some(to) => {
                above.lost(from, &frame.packet, if world.is_up(to) { Cause::NoRoute } else { Cause::NodeDown });
                above.unanswered(from, to, &frame.packet);
            }
            None => {
                for &node in world.links.receivers(from).iter().filter(|&&node| world.is_up(node)) {
                    above.received(node, from, &frame.packet);
                }
            }
        }
    }

    pub fn visit(&self, visit: &mut dyn FnMut(Node, &Frame<P>)) {
        self.landings.pending().for_each(|flight| visit(flight.from, &flight.frame));
    }
}
