//! The route table (RFC 3561, sections 6.1 and 6.2).
//!
//! No loop can form, because along any valid route the sequence number rises, or stays while the hops fall. Three
//! readings keep it so (van Glabbeek, Höfner, Tan and Portmann, "Sequence Numbers Do Not Guarantee Loop Freedom"):
//! a stored number is never lowered, not even by deleting its entry; a route that ends for any reason gets a higher
//! number; and no node has a route to itself.

use smallvec::SmallVec;

use super::messages::Sequence;
use crate::network::Node;
use crate::sim::Time;

/// The neighbours that use a route. An error goes to one by unicast and to several by broadcast, so no more is kept.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Precursors {
    #[default]
    None,
    One(Node),
    Several,
}

impl Precursors {
    pub fn add(&mut self, more: Self) {
        *self = match (*self, more) {
            (Self::None, only) | (only, Self::None) => only,
            (old, new) if old == new => old,
            _ => Self::Several,
        };
    }
}

/// All that a node knows of one destination, in one line of the processor's cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Route {
    pub destination: Node,
    pub next_hop: Node,
    pub hops: u32,
    pub sequence: Sequence,
    /// The valid destination sequence number flag: this route came with `sequence`.
    pub is_confirmed: bool,
    /// The route is valid before this instant.
    pub expires: Time,
    pub precursors: Precursors,
    /// Whether other nodes may have learnt this route from here.
    pub is_shared: bool,
    /// The destination's requests up to this id are over.
    pub old_requests: u32,
    /// Whether it has said hello, and not been silent for too long since.
    pub is_neighbour: bool,
    pub last_hello: Time,
    /// When a frame last came straight from it.
    pub last_heard: Time,
}

impl Route {
    #[inline]
    pub fn is_valid(&self, now: Time) -> bool {
        now < self.expires
    }

    /// Such a route counts for nothing but its sequence number.
    pub fn is_deleted(&self, now: Time, delete_period: Time) -> bool {
        self.expires + delete_period <= now
    }

    #[inline]
    pub fn prolong(&mut self, until: Time) {
        self.expires = self.expires.max(until);
    }

    /// Ends the route (section 6.11), and gives those who used it.
    pub fn invalidate(&mut self, now: Time) -> Precursors {
        self.sequence += Sequence::from(std::mem::take(&mut self.is_confirmed));
        self.expires = self.expires.min(now);
        std::mem::take(&mut self.precursors)
    }

    /// Takes a way that is fresher, or as fresh and shorter, or as fresh where there is none (sections 6.2 and 6.7).
    /// An offer of the very way that it has prolongs it.
    pub fn offer(&mut self, sequence: Sequence, next_hop: Node, hops: u32, until: Time) {
        let is_no_worse = !self.is_confirmed || hops < self.hops || (next_hop, hops) == (self.next_hop, self.hops);
        if sequence > self.sequence || sequence == self.sequence && is_no_worse {
            (self.sequence, self.is_confirmed, self.next_hop, self.hops) = (sequence, true, next_hop, hops);
            self.prolong(until);
        }
    }

    /// No timer ends a route; it is found to have expired when it is next looked up.
    #[inline]
    fn age(&mut self, now: Time) -> &mut Self {
        if !self.is_valid(now) {
            self.invalidate(now);
        }
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    /// In order. They stand apart from the routes so that a search reads little memory.
    destinations: SmallVec<[Node; 10]>,
    routes: Vec<Route>,
}

impl Table {
    #[inline]
    fn search(&self, destination: Node) -> Option<usize> {
        match &self.destinations[..] {
            few if few.len() <= 12 => few.iter().position(|&other| other == destination),
            many => many.binary_search(&destination).ok(),
        }
    }

    #[inline]
    pub fn get(&mut self, destination: Node, now: Time) -> Option<&mut Route> {
        self.search(destination).map(|index| self.routes[index].age(now))
    }

    #[inline]
    pub fn valid(&mut self, destination: Node, now: Time) -> Option<&mut Route> {
        self.search(destination).map(|index| &mut self.routes[index]).filter(|route| route.is_valid(now))
    }

    /// The entry for `destination`, as it stands.
    #[inline]
    pub fn find(&mut self, destination: Node) -> Option<&mut Route> {
        self.search(destination).map(|index| &mut self.routes[index])
    }

    pub fn neighbours(&mut self) -> impl Iterator<Item = &mut Route> {
        self.routes.iter_mut().filter(|route| route.is_neighbour)
    }

    /// Reads a word of the entry for `destination`, or of one beside it, without a branch that depends on the table.
    #[inline]
    pub fn glance(&self, destination: Node) -> Node {
        let index = self.destinations.partition_point(|&other| other < destination);
        self.routes.get(index).map_or(0, |route| route.next_hop)
    }

    /// The entry for `destination`; a new one is invalid.
    #[inline]
    pub fn entry(&mut self, destination: Node, now: Time, delete_period: Time) -> &mut Route {
        let index = self.search(destination).unwrap_or_else(|| self.insert(destination, now, delete_period));
        self.routes[index].age(now)
    }

    #[cold]
    fn insert(&mut self, destination: Node, now: Time, delete_period: Time) -> usize {
        if self.routes.len() == self.routes.capacity() {
            // A number that no other node has relied on can be forgotten, or every passer-by would stay for ever.
            self.routes.retain(|route| route.is_shared || route.is_neighbour || !route.is_deleted(now, delete_period));
            self.destinations = self.routes.iter().map(|route| route.destination).collect();
        }
        let index = self.destinations.partition_point(|&other| other < destination);
        self.destinations.insert(index, destination);
        self.routes.insert(index, Route { destination, ..Route::default() });
        index
    }

    pub fn valid_through(&mut self, neighbour: Node, now: Time) -> impl Iterator<Item = &mut Route> {
        self.routes.iter_mut().filter(move |route| route.next_hop == neighbour && route.is_valid(now))
    }

    /// Every entry, as a look-up at `now` would find it.
    pub fn routes(&self, now: Time) -> impl Iterator<Item = Route> {
        self.routes.iter().copied().map(move |mut route| *route.age(now))
    }
}
