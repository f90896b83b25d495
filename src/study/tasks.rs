//! The pieces of a study's work, which can be done anywhere and in any order.

use serde::{Deserialize, Serialize};

use super::Cache;
use crate::mesh::simulation::MeshSimulation;
use crate::routing::offload::simulation::OffloadSimulation;
use crate::scenario::{Model, Outline, Point, Scenario};
use crate::sim::{Record, Simulation, Solution};
use crate::{allocation, mesh, routing::offload};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Task {
    /// Of this point.
    Solve(u32),
    /// Of this point, this replication.
    Replicate(u32, u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Output {
    Solved(u32, Box<Solution>),
    Replicated(u32, u32, Record),
}

impl Task {
    pub fn perform(self, scenario: &Scenario, cache: &Cache) -> Output {
        match self {
            Self::Solve(point) => Output::Solved(point, Box::new(solve(&scenario.points[point as usize], cache))),
            Self::Replicate(point, replication) => {
                Output::Replicated(point, replication, replicate(&scenario.points[point as usize], replication))
            }
        }
    }
}

fn solve(Point { run, model }: &Point, cache: &Cache) -> Solution {
    match model {
        Model::Allocation(settings) => allocation::solve(settings),
        Model::Offload(settings) => offload::solve(settings, run),
        Model::Mesh(settings) => mesh::solve(settings, run, |inputs| cache.census(inputs)),
    }
}

fn replicate(Point { run, model }: &Point, replication: u32) -> Record {
    match model {
        Model::Allocation(_) => Record(Vec::new()),
        Model::Offload(settings) => OffloadSimulation::new(settings.clone(), run, replication).finish(),
        Model::Mesh(settings) => MeshSimulation::new(settings.clone(), run, replication).finish(),
    }
}

/// Every task of a study: the analytic values first, and then the replications a round at a time, so that a whole
/// chart sharpens at once.
#[derive(Clone, Debug)]
pub struct Schedule {
    unsolved: std::ops::Range<u32>,
    /// The points that have a replication in this round, each with its number of replications.
    active: Vec<(u32, u32)>,
    round: u32,
    next: usize,
}

impl Schedule {
    pub fn new(outline: &Outline) -> Self {
        let active = (0..).zip(outline.replications.iter().copied()).filter(|&(_, count)| count > 0).collect();
        Self { unsolved: 0..outline.replications.len() as u32, active, round: 0, next: 0 }
    }

    /// Whether the next task is a point's analytic values.
    pub fn is_solving(&self) -> bool {
        !self.unsolved.is_empty()
    }
}

impl Iterator for Schedule {
    type Item = Task;

    fn next(&mut self) -> Option<Task> {
        if let Some(point) = self.unsolved.next() {
            return Some(Task::Solve(point));
        }
        if self.next == self.active.len() && !self.active.is_empty() {
            (self.round, self.next) = (self.round + 1, 0);
            self.active.retain(|&(_, count)| count > self.round);
        }
        let &(point, _) = self.active.get(self.next)?;
        self.next += 1;
        Some(Task::Replicate(point, self.round))
    }
}
