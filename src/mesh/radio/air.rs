//! The medium that 802.11 stations share: who senses a signal, who decodes it, and whose turn is next.

use super::agenda::{Agenda, Event};
use super::sense::Sense;
use crate::network::{Node, World};
use crate::sim::{Purpose, Seed, Stream, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Idle,
    /// With the time of the `Access` that counts.
    Contending(Time),
    /// The first frame of the queue has gone on the air, and its fate is not known yet.
    Sending,
}

/// A signal that is over.
pub struct Signal {
    pub from: Node,
    /// `None` for a broadcast.
    pub to: Option<Node>,
    pub start: Time,
    pub end: Time,
    /// Those who decode it keep quiet until then.
    pub reserved_until: Time,
}

#[derive(Clone, Debug)]
pub struct Air {
    pub senses: Vec<Sense>,
    pub phases: Vec<Phase>,
    pub agenda: Agenda,
    /// `None` if no link loses anything.
    losses: Option<Stream>,
}

impl Air {
    pub fn new(world: &World, seed: Seed) -> Self {
        Self {
            senses: vec![Sense::QUIET; world.nodes().len()],
            phases: vec![Phase::Idle; world.nodes().len()],
            agenda: Agenda::default(),
            losses: world.links.can_lose().then(|| seed.stream(Purpose("frame loss"), 0)),
        }
    }

    /// Lets a station wait for the end of its backoff.
    #[inline(always)]
    pub fn contend(&mut self, node: Node) {
        let due = self.senses[node as usize].due();
        self.phases[node as usize] = Phase::Contending(due);
        self.agenda.schedule(due, node, Event::Access);
    }

    #[inline]
    pub fn begin_signal(&mut self, now: Time, from: Node, until: Time, world: &World) {
        let senses = &mut self.senses[..];
        senses[from as usize].send(now, until);
        for &node in world.links.receivers(from) {
            if world.is_up(node) {
                senses[node as usize].hear(now, until, from);
            }
        }
    }

    /// Lets every neighbour decode a signal, or fail to. Those for which it was meant are passed to `reached`, with
    /// true if they decoded it and false if it collided.
    #[inline]
    pub fn end_signal(&mut self, signal: Signal, world: &World, mut reached: impl FnMut(Node, bool)) {
        let Signal { from, to, start, end, reserved_until } = signal;
        let is_whole = world.is_up(from);
        for (index, &node) in world.links.receivers(from).iter().enumerate() {
            if !world.is_up(node) {
                continue;
            }
            let sense = &mut self.senses[node as usize];
            let is_clear = sense.is_clear(end, from);
            let survives = |losses: &mut Stream| losses.chance(world.links.delivery(from, index, end));
            let is_decoded = is_clear && is_whole && self.losses.as_mut().is_none_or(survives);
            if !is_decoded {
                sense.garble(start, end);
            } else if sense.decode(reserved_until) && matches!(self.phases[node as usize], Phase::Contending(_)) {
                self.contend(node);
            }
            if is_decoded == is_clear && to.is_none_or(|to| to == node) {
                reached(node, is_decoded);
            }
        }
    }
}
