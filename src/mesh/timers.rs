//! The timers of all routers.
//!
//! Most are set one hello interval ahead, and so fall due in the order in which they were set. Those wait in a plain
//! queue, whose cost does not grow with the number of nodes as a heap's does.

use std::collections::VecDeque;

use super::aodv::Message;
use crate::network::Node;
use crate::sim::{EventQueue, Time};

#[derive(Clone, Debug)]
pub enum Timer {
    Wake,
    /// A broadcast's jitter is over.
    Release(Message),
}

#[derive(Clone, Debug)]
pub struct Timers {
    usual_wait: Time,
    usual_wakes: VecDeque<(Time, Node)>,
    other_wakes: EventQueue<Node>,
    releases: EventQueue<(Node, Message)>,
    next_time: Time,
}

impl Timers {
    pub fn new(usual_wait: Time) -> Self {
        let (other_wakes, releases) = Default::default();
        Self { usual_wait, usual_wakes: VecDeque::new(), other_wakes, releases, next_time: Time::NEVER }
    }

    pub fn wake_at(&mut self, now: Time, time: Time, node: Node) {
        if time == now + self.usual_wait {
            self.usual_wakes.push_back((time, node));
        } else {
            self.other_wakes.schedule(time, node);
        }
        self.next_time = self.next_time.min(time);
    }

    pub fn release_at(&mut self, time: Time, node: Node, message: Message) {
        self.releases.schedule(time, (node, message));
        self.next_time = self.next_time.min(time);
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.next_time
    }

    /// The node that will probably be woken after so many others.
    #[inline]
    pub fn upcoming(&self, others: usize) -> Option<Node> {
        self.usual_wakes.get(others).map(|wake| wake.1)
    }

    /// The next node that will be woken out of that order.
    #[inline]
    pub fn upcoming_other(&self) -> Option<Node> {
        self.other_wakes.peek().copied()
    }

    /// The timer that is due at `next_time`.
    pub fn pop(&mut self) -> Option<(Node, Timer)> {
        let now = self.next_time;
        let wake = self.usual_wakes.pop_front_if(|wake| wake.0 == now).or_else(|| self.other_wakes.pop_until(now));
        let due = match wake {
            Some((_, node)) => Some((node, Timer::Wake)),
            None => self.releases.pop_until(now).map(|(_, (node, message))| (node, Timer::Release(message))),
        };
        let usual = self.usual_wakes.front().map_or(Time::NEVER, |wake| wake.0);
        self.next_time = usual.min(self.other_wakes.next_time()).min(self.releases.next_time());
        due
    }
}
