//! 802.11b: the distributed coordination function without RTS/CTS, with the long preamble.

use std::collections::VecDeque;

use super::sense::{DIFS, MICROSECOND, SIFS, SLOT, Sense};
use super::{Above, Frame, Settings, Transmission};
use crate::mesh::metrics::Cause;
use crate::network::{Node, World};
use crate::sim::{EventQueue, Purpose, Seed, Stream, Time};

const PREAMBLE: Time = Time(192 * MICROSECOND);
/// By then an ACK's preamble would have been heard.
const ACK_TIMEOUT: Time = Time(SIFS.0 + SLOT.0 + PREAMBLE.0);
/// UDP, IP, LLC and MAC.
const HEADER_BITS: f64 = 64.0 * 8.0;
const ACK_BITS: f64 = 14.0 * 8.0;
const BROADCAST_RATE: f64 = 1e6;
/// A backoff is drawn below this many slots, which double with each failure, five times at most.
const FIRST_WINDOW: usize = 32;
const MOST_DOUBLINGS: u32 = 5;

#[derive(Clone, Copy, Debug)]
enum Event {
    /// The backoff runs out, unless it has been frozen since.
    Access(Node),
    FrameEnds(Node),
    AckBegins {
        from: Node,
        to: Node,
    },
    AckEnds {
        from: Node,
        to: Node,
    },
    AckMissed(Node),
    /// All that a node held when it went down has grown too old.
    Expiry(Node),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Idle,
    /// With the time of the `Access` that counts.
    Contending(Time),
    /// The first frame of the queue went on the air at this time, and its fate is not known yet.
    Sending(Time),
}

#[derive(Clone, Debug)]
struct Queued<P> {
    frame: Frame<P>,
    expires: Time,
    attempts: u32,
    /// Stands in for the receiver's cache of sequence numbers: a copy is acknowledged, and not passed on.
    has_arrived: bool,
}

#[derive(Clone, Debug)]
struct Station<P> {
    queue: VecDeque<Queued<P>>,
    phase: Phase,
    /// The station's own retry count, which sets the window. It outlasts a frame that expires.
    failures: u32,
    backoffs: Stream,
}

#[derive(Clone, Debug)]
pub struct Dcf<P> {
    settings: Settings,
    ack_time: Time,
    stations: Vec<Station<P>>,
    /// Apart from the stations, since every neighbour's is touched by every frame.
    senses: Vec<Sense>,
    events: EventQueue<Event>,
    /// `None` if no link loses anything.
    losses: Option<Stream>,
}

/// The PLCP header gives a frame's length in whole microseconds.
fn air_time(bits: f64, rate: f64) -> Time {
    let micros = bits * 1e6 / rate;
    let whole = micros as u64;
    PREAMBLE + Time(whole.saturating_add(u64::from((whole as f64) < micros)).saturating_mul(MICROSECOND))
}

impl<P> Dcf<P> {
    pub fn new(settings: &Settings, world: &World, seed: Seed) -> Self {
        let station = |node: Node| Station {
            queue: VecDeque::new(),
            phase: Phase::Idle,
            failures: 0,
            backoffs: seed.stream(Purpose("backoff"), node.into()),
        };
        Self {
            settings: *settings,
            ack_time: air_time(ACK_BITS, settings.rate),
            stations: world.nodes().map(station).collect(),
            senses: vec![Sense::QUIET; world.nodes().len()],
            events: EventQueue::default(),
            losses: world.links.can_lose().then(|| seed.stream(Purpose("frame loss"), 0)),
        }
    }

    pub fn send(&mut self, now: Time, node: Node, frame: Frame<P>, world: &World, above: &mut impl Above<P>) {
        let (station, sense) = (&mut self.stations[node as usize], &self.senses[node as usize]);
        if station.queue.len() >= self.settings.queue {
            return above.lost(node, &frame.packet, Cause::QueueFull);
        }
        station.queue.push_back(Queued {
            frame,
            expires: now + self.settings.queue_time,
            attempts: 0,
            has_arrived: false,
        });
        match station.phase {
            Phase::Idle if sense.due() <= now => self.transmit(now, node, world, above),
            Phase::Idle if sense.slots == 0 => self.back_off(node),
            Phase::Idle => self.contend(node),
            Phase::Contending(_) | Phase::Sending(_) => {}
        }
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.events.next_time()
    }

