//! Tuples routed hop by hop through the replicas, while nodes fail and recover.

use std::sync::Arc;

use super::metrics::{self, Cause};
use super::routes::Routes;
use super::{Settings, placement};
use crate::network::Node;
use crate::network::churn::Spells;
use crate::query::Arrivals;
use crate::sim::{EventQueue, Observer, Purpose, Record, Run, Simulation, Stream, Time};

/// What an observer hears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    NodeChanged {
        node: Node,
        is_up: bool,
    },
    Emitted {
        tuple: u64,
        node: Node,
    },
    /// A tuple that has passed `stage` sets out for the next node.
    Hopped {
        tuple: u64,
        stage: u32,
        to: Node,
    },
    Delivered {
        tuple: u64,
    },
    Dropped {
        tuple: u64,
        cause: Cause,
    },
}

#[derive(Clone, Copy, Debug)]
struct Tuple {
    id: u64,
    born: Time,
    /// The last stage that it has passed.
    stage: u32,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Outage { node: Node, begins: bool },
    SpellEnds { node: Node },
    Emission,
    Landing { node: Node, tuple: Tuple },
}

/// Counts of the tuples born after the warm-up, and of all frames.
#[derive(Clone, Debug, Default)]
struct Totals {
    sent: u64,
    connected: u64,
    delivered: u64,
    dropped: [u64; Cause::ALL.len()],
    latency: f64,
    frames: u64,
}

#[derive(Clone, Debug)]
pub struct MeshSimulation {
    settings: Arc<Settings>,
    run: Run,
    hosts: Vec<Vec<Node>>,
    events: EventQueue<Event>,
    /// `None` for a node that does not fail at random.
    spells: Vec<Option<Spells>>,
    /// The listed outages that each node is in.
    outages: Vec<u32>,
    is_up: Vec<bool>,
    routes: Routes,
    arrivals: Stream,
    next_id: u64,
    totals: Totals,
}

impl MeshSimulation {
    pub fn new(settings: Arc<Settings>, run: &Run, replication: u32) -> Self {
        let Settings { network, churn, stages, .. } = &*settings;
        let seed = run.seed_of(replication);
        let hosts = placement::place(&settings, seed);
        let mut events = EventQueue::default();
        // These go in first, so a tuple meets an outage that begins or ends at the very instant it moves.
        for outage in &churn.outages {
            events.schedule(outage.from, Event::Outage { node: outage.node, begins: true });
            events.schedule(outage.to, Event::Outage { node: outage.node, begins: false });
        }
        let ends = [hosts[0][0], hosts[stages.len() - 1][0]];
        let spells = network.nodes().map(|node| {
            let fails = churn.dynamicity > 0.0 && (churn.endpoints_fail || !ends.contains(&node));
            let mut spells = fails.then(|| Spells::new(churn, seed, network.id(node)))?;
            if churn.is_random() {
                events.schedule(spells.draw(churn), Event::SpellEnds { node });
            }
            Some(spells)
        });
        let spells: Vec<Option<Spells>> = spells.collect();
        let mut simulation = Self {
            run: *run,
            hosts,
            events,
            is_up: spells.iter().map(|spells| spells.as_ref().is_none_or(|spells| spells.is_up)).collect(),
            spells,
            outages: vec![0; network.node_count()],
            routes: Routes::new(network, stages.len()),
            arrivals: seed.named_stream(Purpose::ARRIVALS, &stages[0].name),
            next_id: 0,
            totals: Totals::default(),
            settings,
        };
        simulation.schedule_emission(Time::ZERO);
        simulation
    }

    pub fn is_up(&self) -> &[bool] {
        &self.is_up
    }

    /// The tuples that were sent, delivered and dropped so far, after the warm-up.
    pub fn counts(&self) -> [u64; 3] {
        [self.totals.sent, self.totals.delivered, self.totals.dropped.iter().sum()]
    }

    fn schedule_emission(&mut self, now: Time) {
        let time = match self.settings.arrivals {
            Arrivals::Periodic => Time::from_seconds((self.next_id as f64 + 0.5) / self.settings.rate),
            Arrivals::Poisson => now + Time::from_seconds(self.arrivals.exponential(1.0 / self.settings.rate)),
        };
        if time < self.run.duration {
            self.events.schedule(time, Event::Emission);
        }
    }

    fn end_spell(&mut self, now: Time, node: Node) {
        let Some(spells) = &mut self.spells[node as usize] else { return };
        spells.is_up = !spells.is_up;
        self.events.schedule(now + spells.draw(&self.settings.churn), Event::SpellEnds { node });
    }

