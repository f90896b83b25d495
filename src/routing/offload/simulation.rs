//! The discrete-event simulation of Figure 3.

use std::collections::VecDeque;
use std::sync::Arc;

use super::metrics::{BACKLOG, CLUSTER_SHARE, DELAY, MEASURES, THROUGHPUT};
use super::{Policy, Settings, Station, gallager};
use crate::routing::queue::Load;
use crate::sim::{EventQueue, Observer, Purpose, Record, Run, Simulation, Stream, Time};

/// A queue counts the tuples past this many without storing them, so that its memory stays bounded.
const STORED: usize = 1 << 20;
/// An unstable system reports no delay, and stores only enough to keep the mix of sizes.
const STORED_IF_UNSTABLE: usize = 1 << 12;

/// What an observer hears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Happening {
    /// A tuple left this `[[sensor]]` for its first station.
    Emitted { tuple: u64, sensor: u32, to: Station },
    /// A station finished with a tuple.
    Served { tuple: u64, at: Station },
}

#[derive(Clone, Copy, Debug)]
struct Tuple {
    id: u64,
    born: Time,
    sensor: u32,
}

#[derive(Clone, Copy, Debug)]
enum Event {
    Arrival { sensor: u32 },
    Departure { station: Station, tuple: Tuple },
    Update,
}

#[derive(Clone, Debug)]
struct Queue {
    waiting: VecDeque<Tuple>,
    /// Waiting tuples that are counted but not stored.
    unstored: u64,
    busy: u32,
    service: Stream,
    /// What has arrived since the last update of online minimum delay.
    arrived: Load,
}

impl Queue {
    fn len(&self) -> u64 {
        self.waiting.len() as u64 + self.unstored + u64::from(self.busy)
    }

    fn take(&mut self) -> Option<Tuple> {
        let tuple = self.waiting.pop_front()?;
        if self.unstored > 0 {
            // A stand-in with the same size keeps the mix of sizes.
            self.unstored -= 1;
            self.waiting.push_back(tuple);
        }
        Some(tuple)
    }
}

/// Sums over the time after the warm-up.
#[derive(Clone, Debug, Default)]
struct Totals {
    emitted: u64,
    to_cluster: u64,
    finished: u64,
    timed: u64,
    delay: f64,
    tuple_seconds: f64,
    /// Whether some tuple was not stored, which leaves the delay unknown.
    has_lost_times: bool,
}

#[derive(Clone, Debug)]
pub struct OffloadSimulation {
    settings: Arc<Settings>,
    run: Run,
    events: EventQueue<Event>,
    queues: [Queue; 4],
    /// Each sensor's arrivals and routing choices.
    streams: Vec<(Stream, Stream)>,
    shares: Vec<f64>,
    next_id: u64,
    /// The tuples in the system, and since when there have been that many.
    present: (u64, Time),
    totals: Totals,
}

impl OffloadSimulation {
    pub fn new(settings: Arc<Settings>, run: &Run, replication: u32) -> Self {
        let seed = run.seed_of(replication);
        let queue = |station: Station| {
            let service = seed.stream(Purpose::SERVICE, station as u64);
            Queue { waiting: VecDeque::new(), unstored: 0, busy: 0, service, arrived: Load::default() }
        };
        let sensors = 0..settings.system.sensors.len() as u32;
        let streams =
            |sensor: u32| (seed.stream(Purpose::ARRIVALS, sensor.into()), seed.stream(Purpose::ROUTING, sensor.into()));
        let mut simulation = Self {
            run: *run,
            events: EventQueue::default(),
            queues: Station::ALL.map(queue),
            streams: sensors.clone().map(streams).collect(),
            shares: settings.system.stated_shares(),
            next_id: 0,
            present: (0, Time::ZERO),
            totals: Totals::default(),
            settings,
        };
        sensors.for_each(|sensor| simulation.schedule_arrival(Time::ZERO, sensor));
        if simulation.settings.policy == Policy::MinDelay {
            simulation.events.schedule(simulation.settings.update_period, Event::Update);
        }
        simulation
    }

    /// The tuples at each station, waiting or in service.
    pub fn lengths(&self) -> [u64; 4] {
        self.queues.each_ref().map(Queue::len)
    }

    /// The channels in use at each station.
    pub fn busy(&self) -> [u32; 4] {
        self.queues.each_ref().map(|queue| queue.busy)
    }

    /// The share of all tuples that the sensors now send to the cluster; backpressure has no such number.
    pub fn split(&self) -> Option<f64> {
        let system = &self.settings.system;
        (self.settings.policy != Policy::Backpressure)
            .then(|| system.traffic(&self.shares).cluster.tuples / system.total_rate())
    }

    fn schedule_arrival(&mut self, now: Time, sensor: u32) {
        let gap = self.streams[sensor as usize].0.exponential(1.0 / self.settings.system.sensors[sensor as usize].rate);
        self.events.schedule(now + Time::from_seconds(gap), Event::Arrival { sensor });
    }

