//! Which operators each kind of result has come through.

use std::collections::BTreeSet;

use super::settings::{Role, Stage};
use crate::query::Arrivals;

/// More kinds than this in one stream are taken as one, which needs all their operators.
const MOST_KINDS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Lineage {
    /// Its sources, its operators, and last its sink.
    pub stages: BTreeSet<usize>,
    /// Of all results.
    pub share: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lineages {
    pub kinds: Vec<Lineage>,
    /// Whether each result comes from tuples of one instant, and needs just its kind's operators.
    pub is_exact: bool,
}

impl Lineages {
    pub fn of(stages: &[Stage]) -> Self {
        // For each stage: its kinds; and its rate, if its i-th tuple is always that of (i + ½) / rate.
        let (mut streams, mut beats): (Vec<Vec<Lineage>>, Vec<Option<f64>>) = (Vec::new(), Vec::new());
        let mut is_exact = true;
        for (index, stage) in stages.iter().enumerate() {
            let mut kinds = match stage.role {
                Role::Source(_) => vec![Lineage { stages: BTreeSet::new(), share: 1.0 }],
                _ => mixed(stage.inputs.iter().map(|&input| (&streams[input][..], stages[input].rate))),
            };
            let beat = match (stage.role, &stage.inputs[..]) {
                (Role::Source(Arrivals::Periodic), _) => Some(stage.rate),
                (Role::Join, inputs) => {
                    beats[inputs[0]].filter(|_| inputs.iter().all(|&i| beats[i] == beats[inputs[0]]))
                }
                (Role::Each, &[input]) => beats[input],
                _ => None,
            };
            if stage.gathers() || kinds.len() > MOST_KINDS {
                is_exact &= beat.is_some();
                kinds = vec![Lineage { stages: kinds.into_iter().flat_map(|kind| kind.stages).collect(), share: 1.0 }];
            }
            kinds.iter_mut().for_each(|kind| _ = kind.stages.insert(index));
            streams.push(kinds);
            beats.push(beat.filter(|_| stage.selectivity == 1.0));
        }
        let sinks = stages.iter().zip(&streams).filter(|(stage, _)| stage.is_sink());
        Self { kinds: mixed(sinks.map(|(stage, kinds)| (&kinds[..], stage.rate))), is_exact }
    }
}

/// The kinds of several streams with these rates. If nothing flows at all, the streams count alike.
fn mixed<'a>(streams: impl Iterator<Item = (&'a [Lineage], f64)> + Clone) -> Vec<Lineage> {
    let (total, count): (f64, _) = (streams.clone().map(|stream| stream.1).sum(), streams.clone().count());
    let mut all: Vec<Lineage> = Vec::new();
    for (kinds, rate) in streams {
        for kind in kinds {
            let share = kind.share * if total > 0.0 { rate / total } else { 1.0 / count as f64 };
            match all.iter_mut().find(|other| other.stages == kind.stages) {
                Some(other) => other.share += share,
                None => all.push(Lineage { stages: kind.stages.clone(), share }),
            }
        }
    }
    all
}
