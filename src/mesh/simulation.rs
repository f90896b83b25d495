//! Tuples on their way through the replicas, while nodes move, fail and recover.
//!
//! The [`World`] says who is up and linked, the [`Carrier`] takes a tuple from one node to another, and this file
//! decides where it goes next. Of events at one instant, the world's come first, then the source's, then the carrier's.

use std::sync::Arc;

use super::aodv::Datagram;
use super::carrier::{Carrier, Outcome, Packet, Signal};
use super::metrics::{self, Cause};
use super::routes::Routes;
use super::{Settings, placement};
use crate::network::{Change, Node, World};
use crate::query::Arrivals;
use crate::sim::{Histogram, Observer, Purpose, Record, Run, Simulation, Solution, Stream, Time};

/// What an observer hears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    Changed(Change),
    Emitted { tuple: u64, node: Node },
    Aired(Signal<Tuple>),
    Delivered { tuple: u64 },
    Dropped { tuple: u64, cause: Cause },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tuple {
    pub id: u64,
    born: Time,
    /// The last stage that it has passed.
    pub stage: u32,
}

/// Counts of the tuples born after the warm-up.
#[derive(Clone, Debug, Default)]
struct Totals {
    sent: u64,
    connected: u64,
    /// Those that had a way through every operator when they were emitted.
    routable: u64,
    delivered: u64,
    dropped: [u64; Cause::ALL.len()],
    latency: f64,
    latencies: Histogram,
}

#[derive(Clone, Debug)]
pub struct MeshSimulation {
    settings: Arc<Settings>,
    run: Run,
    replication: u32,
    hosts: Vec<Vec<Node>>,
    world: World,
    carrier: Carrier<Tuple>,
    routes: Routes,
    arrivals: Stream,
    next_emission: Time,
    /// Before this instant the world does not change, and the run does not pause.
    calm_until: Time,
    next_id: u64,
    totals: Totals,
}

impl MeshSimulation {
    pub fn new(settings: Arc<Settings>, run: &Run, replication: u32) -> Self {
        let Settings { network, churn, stages, .. } = &*settings;
        let seed = run.seed_of(replication);
        let hosts = placement::place(&settings, seed);
        let world = World::new(network, settings.links(seed), churn, &[hosts[0][0], hosts[stages.len() - 1][0]], seed);
        let mut simulation = Self {
            run: *run,
            replication,
            hosts,
            carrier: Carrier::new(&settings.radio, settings.aodv.as_ref(), &world, seed),
            world,
            routes: Routes::new(network.node_count(), stages.len()),
            arrivals: seed.named_stream(Purpose::ARRIVALS, &stages[0].name),
            next_emission: Time::ZERO,
            calm_until: Time::ZERO,
            next_id: 0,
            totals: Totals::default(),
            settings,
        };
        simulation.schedule_emission();
        simulation
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn carrier(&self) -> &Carrier<Tuple> {
        &self.carrier
    }

    /// When the next event is due.
    pub fn next_time(&self) -> Time {
        self.world.next_time().min(self.next_emission).min(self.carrier.next_time())
    }

    /// The tuples that were sent, delivered and dropped so far, after the warm-up.
    pub fn counts(&self) -> [u64; 3] {
        [self.totals.sent, self.totals.delivered, self.totals.dropped.iter().sum()]
    }

    fn schedule_emission(&mut self) {
        let time = match self.settings.arrivals {
            Arrivals::Periodic => Time::from_seconds((self.next_id as f64 + 0.5) / self.settings.rate),
            Arrivals::Poisson => {
                self.next_emission + Time::from_seconds(self.arrivals.exponential(1.0 / self.settings.rate))
            }
        };
        self.next_emission = if time < self.run.duration { time } else { Time::NEVER };
    }

    fn change_world(&mut self, now: Time, observer: &mut impl Observer<Happening>) {
        let Some(change) = self.world.step(&self.settings.churn) else { return };
        self.routes.forget();
        observer.observe(now, Happening::Changed(change));
        if let Change::Node { node, .. } = change {
            self.carrier.node_changed(now, node, &self.world, &mut listener(observer));
        }
    }

    fn emit(&mut self, now: Time, observer: &mut impl Observer<Happening>) {
        let (tuple, node) = (Tuple { id: self.next_id, born: now, stage: 0 }, self.hosts[0][0]);
        self.next_id += 1;
        self.schedule_emission();
        self.routes.refresh(0, &self.world, &self.hosts);
        if self.is_counted(tuple) {
            self.totals.sent += 1;
            self.totals.connected += u64::from(self.routes.reaches_sink(node));
            self.totals.routable += u64::from(self.routes.hops(0, node).is_some());
        }
        observer.observe(now, Happening::Emitted { tuple: tuple.id, node });
        if self.world.is_up(node) {
            self.forward(now, node, tuple, observer)
        } else {
            self.lose(now, tuple, Cause::SourceDown, observer)
        }
    }

    /// Handles a tuple at a node that is up. The ideal protocol brings it here at every hop, and AODV at every replica.
    fn forward(&mut self, mut now: Time, mut node: Node, mut tuple: Tuple, observer: &mut impl Observer<Happening>) {
        let quiet_until = self.calm_until.min(self.next_emission);
        while let Some(destination) = self.choose(now, node, &mut tuple, observer) {
            let bits = self.settings.stages[tuple.stage as usize].bits;
            let Some(landing) = self.carrier.hop_at_once(now, quiet_until, node, bits) else {
                let datagram = Datagram { source: node, destination, bits, cargo: tuple };
                return self.carrier.send(now, datagram, &self.world, &mut listener(observer));
            };
            observer.observe(now, Happening::Aired(Signal::Hop { cargo: tuple, to: destination }));
            (now, node) = (landing, destination);
        }
    }

    /// Passes a tuple through the replicas at `node`, and gives where it goes next, unless its way ends here.
    #[inline]
    fn choose(
        &mut self,
        now: Time,
        node: Node,
        tuple: &mut Tuple,
        observer: &mut impl Observer<Happening>,
    ) -> Option<Node> {
        // When cost is hops, passing a replica that is at hand never makes the rest of the way longer.
        while self.hosts.get(tuple.stage as usize + 1).is_some_and(|hosts| hosts.contains(&node)) {
            tuple.stage += 1;
        }
        let stage = tuple.stage as usize;
        if stage == self.hosts.len() - 1 {
            self.deliver(now, *tuple, observer);
            return None;
        }
        self.routes.refresh(stage, &self.world, &self.hosts);
        let next = match self.carrier.finds_routes() {
            true => self.routes.next_replica(stage, node, &self.world, &self.hosts[stage + 1]),
            false => self.routes.next_hop(stage, node, &self.world),
        };
        if next.is_none() {
            let cause = if self.routes.reaches_sink(node) { Cause::NoReplica } else { Cause::NoRoute };
            self.lose(now, *tuple, cause, observer);
        }
        next
    }

    fn deliver(&mut self, now: Time, tuple: Tuple, observer: &mut impl Observer<Happening>) {
        if self.is_counted(tuple) {
            self.totals.delivered += 1;
            self.totals.latency += (now - tuple.born).seconds();
            self.totals.latencies.add(now - tuple.born);
        }
        observer.observe(now, Happening::Delivered { tuple: tuple.id });
    }

    /// Takes up all that the last event has brought about.
    #[inline]
    fn settle(&mut self, now: Time, observer: &mut impl Observer<Happening>) {
        loop {
            let outcome = self.carrier.next_outcome(now, &self.world, &mut listener(observer));
            match outcome {
                Some(Outcome::Arrived(node, tuple)) => self.forward(now, node, tuple, observer),
                Some(Outcome::Lost(tuple, cause)) => self.lose(now, tuple, cause, observer),
                None => return,
            }
        }
    }

    fn lose(&mut self, now: Time, tuple: Tuple, cause: Cause, observer: &mut impl Observer<Happening>) {
        self.totals.dropped[cause as usize] += u64::from(self.is_counted(tuple));
        observer.observe(now, Happening::Dropped { tuple: tuple.id, cause });
    }

    fn is_counted(&self, tuple: Tuple) -> bool {
        tuple.born >= self.run.warmup
    }

    /// Found by looking for them, and not by subtraction, so that the counts can be checked against each other.
    fn in_flight(&self) -> usize {
        let mut count = self.carrier.waiting().filter(|datagram| self.is_counted(datagram.cargo)).count();
        self.carrier.visit_queued(&mut |_, packet| {
            count += usize::from(matches!(packet, Packet::Data(datagram) if self.is_counted(datagram.cargo)));
        });
        count
    }
}

fn listener(observer: &mut impl Observer<Happening>) -> impl FnMut(Time, Signal<Tuple>) {
    |now, signal| observer.observe(now, Happening::Aired(signal))
}

impl Simulation for MeshSimulation {
    type Event = Happening;

