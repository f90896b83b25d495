//! The 802.11 radio's future events.
//!
//! Only the stations that send or contend have any, and most are due within a frame's time. For so few, a sorted list
//! is several times as fast as a heap. Events of equal time keep their order, as in an `EventQueue`.

use crate::network::Node;
use crate::sim::Time;

/// What happens to a station, or to the frame at the front of its queue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u32)]
pub enum Event {
    /// The backoff runs out, unless it has been frozen since.
    Access,
    FrameEnds,
    AckBegins,
    AckEnds,
    AckMissed,
    /// All that it held when it went down has grown too old.
    Expiry,
}

/// The next event is the last.
#[derive(Clone, Debug, Default)]
pub struct Agenda(Vec<(Time, Node, Event)>);

impl Agenda {
    #[inline(always)]
    pub fn schedule(&mut self, time: Time, node: Node, event: Event) {
        let is_next = time < self.next_time();
        self.0.push((time, node, event));
        if !is_next {
            let mut events = &mut self.0[..];
            while let [.., earlier, later] = events
                && earlier.0 <= time
            {
                std::mem::swap(earlier, later);
                let last = events.len() - 1;
                events = &mut events[..last];
            }
        }
    }

    #[inline(always)]
    pub fn next_time(&self) -> Time {
        self.0.last().map_or(Time::NEVER, |next| next.0)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Time, Node, Event)> {
        self.0.pop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn events_come_by_time_and_then_in_their_order() {
        let mut agenda = Agenda::default();
        (0..).zip([5, 3, 5, 9, 1, 5]).for_each(|(node, time)| agenda.schedule(Time(time), node, Event::Access));
        assert_eq!(agenda.next_time(), Time(1));
        assert!(std::iter::from_fn(|| agenda.pop()).map(|event| event.1).eq([4, 1, 0, 2, 5, 3]));
    }
}
