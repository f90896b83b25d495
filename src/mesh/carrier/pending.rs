//! What the routers and the radio have left for the carrier to do, now or later.

use std::collections::VecDeque;

use crate::mesh::aodv::{Action, Constants, Datagram, Message, Outbox};
use crate::mesh::metrics::Cause;
use crate::mesh::timers::Timers;
use crate::network::Node;
use crate::sim::Time;

/// An [`Action`] that is due at once.
#[derive(Clone, Debug)]
pub enum Step<T> {
    Forward(Node, Datagram<T>),
    Unicast(Node, Message),
    Deliver(T),
    Drop(T, Cause),
}

#[derive(Clone, Debug)]
pub struct Pending<T> {
    pub steps: VecDeque<(Node, Step<T>)>,
    pub timers: Timers,
}

impl<T> Pending<T> {
    pub fn new(nodes: usize, constants: Option<&Constants>) -> Self {
        Self { steps: VecDeque::new(), timers: Timers::new(nodes, constants) }
    }
}

impl<T> Outbox<T> for Pending<T> {
    #[inline(always)]
    fn put(&mut self, now: Time, node: Node, action: Action<T>) {
        let step = match action {
            Action::Broadcast(time, message) => return self.timers.release_at(now, time, node, message),
            Action::WakeAt(time) => return self.timers.wake_at(now, time, node),
            Action::Forward(to, datagram) => Step::Forward(to, datagram),
            Action::Unicast(to, message) => Step::Unicast(to, message),
            Action::Deliver(cargo) => Step::Deliver(cargo),
            Action::Drop(cargo, cause) => Step::Drop(cargo, cause),
        };
        self.steps.push_back((node, step));
    }
}