    fn advance_to(&mut self, time: Time, observer: &mut impl Observer<Happening>) {
        let (last, mut next_change) = (time.min(self.end()), self.world.next_time());
        loop {
            self.calm_until = next_change.min(last);
            let mut now = next_change.min(self.next_emission).min(self.carrier.next_time());
            if now > last {
                return;
            } else if now == next_change {
                self.change_world(now, observer);
                next_change = self.world.next_time();
            } else if now == self.next_emission {
                self.emit(now, observer);
            } else {
                now = self.carrier.step(
                    now,
                    self.calm_until.min(self.next_emission),
                    &self.world,
                    &mut listener(observer),
                );
            }
            self.settle(now, observer);
        }
    }

    fn end(&self) -> Time {
        self.run.duration + self.settings.drain
    }

    fn record(&self) -> Record {
        let (totals, traffic) = (&self.totals, self.carrier.traffic());
        let [sent, delivered, dropped] = self.counts().map(|count| count as f64);
        let mut values = vec![
            (metrics::DELIVERY, delivered / sent),
            (metrics::CEILING, totals.connected as f64 / sent),
            (metrics::LATENCY, totals.latency / delivered),
            (metrics::THROUGHPUT, delivered / self.run.measured_seconds()),
            (metrics::SENT, sent),
            (metrics::DELIVERED, delivered),
            (metrics::DROPPED, dropped),
            (metrics::IN_FLIGHT, self.in_flight() as f64),
            (metrics::DUPLICATES, 0.0),
        ];
        values.extend(Cause::ALL.map(|cause| (cause.measure(), totals.dropped[cause as usize] as f64)));
        let percentiles = metrics::PERCENTILES.into_iter();
        values.extend(
            percentiles.filter_map(|(percent, measure)| Some((measure, totals.latencies.percentile(percent)?))),
        );
        values.extend(traffic.totals(self.end()));
        if !self.settings.is_ideal() {
            values.push((metrics::IDEAL_DELIVERY, totals.routable as f64 / sent));
            values.extend(traffic.breakdown());
        }
        let findings = (self.replication == 0).then(|| {
            let mut findings = Box::<Solution>::default();
            findings.describe("load", traffic.loads(&self.settings.network, self.end()));
            findings
        });
        Record { findings, ..Record::new(metrics::MEASURES, &values) }
    }
}
