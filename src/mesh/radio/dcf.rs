//! 802.11b: the distributed coordination function without RTS/CTS, with the long preamble.

use std::collections::VecDeque;

use super::agenda::Event;
use super::air::{Air, Signal};
use super::sense::{DIFS, MICROSECOND, Phase, SIFS, SLOT};
use super::{Above, Frame, Settings, Transmission};
use crate::base::{prefetch, prefetch_front};
use crate::mesh::metrics::Cause;
use crate::network::{Node, World};
use crate::sim::{Purpose, Seed, Stream, Time};

const PREAMBLE: Time = Time(192 * MICROSECOND);
/// By then an ACK's preamble would have been heard.
const ACK_TIMEOUT: Time = Time(SIFS.0 + SLOT.0 + PREAMBLE.0);
/// UDP, IP, LLC and MAC.
const HEADER_BITS: f64 = 64.0 * 8.0;
const ACK_BITS: f64 = 14.0 * 8.0;
const BROADCAST_RATE: f64 = 1e6;
/// A backoff is drawn below this many slots, which double with each failure, five times at most.
const FIRST_WINDOW: u32 = 32;
const MOST_DOUBLINGS: u32 = 5;

#[derive(Clone, Debug)]
struct Queued<P> {
    frame: Frame<P>,
    air_time: Time,
    expires: Time,
    attempts: u32,
    /// Stands in for the receiver's cache of sequence numbers: a copy is acknowledged, and not passed on.
    has_arrived: bool,
}

#[derive(Clone, Debug)]
struct Station<P> {
    queue: VecDeque<Queued<P>>,
    /// The station's own retry count, which sets the window. It outlasts a frame that expires.
    failures: u32,
    backoffs: Stream,
}

#[derive(Clone, Debug)]
pub struct Dcf<P> {
    settings: Settings,
    ack_time: Time,
    stations: Vec<Station<P>>,
    /// The size and the time of the last unicast frame, which the next one mostly shares.
    last_frame: (f64, Time),
    air: Air,
}

/// The PLCP header gives a frame's length in whole microseconds.
fn air_time(bits: f64, rate: f64) -> Time {
    let micros = bits * 1e6 / rate;
    let whole = micros as u64;
    PREAMBLE + Time(whole.saturating_add(u64::from((whole as f64) < micros)).saturating_mul(MICROSECOND))
}

/// A frame and its ACK, after a first backoff of the mean length.
pub fn exchange_time(bits: f64, rate: f64) -> Time {
    let backoff = Time(SLOT.0 * u64::from(FIRST_WINDOW - 1) / 2);
    DIFS + backoff + air_time(bits + HEADER_BITS, rate) + SIFS + air_time(ACK_BITS, rate)
}

impl<P> Dcf<P> {
    pub fn new(settings: &Settings, world: &World, seed: Seed) -> Self {
        let station = |node: Node| Station {
            queue: VecDeque::new(),
            failures: 0,
            backoffs: seed.stream(Purpose("backoff"), node.into()),
        };
        Self {
            settings: *settings,
            ack_time: air_time(ACK_BITS, settings.rate),
            stations: world.nodes().map(station).collect(),
            last_frame: (f64::NAN, Time::ZERO),
            air: Air::new(world, seed),
        }
    }

    #[inline]
    pub fn send(&mut self, now: Time, node: Node, frame: Frame<P>, world: &World, above: &mut impl Above<P>) {
        let (queue, sense) = (&mut self.stations[node as usize].queue, &self.air.senses[node as usize]);
        if queue.len() >= self.settings.queue {
            return above.lost(node, &frame.packet, Cause::QueueFull);
        }
        if frame.to.is_some() && frame.bits != self.last_frame.0 {
            self.last_frame = (frame.bits, air_time(frame.bits + HEADER_BITS, self.settings.rate));
        }
        let air_time =
            frame.to.map_or_else(|| air_time(frame.bits + HEADER_BITS, BROADCAST_RATE), |_| self.last_frame.1);
        let expires = now + self.settings.queue_time;
        queue.push_back(Queued { frame, air_time, expires, attempts: 0, has_arrived: false });
        match sense.phase {
            Phase::Idle if sense.due() <= now => self.transmit(now, node, world, above),
            Phase::Idle if sense.slots == 0 => self.back_off(node),
            Phase::Idle => self.air.contend(node),
            Phase::Contending | Phase::Sending => {}
        }
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.air.agenda.next_time()
    }

    #[inline]
    pub fn step(&mut self, world: &World, above: &mut impl Above<P>) {
        let Some((now, node, event)) = self.air.agenda.pop() else { return };
        let sense = &mut self.air.senses[node as usize];
        match event {
            Event::Access if sense.phase != Phase::Contending || sense.access_at != now => {}
            Event::Access if !sense.is_up => sense.phase = Phase::Idle,
            Event::Access if sense.has_won(now) => self.transmit(now, node, world, above),
            Event::Access => self.air.contend(node),
            Event::FrameEnds => self.end_frame(now, node, world, above),
            Event::AckBegins => self.begin_ack(now, node, world, above),
            Event::AckEnds => self.end_ack(now, node, world, above),
            Event::AckMissed => self.fail(now, node, world, above),
            Event::Expiry if !world.is_up(node) => self.expire(now, node, Cause::NodeDown, above),
            Event::Expiry => {}
        }
    }

