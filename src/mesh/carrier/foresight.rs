//! Asks for the memory that the coming frames will need.
//!
//! The nodes of a large network do not fit the processor's cache, and each frame concerns others than the last. But a
//! broadcast goes through steps, with other frames between them: its sender is woken, its jitter ends, and it is received.
//! Each step asks for what the next will read, so that the waits overlap with work.

use super::{Carrier, Message, Radio, Router};
use crate::base::prefetch;
use crate::network::{Node, World};

/// About so many routers stay in a processor's cache.
const CACHED_ROUTERS: usize = 300;

impl<T: Copy> Carrier<T> {
    #[inline(always)]
    fn uncached_routers(&self) -> Option<&[Router<T>]> {
        let routers = &self.layer.aodv.as_ref()?.routers;
        (cfg!(not(target_arch = "wasm32")) && routers.len() > CACHED_ROUTERS).then_some(routers)
    }

    #[inline]
    pub(super) fn foresee_wakes(&self, world: &World) {
        let Some(routers) = self.uncached_routers() else { return };
        if let Some(node) = self.timers.upcoming(1) {
            routers[node as usize].prefetch_to_wake();
            prefetch(world.links.receivers(node));
        }
        for node in [self.timers.upcoming(3), self.timers.upcoming_other()].into_iter().flatten() {
            prefetch(&routers[node as usize]);
            world.links.prefetch(node);
            if let Radio::Dcf(radio) = &self.radio {
                radio.prefetch_station(node);
            }
        }
    }

    #[inline]
    pub(super) fn foresee_broadcast(&self, sender: Node, world: &World) {
        let Some(routers) = self.uncached_routers() else { return };
        let receivers = world.links.receivers(sender);
        receivers.iter().for_each(|&node| routers[node as usize].prefetch_to_receive());
        prefetch(&self.layer.traffic.by_node[sender as usize]);
        if let Radio::Dcf(radio) = &self.radio {
            receivers.iter().for_each(|&node| radio.prefetch_sense(node));
            radio.prefetch_sense(sender);
            radio.prefetch_queue(sender);
        }
    }

    #[inline]
    pub(super) fn foresee_receptions(&self, sender: Node, message: &Message, world: &World) {
        let Some(routers) = self.uncached_routers() else { return };
        world.links.receivers(sender).iter().for_each(|&node| routers[node as usize].prefetch_for(sender, message));
    }
}
