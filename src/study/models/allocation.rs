//! The allocation model's part in a study.

use std::sync::Arc;

use super::{Stages, Trial};
use crate::allocation::field::simulation::FieldSimulation;
use crate::allocation::running::simulation::RunningSimulation;
use crate::allocation::{self, Settings, replay, scene};
use crate::sim::{Cache, Record, Run, Simulation, Solution};
use crate::study::replay::{Checkpoints, Focus};
use crate::study::{Scene, Window};

impl Stages for Arc<Settings> {
    fn solve(&self, _: &Run, _: &Cache) -> Solution {
        allocation::solve(self)
    }

    fn replicate(&self, trial: Trial) -> Record {
        if let Some(simulation) = RunningSimulation::new(self, trial.replication) {
            return simulation.finish();
        }
        let Some((field, allocations)) = self.predicted().zip(self.reported()) else { return Record::default() };
        FieldSimulation::new(field.clone(), allocations, trial.replication).finish()
    }

    fn scene(&self, trial: Trial) -> Scene {
        Scene::Allocation(scene::Scene::new(self, trial.replication).into())
    }

    fn window(&self, trial: Trial, focus: Focus, checkpoints: &mut Checkpoints) -> Option<Window> {
        let (from, to) = focus.times();
        let window = match RunningSimulation::new(self, trial.replication) {
            Some(start) => replay::Window::record(checkpoints.at(from, || start), |run| &run.field, [from, to]),
            None => {
                let (field, allocations) = self.predicted().zip(self.reported())?;
                let start = || FieldSimulation::new(field.clone(), allocations, trial.replication);
                replay::Window::record(checkpoints.at(from, start), |field| field, [from, to])
            }
        };
        Some(Window::Allocation(window))
    }
}