    fn arrive(&mut self, now: Time, sensor: u32, observer: &mut impl Observer<Happening>) {
        self.schedule_arrival(now, sensor);
        let [uplink, manet, ..] = self.lengths();
        let chance = match self.settings.policy {
            Policy::Backpressure if manet == uplink => 0.5,
            Policy::Backpressure => f64::from(manet < uplink),
            Policy::MinDelay | Policy::Fixed => self.shares[sensor as usize],
        };
        let to = if self.streams[sensor as usize].1.chance(chance) { Station::Manet } else { Station::Uplink };
        if now >= self.run.warmup {
            self.totals.emitted += 1;
            self.totals.to_cluster += u64::from(to == Station::Manet);
        }
        let tuple = Tuple { id: self.next_id, born: now, sensor };
        self.next_id += 1;
        self.set_present(now, self.present.0 + 1);
        observer.observe(now, Happening::Emitted { tuple: tuple.id, sensor, to });
        self.join(to, tuple);
        self.serve(now, to);
    }

    fn depart(&mut self, now: Time, station: Station, tuple: Tuple, observer: &mut impl Observer<Happening>) {
        observer.observe(now, Happening::Served { tuple: tuple.id, at: station });
        self.queues[station as usize].busy -= 1;
        if let Some(next) = self.settings.system.next(station) {
            self.join(next, tuple);
            self.serve(now, next);
        } else {
            self.set_present(now, self.present.0 - 1);
            self.totals.finished += u64::from(now >= self.run.warmup);
            if tuple.born >= self.run.warmup {
                self.totals.timed += 1;
                self.totals.delay += (now - tuple.born).seconds();
            }
        }
        self.serve(now, station);
        if self.settings.policy == Policy::Backpressure {
            // A shorter queue may release a tuple that was held in front of it.
            self.serve(now, Station::Downlink);
            self.serve(now, Station::Manet);
        }
    }

    fn mean_service(&self, station: Station, tuple: Tuple) -> f64 {
        self.settings.system.service_time(station, self.settings.system.sensors[tuple.sensor as usize].size)
    }

    fn join(&mut self, station: Station, tuple: Tuple) {
        let load = Load::of(1.0, self.mean_service(station, tuple));
        let queue = &mut self.queues[station as usize];
        queue.arrived = queue.arrived + load;
        if queue.waiting.len() < if self.settings.is_stable { STORED } else { STORED_IF_UNSTABLE } {
            queue.waiting.push_back(tuple);
        } else {
            queue.unstored += 1;
            self.totals.has_lost_times = true;
        }
    }

    /// Starts as many waiting tuples as there are free channels, unless backpressure holds them.
    fn serve(&mut self, now: Time, station: Station) {
        let index = station as usize;
        let next = self.settings.system.next(station).filter(|_| self.settings.policy == Policy::Backpressure);
        if next.is_some_and(|next| self.queues[next as usize].len() >= self.queues[index].len()) {
            return;
        }
        while self.queues[index].busy < self.settings.system.channels[index] {
            let Some(tuple) = self.queues[index].take() else { return };
            let mean = self.mean_service(station, tuple);
            self.queues[index].busy += 1;
            let time = Time::from_seconds(self.queues[index].service.exponential(mean));
            self.events.schedule(now + time, Event::Departure { station, tuple });
        }
    }

    /// One iteration of Gallager's algorithm, on the arrivals that each queue counted in the last period.
    fn update(&mut self, now: Time) {
        let Settings { system, update_period, step, .. } = &*self.settings;
        let loads =
            self.queues.each_mut().map(|queue| std::mem::take(&mut queue.arrived) * (1.0 / update_period.seconds()));
        gallager::update(system, &loads, *step, &mut self.shares);
        self.events.schedule(now + *update_period, Event::Update);
    }

    fn set_present(&mut self, now: Time, count: u64) {
        self.totals.tuple_seconds = self.tuple_seconds(now);
        self.present = (count, now);
    }

    fn tuple_seconds(&self, now: Time) -> f64 {
        let (count, since) = self.present;
        self.totals.tuple_seconds + count as f64 * (now - since.max(self.run.warmup)).seconds()
    }
}

impl Simulation for OffloadSimulation {
    type Event = Happening;

    fn advance_to(&mut self, time: Time, observer: &mut impl Observer<Happening>) {
        while let Some((now, event)) = self.events.pop_until(time.min(self.end())) {
            match event {
                Event::Arrival { sensor } => self.arrive(now, sensor, observer),
                Event::Departure { station, tuple } => self.depart(now, station, tuple, observer),
                Event::Update => self.update(now),
            }
        }
    }

    fn end(&self) -> Time {
        self.run.duration
    }

    fn record(&self) -> Record {
        let (totals, seconds) = (&self.totals, self.run.measured_seconds());
        let mut values = vec![
            (CLUSTER_SHARE, totals.to_cluster as f64 / totals.emitted as f64),
            (THROUGHPUT, totals.finished as f64 / seconds),
        ];
        // In an unstable system these would only measure how long the run was.
        if self.settings.is_stable {
            values.push((BACKLOG, self.tuple_seconds(self.end()) / seconds));
            values.extend((!totals.has_lost_times).then_some((DELAY, totals.delay / totals.timed as f64)));
        }
        Record::new(MEASURES, &values)
    }
}
