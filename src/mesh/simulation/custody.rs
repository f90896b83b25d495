//! What a sender keeps of what it has sent.
//!
//! Under exactly-once it keeps each tuple until the sinks have acknowledged all that came of it, and sends it again
//! if no replica says that it is alive. Under measured knowledge it keeps those for a join or a window a while in any
//! case, to follow their partners to another replica.

use super::ledger::{Need, TaskId};
use super::mail::Advert;
use super::replicas::{ChannelId, Item, ReplicaId};
use super::{MeshSimulation, Watcher};
use crate::mesh::metrics::Cause;
use crate::sim::Time;

#[derive(Clone, Copy, Debug)]
pub struct Held {
    item: Item,
    /// The replica that should have it.
    pub lane: Option<usize>,
    /// When it was last sent, or known to be alive. `None` while it is in the outbox.
    alive: Option<Time>,
    was_sent: bool,
}

impl MeshSimulation {
    #[inline]
    pub(super) fn need_of(&self, item: Item) -> Need {
        self.ledger[item.producer].needs[item.need as usize]
    }

    fn place_of(&self, item: Item) -> (u64, u32) {
        let need = self.need_of(item);
        (self.ledger[need.task].key, need.slot)
    }

    pub(super) fn has_room_to_keep(&self, id: ChannelId, items: usize) -> bool {
        let channel = self.fleet.channel(id);
        channel.held.len() + items <= self.settings.routing.buffer * channel.overlap
    }

    /// Whether a replica should run a task. One that cannot keep the output leaves the task to be sent again; a source
    /// cannot, and loses what does not fit.
    pub(super) fn can_keep(&self, task: TaskId, replica: ReplicaId) -> bool {
        let (task, channels) = (&self.ledger[task], self.fleet.replica(replica).channels.clone());
        let items = |id: ChannelId| task.needs.iter().filter(|need| channels.start + need.output == id).count();
        self.settings.stages[task.stage].is_source() || channels.clone().all(|id| self.has_room_to_keep(id, items(id)))
    }

    pub(super) fn keep(&mut self, id: ChannelId, item: Item) {
        if self.has_room_to_keep(id, 1) {
            let (place, held) = (self.place_of(item), Held { item, lane: None, alive: None, was_sent: false });
            if self.fleet.channel_mut(id).held.insert(place, held).is_none() {
                self.ledger.hold(item.producer);
            }
        }
    }

    pub(super) fn note_sent(&mut self, id: ChannelId, item: Item, lane: Option<usize>) {
        let place = self.place_of(item);
        if let Some(held) = self.fleet.channel_mut(id).held.get_mut(&place) {
            self.totals.replays += u64::from(held.was_sent);
            *held = Held { lane, alive: Some(self.now), was_sent: true, ..*held };
        }
    }

    /// Lets go of what an advert shows to be finished, and follows partners to the first replica that waits for them.
    pub(super) fn heed(&mut self, id: ChannelId, advert: &Advert, watcher: &mut impl Watcher) {
        let (from, is_exactly_once) = (self.fleet.index(advert.from), self.settings.routing.is_exactly_once());
        let (channel, mut freed, mut moved) = (self.fleet.channel_mut(id), Vec::new(), Vec::new());
        channel.held.retain(|&(key, slot), held| {
            let is_whole = advert.whole.binary_search(&key).is_ok();
            let is_finished = advert.acknowledged.as_ref().is_some_and(|known| known.covers(channel.stage, key));
            if is_finished || is_whole && !is_exactly_once {
                freed.push(held.item);
                return false;
            }
            let has_it = advert.slots(key).map(|slots| slots.contains(slot as usize));
            if is_whole || has_it == Some(true) && held.lane.is_none_or(|lane| from <= lane) {
                held.lane = Some(from);
                // Under at-most-once a lost partner never comes, so the wait for it must end.
                held.alive = held.alive.max(is_exactly_once.then_some(advert.sent));
            } else if has_it == Some(false) && held.alive.is_some() && held.lane.is_some_and(|lane| from < lane) {
                (held.lane, held.alive) = (Some(from), None);
                moved.push(held.item);
            }
            true
        });
        if is_exactly_once {
            let mut outbox = std::mem::take(&mut channel.outbox);
            outbox.retain(|&item| {
                let held = self.fleet.channel(id).held.get(&self.place_of(item));
                let is_wanted = held.is_some_and(|held| held.alive.is_none());
                freed.extend((!is_wanted).then_some(item));
                is_wanted
            });
            self.fleet.channel_mut(id).outbox = outbox;
        }
        moved.into_iter().for_each(|item| self.enqueue(id, Item { since: self.now, ..item }));
        freed.into_iter().for_each(|item| self.release(item.producer, watcher));
    }

    /// Sends again, or under at-most-once lets go of, what nobody has spoken of for the timeout.
    pub(super) fn review(&mut self, id: ChannelId, watcher: &mut impl Watcher) {
        let (routing, now, mut silent) = (self.settings.routing, self.now, Vec::new());
        self.fleet.channel_mut(id).held.retain(|_, held| {
            let is_silent = held.alive.take_if(|alive| *alive + routing.timeout <= now).is_some();
            silent.extend(is_silent.then_some(held.item));
            !is_silent || routing.is_exactly_once()
        });
        for item in silent {
            match routing.is_exactly_once() {
                true => self.enqueue(id, item),
                false => self.release(item.producer, watcher),
            }
        }
    }

    /// A sender that has been down has heard nothing, so its timeouts start anew.
    pub(super) fn restart_timeouts(&mut self, id: ChannelId) {
        let held = self.fleet.channel_mut(id).held.values_mut();
        held.filter_map(|held| held.alive.as_mut()).for_each(|alive| *alive = self.now);
    }

    /// Empties a channel whose sender has crashed.
    pub(super) fn wipe(&mut self, id: ChannelId, watcher: &mut impl Watcher) {
        let channel = self.fleet.channel_mut(id);
        let (node, sender, outbox) = (channel.node, channel.sender, std::mem::take(&mut channel.outbox));
        let held = std::mem::take(&mut channel.held);
        channel.acknowledged = None;
        channel.lanes.iter_mut().for_each(|lane| lane.heard = None);
        let is_source = self.settings.stages[self.fleet.replica(sender).stage].is_source();
        for item in outbox {
            self.lose(item, node, Cause::Crash, watcher);
            self.release(item.producer, watcher);
        }
        for Held { item, .. } in held.into_values() {
            if is_source {
                self.ledger.doom(self.need_of(item).task, Cause::Crash);
            }
            self.release(item.producer, watcher);
        }
    }
}
