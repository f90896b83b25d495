//! The code of one study, or of all. A program that uses one study's engine, and no other way into a study, is linked
//! without the other models. That is what keeps the page's first download small.

use super::models::{Lookup, stages};
use super::{Output, Replay, Task};
use crate::base::Refusal;
use crate::scenario::{Document, Model, Read, Scenario, StudyKind};
use crate::sim::Cache;

#[derive(Clone, Copy)]
pub struct Engine {
    /// `None` for a study that it does not have.
    reader: fn(StudyKind) -> Option<Read>,
    stages: Lookup,
}

macro_rules! engine {
    ($study:ident) => {
        Self {
            reader: |study| (study == StudyKind::$study).then_some(const { StudyKind::$study.reader() }),
            stages: |model| match model {
                Model::$study(settings) => settings,
                _ => panic!("an engine runs only the scenarios that it has read"),
            },
        }
    };
}

impl Engine {
    pub const ALL: Self = Self { reader: |study| Some(study.reader()), stages };
    pub const ALLOCATION: Self = engine!(Allocation);
    pub const OFFLOAD: Self = engine!(Offload);
    pub const FLOWS: Self = engine!(Flows);
    pub const MESH: Self = engine!(Mesh);

    pub fn has(self, study: StudyKind) -> bool {
        (self.reader)(study).is_some()
    }

    /// `None` if the document is of a study that this engine does not have.
    pub fn check(self, document: &Document) -> Option<Result<Scenario, Refusal>> {
        Some(match StudyKind::of(&document.value) {
            Ok(study) => Scenario::of_study(document, study, (self.reader)(study)?),
            Err(problems) => Err(document.refusal(problems)),
        })
    }

    pub fn perform(self, task: Task, scenario: &Scenario, cache: &Cache) -> Output {
        task.perform_by(self.stages, scenario, cache)
    }

    /// `None` if the scenario has no such point.
    pub fn replay(self, scenario: &Scenario, point: usize, replication: u32) -> Option<Replay> {
        Replay::by(self.stages, scenario, point, replication)
    }
}
