//! The route table. Neighbours stand apart from the rest, since most messages concern only them.

use smallvec::SmallVec;

use super::Route;
use crate::base::{Order, prefetch};
use crate::network::Node;
use crate::sim::Time;

/// Some of the entries, in the order of their destinations.
#[derive(Clone, Debug, Default)]
struct Section {
    /// They stand apart from the routes so that a search reads little memory.
    destinations: SmallVec<[Node; 12]>,
    routes: Vec<Route>,
}

impl Section {
    #[inline(always)]
    fn search(&self, destination: Node) -> Option<usize> {
        match &self.destinations[..] {
            few if few.len() <= 16 => few.iter().position(|&other| other == destination),
            many => many.binary_search(&destination).ok(),
        }
    }

    fn insert(&mut self, route: Route) -> &mut Route {
        let index = self.destinations.partition_point(|&other| other < route.destination);
        self.destinations.insert(index, route.destination);
        self.routes.insert_mut(index, route)
    }

    fn remove(&mut self, destination: Node) -> Option<Route> {
        let index = self.search(destination)?;
        self.destinations.remove(index);
        Some(self.routes.remove(index))
    }
}

#[derive(Clone, Debug)]
#[repr(C)]
pub struct Table {
    /// The nodes that have said hello, and not been silent for too long since.
    neighbours: Section,
    others: Section,
    /// With so many entries, the next one sets off a search for some to forget.
    room: usize,
}

impl Table {
    pub fn new() -> Self {
        Self { neighbours: Section::default(), others: Section::default(), room: 4 }
    }

    #[inline]
    pub fn get(&mut self, destination: Node, now: Time) -> Option<&mut Route> {
        self.find(destination).map(|route| route.age(now))
    }

    #[inline]
    pub fn valid(&mut self, destination: Node, now: Time) -> Option<&mut Route> {
        self.find(destination).filter(|route| route.is_valid(now))
    }

    /// The entry for `destination`, as it stands.
    #[inline(always)]
    pub fn find(&mut self, destination: Node) -> Option<&mut Route> {
        match self.neighbours.search(destination) {
            Some(index) => Some(&mut self.neighbours.routes[index]),
            None => self.others.search(destination).map(|index| &mut self.others.routes[index]),
        }
    }

    /// The entry for `destination`; a new one is invalid.
    #[inline]
    pub fn entry(&mut self, destination: Node, now: Time, delete_period: Time) -> &mut Route {
        if let Some(index) = self.neighbours.search(destination) {
            return self.neighbours.routes[index].age(now);
        }
        match self.others.search(destination) {
            Some(index) => self.others.routes[index].age(now),
            None => self.insert(destination, now, delete_period).age(now),
        }
    }

    #[cold]
    fn insert(&mut self, destination: Node, now: Time, delete_period: Time) -> &mut Route {
        if self.len() == self.room {
            // A number that no other node has relied on can be forgotten, or every passer-by would stay for ever.
            self.others.routes.retain(|route| route.is_shared || !route.is_deleted(now, delete_period));
            self.others.destinations = self.others.routes.iter().map(|route| route.destination).collect();
            if self.len() == self.room {
                self.room *= 2;
            }
        }
        self.others.insert(Route { destination, ..Route::default() })
    }

    fn len(&self) -> usize {
        self.neighbours.routes.len() + self.others.routes.len()
    }

    pub fn neighbours(&self) -> &[Route] {
        &self.neighbours.routes
    }

    /// The entry of a neighbour, as it stands.
    #[inline]
    pub fn neighbour(&mut self, node: Node) -> Option<&mut Route> {
        self.neighbours.search(node).map(|index| &mut self.neighbours.routes[index])
    }

    /// Counts a node that is no neighbour as one, and gives its entry.
    #[cold]
    pub fn welcome(&mut self, node: Node, now: Time, delete_period: Time) -> &mut Route {
        let route = *self.entry(node, now, delete_period);
        self.others.remove(node);
        self.neighbours.insert(route)
    }

    /// Counts a node as a neighbour no longer. Its entry stays.
    pub fn dismiss(&mut self, node: Node) {
        self.neighbours.remove(node).into_iter().for_each(|route| _ = self.others.insert(route));
    }

    pub fn valid_through(&mut self, neighbour: Node, now: Time) -> impl Iterator<Item = &mut Route> {
        let routes = self.neighbours.routes.iter_mut().chain(&mut self.others.routes);
        routes.filter(move |route| route.next_hop == neighbour && route.is_valid(now))
    }

    /// Every entry, as a look-up at `now` would find it.
    pub fn routes(&self, now: Time) -> impl Iterator<Item = Route> {
        let mut routes = [&self.neighbours.routes[..], &self.others.routes].concat();
        routes.order_by(|a, b| a.destination.cmp(&b.destination));
        routes.into_iter().map(move |mut route| *route.age(now))
    }

    #[inline]
    pub fn prefetch_neighbours(&self) {
        prefetch(&self.neighbours);
    }

    #[inline]
    pub fn prefetch_entry(&self, neighbour: Node) {
        let index = self.neighbours.destinations.iter().filter(|&&other| other < neighbour).count();
        self.neighbours.routes.get(index).into_iter().for_each(prefetch);
    }
}
