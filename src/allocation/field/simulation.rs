//! Real tuples on the lossy tree, epoch by epoch.

use std::mem::take;
use std::sync::Arc;

use super::SensorField;
use super::ledger::Ledger;
use super::mote::Work;
use super::plan::Flow;
use super::radio::Radio;
use crate::allocation::Allocation;
use crate::allocation::metrics::{MEASURES, SCORED};
use crate::base::Order;
use crate::query::aggregate::{Key, Partial, Partials};
use crate::query::engine::Engine;
use crate::query::feed::Playback;
use crate::query::program::{EPOCH, Step, Tuple};
use crate::sim::{Observer, Record, Simulation, Solution, Time};

/// With fewer windows than this, the 5th percentile is simply the worst.
const FEW_WINDOWS: f64 = 20.0;

#[derive(Clone, Debug)]
pub enum Event {
    /// A mote has tried to get a message to its parent.
    Sent {
        from: usize,
        has_arrived: bool,
    },
    Row {
        sink: usize,
        tuple: Tuple,
    },
}

/// A tuple on its way to the base.
struct Message {
    region: usize,
    flow: usize,
    tuple: Tuple,
    /// The share of its reading that it accounts for: a reading sent in k flows counts 1/k in each.
    weight: f64,
}

#[derive(Clone, Debug)]
pub struct FieldSimulation {
    field: Arc<SensorField>,
    /// The flows of each region.
    plans: Arc<Vec<Vec<Flow>>>,
    /// One for each source.
    playbacks: Vec<Playback>,
    /// For each end and node: its partial states. Their tallies are the wanted readings in them, and their weight.
    held: Vec<Vec<Partials>>,
    radio: Radio,
    engine: Engine,
    /// One for each end.
    ledgers: Vec<Ledger>,
    /// The readings that have been delivered, or rightly filtered out.
    accounted: f64,
    now: Time,
}

impl FieldSimulation {
    /// `allocations` has one for each region, or one for them all.
    pub fn new(field: Arc<SensorField>, allocations: &[Allocation], replication: u32) -> Self {
        let (seed, plans, ends) = (field.run.seed_of(replication), field.plans(allocations), field.routes.ends.len());
        let start = |&source: &usize| Playback::new(&field.program.motes, field.query.name(source), seed);
        Self {
            playbacks: field.sources.iter().map(start).collect(),
            held: vec![vec![Partials::new(); field.node_count()]; ends],
            radio: Radio::new(&field, field.patience(&plans), Some(seed)),
            engine: Engine::new(&field.query),
            ledgers: vec![Ledger::default(); ends],
            accounted: 0.0,
            now: Time::ZERO,
            plans: plans.into(),
            field,
        }
    }

    /// The same run, in which nothing is lost.
    pub fn without_losses(self) -> Self {
        Self { radio: Radio::new(&self.field, 0.0, None), ..self }
    }

    /// When the source with this index next samples.
    fn due(&self, index: usize) -> Option<Time> {
        let (source, done) = (self.field.sources[index], self.playbacks[index].done);
        (done < self.field.epochs(source)).then(|| Time::from_seconds((done as f64 + 0.5) * self.field.period(source)))
    }

    /// When the next epoch is, if the run has another.
    pub fn next_time(&self) -> Option<Time> {
        (0..self.playbacks.len()).filter_map(|index| self.due(index)).min()
    }

    /// The next epoch of a source; the greatest there is, once it has ended.
    fn next_epoch(&self, source: usize) -> u64 {
        let index = self.field.sources.partition_point(|&other| other < source);
        self.due(index).map_or(u64::MAX, |_| self.field.program.first + self.playbacks[index].done)
    }

    fn run_epoch(&mut self, now: Time, observer: &mut dyn FnMut(Event)) {
        let field = &*self.field.clone();
        if self.now < field.run.warmup && now >= field.run.warmup {
            self.radio.work.fill(Work::default());
            self.ledgers.iter_mut().for_each(Ledger::restart);
            self.accounted = 0.0;
        }
        self.radio.start_epoch((now - self.now).seconds());
        self.now = now;
        let mut messages = Vec::new();
        let mut queues: Vec<Vec<(f64, usize)>> = vec![Vec::new(); field.node_count()];
        for (index, &source) in field.sources.iter().enumerate() {
            let Some(feed) = field.program.feed(source).filter(|_| self.due(index) == Some(now)) else { continue };
            let mut playback = take(&mut self.playbacks[index]);
            playback.next_epoch(&field.program, feed, &mut |mote, reading| {
                self.take_reading(field, source, mote, reading, &mut messages, &mut queues[mote]);
            });
            self.playbacks[index] = playback;
        }
        let marks: Vec<u64> = (field.routes.ends.iter())
            .map(|end| {
                end.routes.iter().map(|&route| self.next_epoch(field.routes.all[route].source)).min().unwrap_or(0)
            })
            .collect();
        self.climb(field, &messages, &mut queues, &marks, observer);
        for &(delay, index) in &queues[field.tree.base] {
            self.deliver_tuple(field, &messages[index], delay);
        }
        for ((ledger, end), mark) in self.ledgers.iter_mut().zip(&field.routes.ends).zip(marks) {
            ledger.close(end.window.first_open(mark), end.is_aggregate);
        }
        let mut engine = take(&mut self.engine);
        engine.close(&field.query, &field.program, &|source| self.next_epoch(source));
        engine.rows.drain(..).for_each(|(sink, tuple)| observer(Event::Row { sink, tuple }));
        self.engine = engine;
    }