    pub fn step(&mut self, world: &World, above: &mut impl Above<P>) {
        let Some((now, event)) = self.events.pop_until(Time::NEVER) else { return };
        match event {
            Event::Access(node) if self.stations[node as usize].phase != Phase::Contending(now) => {}
            Event::Access(node) if !world.is_up(node) => self.stations[node as usize].phase = Phase::Idle,
            Event::Access(node) if self.senses[node as usize].has_won(now) => self.transmit(now, node, world, above),
            Event::Access(node) => self.contend(node),
            Event::FrameEnds(node) => self.end_frame(now, node, world, above),
            Event::AckBegins { from, to } if world.is_up(from) => {
                let air_time = self.ack_time;
                above.transmitted(Transmission { from, to: Some(to), packet: None, air_time, is_retry: false });
                self.begin_signal(now, from, now + air_time, world);
                self.events.schedule(now + air_time, Event::AckEnds { from, to });
            }
            Event::AckBegins { to, .. } => self.events.schedule(now + ACK_TIMEOUT - SIFS, Event::AckMissed(to)),
            Event::AckEnds { from, to } => {
                let mut is_heard = false;
                self.end_signal([now - self.ack_time, now, now], from, Some(to), world, |_, is_clear| match is_clear {
                    true => is_heard = true,
                    false => above.collided(to),
                });
                if is_heard {
                    above.acknowledged(to, from);
                    self.finish_frame(to);
                } else {
                    self.fail(now, to, world, above);
                }
            }
            Event::AckMissed(node) => self.fail(now, node, world, above),
            Event::Expiry(node) if !world.is_up(node) => self.expire(now, node, Cause::NodeDown, above),
            Event::Expiry(_) => {}
        }
    }

    /// A node that is down keeps its queue, in which frames go on ageing.
    pub fn node_changed(&mut self, now: Time, node: Node, world: &World, above: &mut impl Above<P>) {
        let station = &self.stations[node as usize];
        match station.queue.back() {
            Some(last) if !world.is_up(node) => {
                self.events.schedule(last.expires.max(now) + Time(1), Event::Expiry(node))
            }
            Some(_) if station.phase == Phase::Idle => {
                self.expire(now, node, Cause::NodeDown, above);
                self.senses[node as usize].defer(now + DIFS);
                self.back_off(node);
            }
            _ => {}
        }
    }

    pub fn visit(&self, visit: &mut dyn FnMut(Node, &Frame<P>)) {
        for (node, station) in (0..).zip(&self.stations) {
            station.queue.iter().filter(|queued| !queued.has_arrived).for_each(|queued| visit(node, &queued.frame));
        }
    }

    /// Draws a backoff, which counts down even if there is nothing to send.
    #[inline]
    fn back_off(&mut self, node: Node) {
        let station = &mut self.stations[node as usize];
        let window = FIRST_WINDOW << station.failures.min(MOST_DOUBLINGS);
        self.senses[node as usize].slots = station.backoffs.below(window) as u32;
        station.phase = Phase::Idle;
        if !station.queue.is_empty() {
            self.contend(node);
        }
    }

    #[inline]
    fn contend(&mut self, node: Node) {
        let due = self.senses[node as usize].due();
        self.stations[node as usize].phase = Phase::Contending(due);
        self.events.schedule(due, Event::Access(node));
    }

    /// Drops the frames that are too old, but for one that is on the air.
    #[inline]
    fn expire(&mut self, now: Time, node: Node, cause: Cause, above: &mut impl Above<P>) {
        let station = &mut self.stations[node as usize];
        let first = usize::from(matches!(station.phase, Phase::Sending(_)));
        while station.queue.get(first).is_some_and(|queued| queued.expires < now) {
            if let Some(queued) = station.queue.remove(first).filter(|queued| !queued.has_arrived) {
                above.lost(node, &queued.frame.packet, cause);
            }
        }
    }

