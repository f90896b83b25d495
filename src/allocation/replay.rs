//! What the page needs to replay a run: its course from end to end, and the field in any window of its time.

use serde::{Deserialize, Serialize};

use super::field::journey::{Event, Journey};
use super::field::simulation::FieldSimulation;
use super::running::log::{Interval, Note};
use super::running::settings::Policy;
use super::running::simulation::RunningSimulation;
use crate::sim::{Simulation, Time};

/// A larger field is not replayed mote by mote.
pub const MOST_NODES: usize = 5000;
/// A window shows about so many epochs, and so many journeys of each.
const BEATS: f64 = 12.0;
const MOST_JOURNEYS: usize = 400;

/// One run of the running system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Course {
    pub sites: Vec<String>,
    pub log: Vec<Note>,
    pub intervals: Vec<Interval>,
    /// The same without the optimizers, unless they do not run anyway.
    pub fixed: Option<Vec<Interval>>,
}

impl Course {
    pub fn new(mut run: RunningSimulation) -> Self {
        run.advance_to(run.end(), &mut ());
        let fixed = || run.static_twin().as_ref().unwrap_or(&run).intervals().to_vec();
        Self {
            sites: run.field.sites.layout.sites.iter().map(|site| site.name.clone()).collect(),
            intervals: run.intervals().to_vec(),
            fixed: (run.policy == Policy::Adaptive).then(fixed),
            log: run.log,
        }
    }
}

/// The field in one epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Beat {
    /// In seconds.
    pub time: f64,
    /// Each node's parent, and the chance that one transmission reaches it.
    pub hops: Vec<Option<(usize, f64)>>,
    pub down: Vec<bool>,
    /// Each node's mean amperes so far.
    pub currents: Vec<f64>,
    /// A sample, in a large field.
    pub journeys: Vec<Journey>,
    /// All its journeys, and those that ended in a loss.
    pub counts: [usize; 2],
}

/// Some epochs, in order. Where there are too many to show, each stands for those around it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window(pub Vec<Beat>);

impl Window {
    /// `simulation` stands at `from`, and `field` finds the field in it.
    pub fn record<S: Simulation<Event = Event>>(
        mut simulation: S,
        field: fn(&S) -> &FieldSimulation,
        [from, to]: [Time; 2],
    ) -> Self {
        // A power of two, so that windows which overlap choose the same epochs.
        let slot = libm::exp2(libm::log2((to - from).seconds().max(1e-9) / BEATS).ceil());
        let (mut beats, mut events, mut busiest) = (Vec::<Beat>::new(), Vec::new(), 0);
        let is_shown = field(&simulation).field.node_count() <= MOST_NODES;
        while let Some(time) = field(&simulation).next_time().filter(|&time| is_shown && time <= to) {
            events.clear();
            simulation.advance_to(time, &mut events);
            let journeys = events
                .iter()
                .filter_map(|(_, event)| if let Event::Ended(journey) = event { Some(*journey) } else { None });
            let moving = journeys.clone().filter(|journey| journey.from != journey.to).count();
            // The first epoch of a slot stands for it, unless a later one has far more going on, as when windows close.
            if beats.last().is_some_and(|last| (last.time / slot).floor() == (time.seconds() / slot).floor()) {
                if 2 * moving <= 3 * busiest {
                    continue;
                }
                beats.pop();
            }
            let (now, count) = (field(&simulation), journeys.clone().count());
            busiest = moving;
            beats.push(Beat {
                time: time.seconds(),
                hops: now.field.tree.hops.iter().map(|hop| hop.map(|hop| (hop.parent, hop.delivery))).collect(),
                down: now.field.tree.down(),
                currents: now.currents(),
                counts: [count, journeys.clone().filter(|journey| journey.fate.is_loss()).count()],
                journeys: journeys.step_by(count.div_ceil(MOST_JOURNEYS).max(1)).collect(),
            });
        }
        Self(beats)
    }

    /// The epoch that shows the field at a second: the last up to then, unless the field has changed `since`.
    pub fn at(&self, time: f64, since: f64) -> Option<&Beat> {
        let last = self.0.iter().rfind(|beat| (since..=time).contains(&beat.time));
        last.or(self.0.iter().find(|beat| beat.time > time)).or(self.0.last())
    }
}