    /// Runs the operators that are on the mote, and queues what they leave.
    fn take_reading(
        &mut self,
        field: &SensorField,
        source: usize,
        mote: usize,
        reading: &[f64],
        messages: &mut Vec<Message>,
        queue: &mut Vec<(f64, usize)>,
    ) {
        let (program, region, epoch) = (&field.program, field.regions.of[mote], reading[EPOCH] as u64);
        self.radio.work[mote].readings += 1.0;
        let mut sent = Vec::new();
        for (index, flow) in self.plans[region].iter().enumerate().filter(|(_, flow)| flow.source == source) {
            let (mut tuple, mut is_wanted) = (Vec::new(), false);
            for route in flow.routes.iter().map(|&route| &field.routes.all[route]) {
                reading.clone_into(&mut tuple);
                is_wanted = program.passes(&route.gates, &mut tuple);
                let windows = field.routes.ends[route.end].window.holding(epoch);
                windows.filter(|_| is_wanted).for_each(|window| self.ledgers[route.end].want(window));
            }
            reading.clone_into(&mut tuple);
            let windows = flow.merges.map_or(1, |end| field.routes.ends[end].window.holding(epoch).count());
            if windows > 0 && program.passes(&flow.gates, &mut tuple) {
                sent.push((index, tuple, is_wanted, windows as f64));
            }
        }
        self.accounted += f64::from(sent.is_empty());
        let weight = 1.0 / sent.len() as f64;
        for (index, tuple, is_wanted, windows) in sent {
            let flow = &self.plans[region][index];
            match flow.merges.and_then(|end| Some((end, program.aggregate(field.routes.ends[end].operator)?))) {
                Some((end, aggregate)) => {
                    aggregate.add(&mut self.held[end][mote], &tuple, [is_wanted.into(), weight / windows]);
                }
                None => {
                    queue.push((flow.delay, messages.len()));
                    messages.push(Message { region, flow: index, tuple, weight });
                }
            }
        }
    }

    /// Sends every tuple, and the states of the windows that close, from the leaves to the base. `queues` holds when
    /// each node has each message, and `marks` the next epoch of each end.
    fn climb(
        &mut self,
        field: &SensorField,
        messages: &[Message],
        queues: &mut [Vec<(f64, usize)>],
        marks: &[u64],
        observer: &mut dyn FnMut(Event),
    ) {
        let merging = self.plans.iter().flatten().filter(|flow| flow.merges.is_some());
        let mut children_done = vec![merging.fold(0.0, |delay, flow| flow.delay.max(delay)); queues.len()];
        for &mote in &field.tree.order {
            let mut queue = take(&mut queues[mote]);
            queue.order_by(|a, b| a.0.total_cmp(&b.0));
            for (ready, index) in queue {
                let Message { region, flow, .. } = messages[index];
                let sent = self.radio.send(field, mote, self.plans[region][flow].bits, ready);
                queues[sent.to].extend(sent.has_arrived.then_some((sent.ended, index)));
                observer(Event::Sent { from: mote, has_arrived: sent.has_arrived });
            }
            for (index, end) in field.routes.ends.iter().enumerate() {
                let Some(aggregate) = field.program.aggregate(end.operator) else { continue };
                while let Some((key, partial)) = aggregate.pop_closed(&mut self.held[index][mote], marks[index]) {
                    let sent = self.radio.send(field, mote, field.partial_bits(index), children_done[mote]);
                    children_done[sent.to] = sent.ended.max(children_done[sent.to]);
                    match (sent.has_arrived, sent.to == field.tree.base) {
                        (true, true) => self.deliver_partial(field, index, &key, &partial, sent.ended),
                        (true, false) => aggregate.merge(&mut self.held[index][sent.to], &key, &partial),
                        (false, _) => {}
                    }
                    observer(Event::Sent { from: mote, has_arrived: sent.has_arrived });
                }
            }
        }
    }