    fn transmit(&mut self, now: Time, from: Node, world: &World, above: &mut impl Above<P>) {
        self.expire(now, from, Cause::Expired, above);
        let station = &mut self.stations[from as usize];
        let Some(Queued { frame, attempts, .. }) = station.queue.front_mut() else {
            station.phase = Phase::Idle;
            return;
        };
        let rate = if frame.to.is_some() { self.settings.rate } else { BROADCAST_RATE };
        let air_time = air_time(frame.bits + HEADER_BITS, rate);
        above.transmitted(Transmission {
            from,
            to: frame.to,
            packet: Some(&frame.packet),
            air_time,
            is_retry: *attempts > 0,
        });
        *attempts += 1;
        station.phase = Phase::Sending(now);
        self.begin_signal(now, from, now + air_time, world);
        self.events.schedule(now + air_time, Event::FrameEnds(from));
    }

    #[inline]
    fn begin_signal(&mut self, now: Time, from: Node, until: Time, world: &World) {
        self.senses[from as usize].send(now, until);
        for &node in world.links.receivers(from) {
            if world.is_up(node) {
                self.senses[node as usize].hear(now, until, from);
            }
        }
    }

    /// Lets every neighbour decode a signal, or fail to. Those for which it was meant are passed to `reached`, with
    /// true if they decoded it and false if it collided.
    #[inline]
    fn end_signal(
        &mut self,
        [start, now, reserved_until]: [Time; 3],
        from: Node,
        to: Option<Node>,
        world: &World,
        mut reached: impl FnMut(Node, bool),
    ) {
        let is_whole = world.is_up(from);
        for (index, &node) in world.links.receivers(from).iter().enumerate() {
            if !world.is_up(node) {
                continue;
            }
            let sense = &mut self.senses[node as usize];
            let is_clear = sense.is_clear(now, from);
            let survives = |losses: &mut Stream| losses.chance(world.links.delivery(from, index, now));
            let is_decoded = is_clear && is_whole && self.losses.as_mut().is_none_or(survives);
            if !is_decoded {
                sense.garble(start, now);
            } else if sense.decode(reserved_until) && matches!(self.stations[node as usize].phase, Phase::Contending(_))
            {
                self.contend(node);
            }
            if is_decoded == is_clear && to.is_none_or(|to| to == node) {
                reached(node, is_decoded);
            }
        }
    }

    fn end_frame(&mut self, now: Time, from: Node, world: &World, above: &mut impl Above<P>) {
        let station = &mut self.stations[from as usize];
        let (Phase::Sending(start), Some(mut queued)) = (station.phase, station.queue.pop_front()) else {
            unreachable!("a frame on the air stays in its queue");
        };
        let (to, mut is_heard) = (queued.frame.to, false);
        let reserved_until = if to.is_some() { now + SIFS + self.ack_time } else { now };
        self.end_signal([start, now, reserved_until], from, to, world, |node, is_clear| {
            is_heard |= is_clear;
            match is_clear {
                true if queued.has_arrived => {}
                true => above.received(node, from, &queued.frame.packet),
                false => above.collided(node),
            }
        });
        queued.has_arrived |= is_heard;
        self.stations[from as usize].queue.push_front(queued);
        match to {
            Some(to) if is_heard => self.events.schedule(now + SIFS, Event::AckBegins { from: to, to: from }),
            Some(_) => self.events.schedule(now + ACK_TIMEOUT, Event::AckMissed(from)),
            None => self.finish_frame(from),
        }
    }

    #[inline]
    fn finish_frame(&mut self, node: Node) {
        let station = &mut self.stations[node as usize];
        // Clearing a queue makes it start again at the same place in memory, which is then still in the cache.
        match station.queue.len() {
            1 => station.queue.clear(),
            _ => drop(station.queue.pop_front()),
        }
        station.failures = 0;
        self.back_off(node);
    }

    /// No ACK came.
    fn fail(&mut self, now: Time, node: Node, world: &World, above: &mut impl Above<P>) {
        let (station, most) = (&mut self.stations[node as usize], self.settings.attempts);
        station.failures = (station.failures + 1) % most;
        if let Some(Queued { frame: Frame { to: Some(to), packet, .. }, has_arrived, .. }) =
            station.queue.pop_front_if(|queued| queued.attempts >= most)
        {
            if !has_arrived {
                let are_up = world.is_up(node) && world.is_up(to);
                above.lost(node, &packet, if are_up { Cause::RetryLimit } else { Cause::NodeDown });
            }
            above.unanswered(node, to, &packet);
            station.failures = 0;
        }
        self.senses[node as usize].defer(now + DIFS);
        self.back_off(node);
        if !world.is_up(node) {
            self.expire(now, node, Cause::NodeDown, above);
        }
    }
}
