//! The medium that 802.11 stations share: who senses a signal, who decodes it, and whose turn is next.

use super::agenda::{Agenda, Event};
use super::sense::{Phase, Sense};
use crate::network::{Node, World};
use crate::sim::{Purpose, Seed, Stream, Time};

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
    pub agenda: Agenda,
    /// `None` if no link loses anything.
    losses: Option<Stream>,
}

impl Air {
    pub fn new(world: &World, seed: Seed) -> Self {
        Self {
            senses: world.states().iter().map(|&is_up| Sense::quiet(is_up)).collect(),
            agenda: Agenda::default(),
            losses: world.links.can_lose().then(|| seed.stream(Purpose("frame loss"), 0)),
        }
    }

    /// Lets a station wait for the end of its backoff.
    #[inline(always)]
    pub fn contend(&mut self, node: Node) {
        let due = self.senses[node as usize].contend();
        self.agenda.schedule(due, node, Event::Access);
    }

    #[inline]
    pub fn begin_signal(&mut self, now: Time, from: Node, until: Time, world: &World) {
        let senses = &mut self.senses[..];
        senses[from as usize].send(now, until);
        for &node in world.links.receivers(from) {
            let sense = &mut senses[node as usize];
            if sense.is_up {
                sense.hear(now, until, from);
            }
        }
    }

    /// Lets every neighbour decode a signal, or fail to. Those for which it was meant are passed to `reached`, with
    /// true if they decoded it and false if it collided.
    #[inline]
    pub fn end_signal(&mut self, signal: Signal, world: &World, mut reached: impl FnMut(Node, bool)) {
        let Signal { from, to, start, end, reserved_until } = signal;
        let senses = &mut self.senses[..];
        let is_whole = senses[from as usize].is_up;
        for (index, &node) in world.links.receivers(from).iter().enumerate() {
            let sense = &mut senses[node as usize];
            if !sense.is_up {
                continue;
            }
            let is_clear = sense.is_clear(end, from);
            let survives = |losses: &mut Stream| losses.chance(world.links.delivery(from, index, end));
            let is_decoded = is_clear && is_whole && self.losses.as_mut().is_none_or(survives);
            if !is_decoded {
                sense.garble(start, end);
            } else if sense.decode(reserved_until) && sense.phase == Phase::Contending {
                self.agenda.schedule(sense.contend(), node, Event::Access);
            }
            if is_decoded == is_clear && to.is_none_or(|to| to == node) {
                reached(node, is_decoded);
            }
        }
    }
}