    fn update_node(&mut self, now: Time, node: Node, observer: &mut impl Observer<Happening>) {
        let index = node as usize;
        let is_up = self.outages[index] == 0 && self.spells[index].as_ref().is_none_or(|spells| spells.is_up);
        if is_up != self.is_up[index] {
            self.is_up[index] = is_up;
            self.routes.forget();
            observer.observe(now, Happening::NodeChanged { node, is_up });
        }
    }

    fn emit(&mut self, now: Time, observer: &mut impl Observer<Happening>) {
        let (tuple, node) = (Tuple { id: self.next_id, born: now, stage: 0 }, self.hosts[0][0]);
        self.next_id += 1;
        self.schedule_emission(now);
        self.routes.refresh(0, &self.settings.network, &self.hosts, &self.is_up);
        if self.is_counted(tuple) {
            self.totals.sent += 1;
            self.totals.connected += u64::from(self.routes.reaches_sink(node));
        }
        observer.observe(now, Happening::Emitted { tuple: tuple.id, node });
        if self.is_up[node as usize] {
            self.forward(now, node, tuple, observer)
        } else {
            self.lose(now, tuple, Cause::SourceDown, observer)
        }
    }

    /// Handles a tuple at a node that is up.
    fn forward(&mut self, now: Time, node: Node, mut tuple: Tuple, observer: &mut impl Observer<Happening>) {
        let network = &self.settings.network;
        // When cost is hops, passing a replica that is at hand never makes the rest of the way longer.
        while self.hosts.get(tuple.stage as usize + 1).is_some_and(|hosts| hosts.contains(&node)) {
            tuple.stage += 1;
        }
        let stage = tuple.stage as usize;
        if stage == self.hosts.len() - 1 {
            if self.is_counted(tuple) {
                self.totals.delivered += 1;
                self.totals.latency += (now - tuple.born).seconds();
            }
            return observer.observe(now, Happening::Delivered { tuple: tuple.id });
        }
        self.routes.refresh(stage, network, &self.hosts, &self.is_up);
        match self.routes.next_hop(stage, node, network) {
            Some(to) => {
                self.totals.frames += 1;
                observer.observe(now, Happening::Hopped { tuple: tuple.id, stage: tuple.stage, to });
                self.events.schedule(now + self.settings.stages[stage].hop_time, Event::Landing { node: to, tuple });
            }
            None if self.routes.reaches_sink(node) => self.lose(now, tuple, Cause::NoReplica, observer),
            None => self.lose(now, tuple, Cause::NoRoute, observer),
        }
    }

    fn lose(&mut self, now: Time, tuple: Tuple, cause: Cause, observer: &mut impl Observer<Happening>) {
        self.totals.dropped[cause as usize] += u64::from(self.is_counted(tuple));
        observer.observe(now, Happening::Dropped { tuple: tuple.id, cause });
    }

    fn is_counted(&self, tuple: Tuple) -> bool {
        tuple.born >= self.run.warmup
    }
}

impl Simulation for MeshSimulation {
    type Event = Happening;

    fn advance_to(&mut self, time: Time, observer: &mut impl Observer<Happening>) {
        while let Some((now, event)) = self.events.pop_until(time.min(self.end())) {
            match event {
                Event::Outage { node, begins } => {
                    let outages = &mut self.outages[node as usize];
                    *outages = if begins { *outages + 1 } else { *outages - 1 };
                    self.update_node(now, node, observer);
                }
                Event::SpellEnds { node } => {
                    self.end_spell(now, node);
                    self.update_node(now, node, observer);
                }
                Event::Emission => self.emit(now, observer),
                Event::Landing { node, tuple } if self.is_up[node as usize] => self.forward(now, node, tuple, observer),
                Event::Landing { tuple, .. } => self.lose(now, tuple, Cause::NodeDown, observer),
            }
        }
    }

    fn end(&self) -> Time {
        self.run.duration + self.settings.drain
    }

    fn record(&self) -> Record {
        let totals = &self.totals;
        let [sent, delivered, dropped] = self.counts().map(|count| count as f64);
        let is_in_flight = |event: &&Event| matches!(event, Event::Landing { tuple, .. } if self.is_counted(*tuple));
        let mut values = vec![
            (metrics::DELIVERY, delivered / sent),
            (metrics::CEILING, totals.connected as f64 / sent),
            (metrics::LATENCY, totals.latency / delivered),
            (metrics::THROUGHPUT, delivered / self.run.measured_seconds()),
            (metrics::FRAMES, totals.frames as f64),
            (metrics::SENT, sent),
            (metrics::DELIVERED, delivered),
            (metrics::DROPPED, dropped),
            (metrics::IN_FLIGHT, self.events.pending().filter(is_in_flight).count() as f64),
            (metrics::DUPLICATES, 0.0),
        ];
        values.extend(Cause::ALL.map(|cause| (cause.measure(), totals.dropped[cause as usize] as f64)));
        Record::new(metrics::MEASURES, &values)
    }
}
