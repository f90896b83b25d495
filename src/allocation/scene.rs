//! What the page needs to draw a query, its lattice and the search through it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rating::{Goal, Rating};
use super::search::{Method, Via};
use super::spaces::Category;
use super::{Allocation, Settings, solve};
use crate::base::words;
use crate::query::OperatorKind;

/// Past this many allocations, the lattice shows the part around the search's path.
const SHOWN: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    pub operators: Vec<SceneOperator>,
    /// Every operator, each after its inputs.
    pub order: Vec<usize>,
    pub goals: Vec<Goal>,
    pub vertices: Vec<Vertex>,
    /// Whether `vertices` is all of space 2.
    pub is_whole: bool,
    pub method: Method,
    /// The steps whose allocations are among `vertices`.
    pub steps: Vec<SceneStep>,
    /// The vertex on which the search ended, feasible or not.
    pub last: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneOperator {
    pub name: String,
    pub kind: OperatorKind,
    pub inputs: Vec<usize>,
    pub category: Option<Category>,
    /// The unsupported operator that it cannot pass.
    pub blocker: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Vertex {
    /// In ascending order.
    pub operators: Vec<usize>,
    pub in_space1: bool,
    pub rating: Option<Rating>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneStep {
    pub vertex: usize,
    pub space: u8,
    pub via: Via,
    pub taken: bool,
}

impl Scene {
    pub fn new(settings: &Settings) -> Self {
        let (trace, space) = (solve::search(settings), &settings.spaces.second);
        let best = &trace.best().allocation;
        let is_whole = space.allocations().nth(SHOWN).is_none();
        let candidates: Box<dyn Iterator<Item = Allocation>> = if is_whole {
            Box::new(space.allocations())
        } else {
            let (taken, others): (Vec<_>, Vec<_>) = trace.steps.iter().partition(|step| step.taken);
            let around = taken.clone().into_iter().rev().flat_map(|step| space.moves(&step.allocation));
            Box::new(taken.into_iter().rev().chain(others).map(|step| step.allocation.clone()).chain(around))
        };
        let mut index_of = BTreeMap::new();
        let mut vertices = Vec::new();
        for allocation in candidates {
            if vertices.len() == SHOWN {
                break;
            }
            index_of.entry(allocation).or_insert_with_key(|allocation| {
                let in_space1 = settings.spaces.first.contains(allocation);
                vertices.push(Vertex {
                    operators: allocation.ones().collect(),
                    in_space1,
                    rating: settings.rate(allocation),
                });
                vertices.len() - 1
            });
        }
        let steps = trace.steps.iter().filter_map(|step| {
            Some(SceneStep {
                vertex: *index_of.get(&step.allocation)?,
                space: step.space,
                via: step.via,
                taken: step.taken,
            })
        });
        let operators = settings.query.operators.iter().enumerate().map(|(index, operator)| {
            let category = (!operator.kind.is_endpoint()).then(|| settings.spaces.category(index));
            let blocker = settings.spaces.blocker(index).filter(|_| category == Some(Category::NotMovable));
            SceneOperator {
                name: operator.name.clone(),
                kind: operator.kind,
                inputs: operator.inputs.clone(),
                category,
                blocker,
            }
        });
        Self {
            operators: operators.collect(),
            order: settings.query.order().to_vec(),
            goals: settings.scores.iter().map(|score| score.goal.clone()).collect(),
            is_whole,
            method: trace.method,
            steps: steps.collect(),
            last: index_of[best],
            vertices,
        }
    }

    /// Such as `(F, M)`.
    pub fn label(&self, vertex: usize) -> String {
        format!("({})", self.names(vertex).join(", "))
    }

    /// Such as `(F, M): rating 0.4`.
    pub fn describe(&self, vertex: usize) -> String {
        let rating = match &self.vertices[vertex].rating {
            Some(rating) if rating.feasible => format!(": rating {}", words::rounded(rating.value, 3)),
            Some(_) => ": infeasible".to_owned(),
            None if self.goals.is_empty() => String::new(),
            None => ": not measured".to_owned(),
        };
        self.label(vertex) + &rating
    }

    /// The names of a vertex's operators.
    pub fn names(&self, vertex: usize) -> Vec<&str> {
        self.vertices[vertex].operators.iter().map(|&operator| self.operators[operator].name.as_str()).collect()
    }
}
