//! Shows one run of one point: what stands still in it, and any window of its time.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::mesh::simulation::MeshSimulation;
use crate::routing::offload::simulation::OffloadSimulation;
use crate::scenario::{Model, Point, Scenario};
use crate::sim::{Simulation, Time};
use crate::{allocation, mesh, routing::offload};

/// A run is cut into this many parts, and the state at the start of each is kept once it has been reached.
const CHECKPOINTS: u64 = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scene {
    Allocation(Rc<allocation::scene::Scene>),
    Offload(Rc<offload::scene::Scene>),
    Mesh(Rc<mesh::scene::Scene>),
}

impl Scene {
    /// The seconds that a replay covers, and how many of them make a second that the eye can follow.
    pub fn timeline(&self) -> Option<(f64, f64)> {
        match self {
            Self::Allocation(_) => None,
            Self::Offload(scene) => Some((scene.duration, (12.0 / scene.total_rate()).min(scene.duration / 10.0))),
            Self::Mesh(scene) => {
                Some((scene.duration, (1.5 / scene.rate).clamp(scene.duration / 120.0, scene.duration / 10.0)))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Window {
    Offload(offload::scene::Window),
    Mesh(mesh::scene::Window),
}

pub struct Replay {
    point: Point,
    replication: u32,
    offload: Checkpoints<OffloadSimulation>,
    mesh: Checkpoints<MeshSimulation>,
}

impl Replay {
    /// `None` if the scenario has no such point.
    pub fn new(scenario: &Scenario, point: usize, replication: u32) -> Option<Self> {
        let point = scenario.points.get(point)?.clone();
        Some(Self { point, replication, offload: Checkpoints(Vec::new()), mesh: Checkpoints(Vec::new()) })
    }

    pub fn scene(&self) -> Scene {
        let Point { run, model } = &self.point;
        match model {
            Model::Allocation(settings) => Scene::Allocation(allocation::scene::Scene::new(settings).into()),
            Model::Offload(settings) => Scene::Offload(offload::scene::Scene::new(settings, run).into()),
            Model::Mesh(settings) => Scene::Mesh(mesh::scene::Scene::new(settings, run, self.replication).into()),
        }
    }

    /// What happens between two times, in seconds. `None` if the point simulates nothing.
    pub fn window(&mut self, from: f64, to: f64) -> Option<Window> {
        let Point { run, model } = &self.point;
        let (from, to) = (Time::from_seconds(from), Time::from_seconds(to));
        match model {
            _ if run.replications == 0 => None,
            Model::Allocation(_) => None,
            Model::Offload(settings) => {
                let start = self.offload.at(from, || OffloadSimulation::new(settings.clone(), run, self.replication));
                Some(Window::Offload(offload::scene::Window::record(start, settings, from, to)))
            }
            Model::Mesh(settings) => {
                let start = self.mesh.at(from, || MeshSimulation::new(settings.clone(), run, self.replication));
                Some(Window::Mesh(mesh::scene::Window::record(start, settings, from, to)))
            }
        }
    }
}

struct Checkpoints<S>(Vec<S>);

impl<S: Simulation> Checkpoints<S> {
    /// The simulation with every event before `time` handled.
    fn at(&mut self, time: Time, start: impl FnOnce() -> S) -> S {
        if self.0.is_empty() {
            self.0.push(start());
        }
        let spacing = self.0[0].end().0.div_ceil(CHECKPOINTS);
        let index = (time.0 / spacing).min(CHECKPOINTS) as usize;
        let until = |mut simulation: S, time: u64| {
            time.checked_sub(1).into_iter().for_each(|last| simulation.advance_to(Time(last), &mut ()));
            simulation
        };
        while self.0.len() <= index {
            self.0.push(until(self.0[self.0.len() - 1].clone(), spacing * self.0.len() as u64));
        }
        until(self.0[index].clone(), time.0)
    }
}