    /// A node that is down keeps its queue, in which frames go on ageing.
    pub fn node_changed(&mut self, now: Time, node: Node, world: &World, above: &mut impl Above<P>) {
        self.air.senses[node as usize].is_up = world.is_up(node);
        let Some(last) = self.stations[node as usize].queue.back() else { return };
        if !world.is_up(node) {
            self.air.agenda.schedule(last.expires.max(now) + Time(1), node, Event::Expiry);
        } else if self.air.senses[node as usize].phase == Phase::Idle {
            self.expire(now, node, Cause::NodeDown, above);
            self.air.senses[node as usize].defer(now + DIFS);
            self.back_off(node);
        }
    }

    #[inline]
    pub fn prefetch_station(&self, node: Node) {
        prefetch(&self.stations[node as usize]);
    }

    /// Once the station has come, asks for the place of its next frame.
    #[inline]
    pub fn prefetch_queue(&self, node: Node) {
        prefetch_front(&self.stations[node as usize].queue);
    }

    #[inline]
    pub fn prefetch_sense(&self, node: Node) {
        prefetch(&self.air.senses[node as usize]);
    }

    pub fn backlog(&self, node: Node) -> Time {
        self.stations[node as usize].queue.iter().fold(Time::ZERO, |sum, queued| sum + queued.air_time)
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
        self.air.senses[node as usize].slots = (station.backoffs.uniform() * f64::from(window)) as u32;
        if station.queue.is_empty() {
            self.air.senses[node as usize].phase = Phase::Idle;
        } else {
            self.air.contend(node);
        }
    }

    /// Drops the frames that are too old, but for one that is on the air.
    #[cold]
    fn expire(&mut self, now: Time, node: Node, cause: Cause, above: &mut impl Above<P>) {
        let queue = &mut self.stations[node as usize].queue;
        let first = usize::from(self.air.senses[node as usize].phase == Phase::Sending);
        while queue.get(first).is_some_and(|queued| queued.expires < now) {
            if let Some(queued) = queue.remove(first).filter(|queued| !queued.has_arrived) {
                above.lost(node, &queued.frame.packet, cause);
            }
        }
    }

    fn transmit(&mut self, now: Time, from: Node, world: &World, above: &mut impl Above<P>) {
        if self.stations[from as usize].queue.front().is_some_and(|first| first.expires < now) {
            self.expire(now, from, Cause::Expired, above);
        }
        let Some(queued) = self.stations[from as usize].queue.front_mut() else {
            self.air.senses[from as usize].phase = Phase::Idle;
            return;
        };
        let (Frame { to, packet, bits }, air_time) = (&queued.frame, queued.air_time);
        above.transmitted(Transmission {
            from,
            to: *to,
            packet: Some(packet),
            bits: *bits,
            air_time,
            is_retry: queued.attempts > 0,
        });
        queued.attempts += 1;
        self.air.senses[from as usize].phase = Phase::Sending;
        self.air.begin_signal(now, from, now + air_time, world);
        self.air.agenda.schedule(now + air_time, from, Event::FrameEnds);
    }

    #[inline]
    fn end_frame(&mut self, now: Time, from: Node, world: &World, above: &mut impl Above<P>) {
        let queued = &mut self.stations[from as usize].queue[0];
        let (to, mut is_heard) = (queued.frame.to, false);
        let reserved_until = if to.is_some() { now + SIFS + self.ack_time } else { now };
        let signal = Signal { from, to, start: now - queued.air_time, end: now, reserved_until };
        self.air.end_signal(signal, world, |node, is_clear| {
            is_heard |= is_clear;
            match is_clear {
                true if queued.has_arrived => {}
                true => above.received(node, from, &queued.frame.packet),
                false => above.collided(node),
            }
        });
        queued.has_arrived |= is_heard;
        match to {
            Some(_) if is_heard => self.air.agenda.schedule(now + SIFS, from, Event::AckBegins),
            Some(_) => self.air.agenda.schedule(now + ACK_TIMEOUT, from, Event::AckMissed),
            None => self.finish_frame(from),
        }
    }

    /// The receiver of the frame that `sender` has on the air.
    #[inline]
    fn receiver(&self, sender: Node) -> Node {
        self.stations[sender as usize].queue[0].frame.to.expect("a broadcast gets no ACK")
    }

    #[inline]
    fn begin_ack(&mut self, now: Time, to: Node, world: &World, above: &mut impl Above<P>) {
        let (from, air_time) = (self.receiver(to), self.ack_time);
        if !world.is_up(from) {
            return self.air.agenda.schedule(now + ACK_TIMEOUT - SIFS, to, Event::AckMissed);
        }
        above.transmitted(Transmission { from, to: Some(to), packet: None, bits: 0.0, air_time, is_retry: false });
        self.air.begin_signal(now, from, now + air_time, world);
        self.air.agenda.schedule(now + air_time, to, Event::AckEnds);
    }

    #[inline]
    fn end_ack(&mut self, now: Time, to: Node, world: &World, above: &mut impl Above<P>) {
        let (from, mut is_heard) = (self.receiver(to), false);
        let signal = Signal { from, to: Some(to), start: now - self.ack_time, end: now, reserved_until: now };
        self.air.end_signal(signal, world, |_, is_clear| if is_clear { is_heard = true } else { above.collided(to) });
        if is_heard {
            above.acknowledged(to, from);
            self.finish_frame(to);
        } else {
            self.fail(now, to, world, above);
        }
    }

    #[inline]
    fn finish_frame(&mut self, node: Node) {
        let station = &mut self.stations[node as usize];
        station.queue.pop_front();
        station.failures = 0;
        if station.queue.is_empty() {
            // The next frame then takes the same place, which is in the processor's cache.
            station.queue.clear();
        }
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
        self.air.senses[node as usize].defer(now + DIFS);
        self.back_off(node);
        if !world.is_up(node) {
            self.expire(now, node, Cause::NodeDown, above);
        }
    }
}
