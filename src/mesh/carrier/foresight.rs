//! Asks for the memory that the coming frames will need.
//!
//! The nodes of a large network do not fit the processor's cache, and each frame concerns others than the last. But a
//! frame goes through steps, with other frames between them: its sender is woken, its jitter or backoff ends, and it is
//! received. Each step asks for what the next will read, so that the waits overlap with work.

use super::{Carrier, Datagram, Layer, Message, Radio, Router};
use crate::base::prefetch;
use crate::network::{Node, World};

/// About so many routers stay in a processor's cache.
const CACHED_ROUTERS: usize = 300;

impl<T: Copy> Carrier<T> {
    /// To be called after a wake.
    #[inline]
    pub(super) fn foresee_wakes(&self, world: &World) {
        let Some(routers) = self.layer.uncached_routers() else { return };
        for node in self.layer.pending.timers.next_woken().into_iter().flatten() {
            routers[node as usize].prefetch_to_wake();
            world.links.prefetch(node);
        }
    }

    /// To be called when the jitter of a broadcast is over.
    #[inline]
    pub(super) fn foresee_broadcasts(&self, sender: Node, message: &Message, world: &World) {
        let (Some(routers), Radio::Dcf(radio)) = (self.layer.uncached_routers(), &self.radio) else { return };
        for &node in world.links.receivers(sender) {
            let router = &routers[node as usize];
            router.prefetch_route(sender);
            if let Message::Request(request) = message {
                router.prefetch_route(request.originator);
                router.prefetch_for_request();
            }
        }
        let Some(next) = self.layer.pending.timers.next_released() else { return };
        prefetch(&self.layer.traffic.by_node[next as usize]);
        radio.prefetch_station(next);
        radio.prefetch_sense(next);
        for &node in world.links.receivers(next) {
            radio.prefetch_sense(node);
            routers[node as usize].prefetch_to_receive();
        }
    }

    /// To be called when a datagram is queued for `to`.
    #[inline]
    pub(super) fn foresee_hop(&self, to: Node) {
        let (Some(routers), Radio::Dcf(radio)) = (self.layer.uncached_routers(), &self.radio) else { return };
        routers[to as usize].prefetch_to_receive();
        radio.prefetch_station(to);
    }
}

impl<T: Copy> Layer<T> {
    #[inline(always)]
    fn uncached_routers(&self) -> Option<&[Router<T>]> {
        let routers = &self.aodv.as_ref()?.routers;
        (cfg!(not(target_arch = "wasm32")) && routers.len() > CACHED_ROUTERS).then_some(routers)
    }

    /// To be called when that datagram goes on the air.
    #[inline]
    pub(super) fn foresee_arrival(&self, from: Node, to: Node, datagram: &Datagram<T>) {
        let Some(routers) = self.uncached_routers() else { return };
        for node in [from, datagram.source, datagram.destination] {
            routers[to as usize].prefetch_route(node);
        }
    }
}
