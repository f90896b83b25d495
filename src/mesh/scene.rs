//! What the page needs to draw a mesh point and to replay it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::metrics::Cause;
use super::simulation::{Happening, MeshSimulation};
use super::{Settings, placement};
use crate::network::{Node, Position};
use crate::sim::{Observer, Run, Simulation, Time};

/// More links than this would only blacken the picture.
const MOST_LINKS: usize = 20_000;
/// A window follows about this many tuples.
const FOLLOWED: f64 = 60.0;
/// The failures and recoveries that a window holds.
const MOST_CHANGES: usize = 50_000;
const TALLIES: u32 = 240;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub ids: Vec<String>,
    pub positions: Vec<Position>,
    pub links: Vec<(Node, Node)>,
    pub link_count: usize,
    /// Each stage's name and the nodes of its replicas, from the source to the sink.
    pub stages: Vec<(String, Vec<Node>)>,
    /// The mean seconds up and down, if nodes fail at random.
    pub spells: Option<(f64, f64)>,
    pub rate: f64,
    pub duration: f64,
}

impl Scene {
    pub fn new(settings: &Settings, run: &Run, replication: u32) -> Self {
        let Settings { network, churn, .. } = settings;
        let link_count = network.links().count();
        let names = settings.stages.iter().map(|stage| stage.name.clone());
        Self {
            ids: network.nodes().map(|node| network.id(node).to_owned()).collect(),
            positions: network.drawn_positions(),
            links: if link_count <= MOST_LINKS { network.links().collect() } else { Vec::new() },
            link_count,
            stages: names.zip(placement::place(settings, run.seed_of(replication))).collect(),
            spells: churn.is_random().then(|| (churn.mean_up(), churn.mean_down())),
            rate: settings.rate,
            duration: run.duration.seconds(),
        }
    }
}

/// A stretch of one run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Window {
    /// The nodes that are down at its start.
    pub down: Vec<Node>,
    /// When a node came up (true) or went down.
    pub changes: Vec<(f64, Node, bool)>,
    /// Whether there were more changes than a window holds.
    pub is_cut_short: bool,
    /// The tuples that are followed, oldest first.
    pub journeys: Vec<Journey>,
    /// The tuples sent, delivered and dropped, at even steps of time.
    pub tallies: Vec<(f64, [u64; 3])>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Journey {
    pub born: f64,
    /// The nodes that it was sent to, the source first, each with the stage that it had passed on the way there.
    pub path: Vec<(Node, u32)>,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    InFlight,
    Delivered,
    Dropped(Cause),
}

impl Window {
    /// Runs `simulation`, which stands at `from`, on to `to`.
    pub fn record(mut simulation: MeshSimulation, settings: &Settings, from: Time, to: Time) -> Self {
        let seconds = (to - from).seconds();
        let down = (0..).zip(simulation.is_up()).filter(|(_, is_up)| !**is_up).map(|(node, _)| node).collect();
        let every = (settings.rate * seconds / FOLLOWED).ceil().max(1.0) as u64;
        let mut follower = Follower { every, window: Self { down, ..Self::default() }, journeys: BTreeMap::new() };
        for index in 0..=TALLIES {
            let time = from + Time::from_seconds(seconds * f64::from(index) / f64::from(TALLIES));
            simulation.advance_to(time, &mut follower);
            follower.window.tallies.push((time.seconds(), simulation.counts()));
        }
        Self { journeys: follower.journeys.into_values().collect(), ..follower.window }
    }

    /// Whether each of so many nodes is up at `time`.
    pub fn states(&self, nodes: usize, time: f64) -> Vec<bool> {
        let mut states = vec![true; nodes];
        self.down.iter().for_each(|&node| states[node as usize] = false);
        for &(_, node, is_up) in self.changes.iter().take_while(|change| change.0 <= time) {
            states[node as usize] = is_up;
        }
        states
    }

    /// The tuples sent, delivered and dropped by `time`.
    pub fn tally(&self, time: f64) -> [u64; 3] {
        let past = self.tallies.partition_point(|tally| tally.0 <= time);
        self.tallies.get(past.saturating_sub(1)).map_or([0; 3], |tally| tally.1)
    }
}

struct Follower {
    every: u64,
    window: Window,
    journeys: BTreeMap<u64, Journey>,
}

impl Follower {
    fn update(&mut self, tuple: u64, change: impl FnOnce(&mut Journey)) {
        self.journeys.get_mut(&tuple).map(change);
    }
}

impl Observer<Happening> for Follower {
    fn observe(&mut self, time: Time, happening: Happening) {
        match happening {
            Happening::NodeChanged { .. } if self.window.changes.len() == MOST_CHANGES => {
                self.window.is_cut_short = true
            }
            Happening::NodeChanged { node, is_up } => self.window.changes.push((time.seconds(), node, is_up)),
            Happening::Emitted { tuple, node } if tuple.is_multiple_of(self.every) => {
                self.journeys
                    .insert(tuple, Journey { born: time.seconds(), path: vec![(node, 0)], fate: Fate::InFlight });
            }
            Happening::Emitted { .. } => {}
            Happening::Hopped { tuple, stage, to } => self.update(tuple, |journey| journey.path.push((to, stage))),
            Happening::Delivered { tuple } => self.update(tuple, |journey| journey.fate = Fate::Delivered),
            Happening::Dropped { tuple, cause } => self.update(tuple, |journey| journey.fate = Fate::Dropped(cause)),
        }
    }
}
