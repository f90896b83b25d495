//! What makes up each study's scenario: its keys, its examples, and how its settings are read.

/// The named files of `examples/`, built in.
macro_rules! examples {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../examples/", $name, ".toml")))),+]
    };
}

pub mod allocation;
pub mod flows;
pub mod mesh;
pub mod offload;

use super::shared::Shared;
use super::{Model, StudyKind};
use crate::base::Entry;
use crate::base::schema::Kind;
use crate::sim::{Measure, Run};

pub struct Definition {
    pub tab: &'static str,
    /// In the order of the page's form.
    pub keys: Kind,
    pub measures: &'static [Measure],
    /// Each example's name and text. The study's tab opens on the first.
    pub examples: &'static [(&'static str, &'static str)],
}

/// Reads one point of a study. It may set the run's replications to 0, or replace defaults that the study derives.
///
/// It is no part of the [`Definition`], so that the page can know a study's keys without holding its model.
pub type Read = fn(root: &Entry, run: Option<&mut Run>, shared: &mut Shared) -> Option<Model>;

impl StudyKind {
    pub(crate) const fn reader(self) -> Read {
        match self {
            Self::Allocation => allocation::read,
            Self::Offload => offload::read,
            Self::Flows => flows::read,
            Self::Mesh => mesh::read,
        }
    }
}

/// Every example's study, name and text, in the order of the page's menu.
pub fn examples() -> impl Iterator<Item = (StudyKind, &'static str, &'static str)> {
    StudyKind::ALL
        .iter()
        .flat_map(|&study| study.definition().examples.iter().map(move |&(name, text)| (study, name, text)))
}
