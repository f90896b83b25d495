//! The allocation model's part in a study.

use std::sync::Arc;

use super::{Stages, Trial};
use crate::allocation::field::simulation::FieldSimulation;
use crate::allocation::{self, Settings, scene};
use crate::sim::{Cache, Record, Run, Simulation, Solution};
use crate::study::replay::{Checkpoints, Focus};
use crate::study::{Scene, Window};

impl Stages for Arc<Settings> {
    fn solve(&self, _: &Run, _: &Cache) -> Solution {
        allocation::solve(self)
    }

    fn replicate(&self, trial: Trial) -> Record {
        let Some((field, allocations)) = self.predicted().zip(self.reported()) else { return Record::default() };
        FieldSimulation::new(field.clone(), allocations, trial.replication).finish()
    }

    fn scene(&self, _: Trial) -> Scene {
        Scene::Allocation(scene::Scene::new(self).into())
    }

    fn window(&self, _: Trial, _: Focus, _: &mut Checkpoints) -> Option<Window> {
        None
    }
}