    /// The stream engine runs what the mote has left to do on each of the flow's routes.
    fn deliver_tuple(&mut self, field: &SensorField, message: &Message, delay: f64) {
        let (flow, epoch) = (&self.plans[message.region][message.flow], message.tuple[EPOCH] as u64);
        self.accounted += message.weight;
        for route in flow.routes.iter().map(|&route| &field.routes.all[route]) {
            let (mut tuple, end) = (message.tuple.clone(), &field.routes.ends[route.end]);
            let mut left = route.gates.iter().enumerate().filter(|(_, gate)| !flow.gates.contains(gate));
            let stopped_at = left.find(|(_, gate)| field.program.apply(gate.0, &mut tuple) != gate.1);
            if stopped_at.is_none() {
                let ledger = &mut self.ledgers[route.end];
                for window in end.window.holding(epoch) {
                    let early = (window * end.window.slide + end.window.size - 1 - epoch) as f64;
                    ledger.arrive(window, 1.0, delay - early * field.period(flow.source));
                }
                if !end.is_aggregate {
                    ledger.time(delay);
                }
            }
            if stopped_at.is_none_or(|(index, _)| index >= route.behind) {
                self.engine.push(&field.query, &field.program, end.operator, tuple);
            }
        }
    }

    /// Filters on the group's attributes that the aggregate has passed now run on its states.
    fn deliver_partial(&mut self, field: &SensorField, index: usize, key: &Key, partial: &Partial, delay: f64) {
        let (program, end) = (&field.program, &field.routes.ends[index]);
        let (Some(aggregate), route) = (program.aggregate(end.operator), &field.routes.all[end.routes[0]]) else {
            return;
        };
        self.ledgers[index].arrive(key[0], partial.tallies[0], delay);
        self.accounted += partial.tallies[1];
        let mut group = aggregate.group(key, program.names.len());
        let mut passed = route.gates[..route.behind]
            .iter()
            .filter(|gate| matches!(program.stages[gate.0].step, Step::Filter(_)) && !end.needs.contains(&gate.0));
        if passed.all(|gate| program.apply(gate.0, &mut group) == gate.1) {
            aggregate.merge(&mut self.engine.partials[end.operator], key, partial);
        }
    }
}

impl Simulation for FieldSimulation {
    type Event = Event;

    fn advance_to(&mut self, time: Time, observer: &mut impl Observer<Event>) {
        while let Some(now) = self.next_time().filter(|&next| next <= time) {
            self.run_epoch(now, &mut |event| observer.observe(now, event));
        }
    }

    /// A run shorter than half a period still has one epoch.
    fn end(&self) -> Time {
        let field = &self.field;
        let end = |&source: &usize| Time::from_seconds(field.epochs(source) as f64 * field.period(source));
        field.sources.iter().map(end).fold(field.run.duration, Time::max)
    }

    fn record(&self) -> Record {
        let (field, period) = (&self.field, self.field.shortest_period());
        let (duration, warmup) = (field.run.duration.seconds(), field.run.warmup.seconds());
        let seconds = period * ((duration / period).round().max(1.0) - (warmup / period - 0.5).ceil());
        let [lifetime, messages, energy] = field.costs(&|mote| {
            let Work { readings, transmissions, sending, hearing } = self.radio.work[mote];
            let [readings, transmissions, sending, hearing] =
                [readings, transmissions, sending, hearing].map(|sum| sum / seconds);
            Work { readings, transmissions, sending, hearing }
        });
        let ends = || self.ledgers.iter().zip(&field.routes.ends);
        // A reading counts once, however many windows hold it.
        let total = |part: fn(&Ledger) -> f64| {
            ends().map(|(ledger, end)| part(ledger) / end.window.overlap().max(1.0)).sum::<f64>()
        };
        let coverage = total(|ledger| ledger.arrived) / total(|ledger| ledger.wanted);
        let floor = self.ledgers.iter().map(Ledger::floor).fold(f64::NAN, f64::min);
        let latency = self.ledgers.iter().map(Ledger::latency).fold(f64::NAN, f64::max);
        let values = [lifetime, coverage, floor, self.accounted / seconds, latency, messages, energy];
        let measured: Vec<_> = SCORED.into_iter().zip(values).filter(|_| seconds > 0.0).collect();
        let is_short = self.ledgers.iter().any(|ledger| ledger.windows() < FEW_WINDOWS) && coverage < 1.0;
        let warning =
            "A run has fewer than 20 windows with readings, too few for a coverage floor. Lengthen the duration.";
        let findings = is_short.then(|| Box::new(Solution { warnings: vec![warning.into()], ..Solution::default() }));
        Record { findings, ..Record::new(MEASURES, &measured) }
    }
}
