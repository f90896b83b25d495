//! What the query does on a perfect network: which tuples pass, which are partners, and which share a window.
//!
//! It runs at each emission and writes the tasks into the ledger. It depends on the sources alone, so every policy, and
//! every run of failures, is held to the same results.

use std::collections::{BTreeMap, VecDeque};

use super::ledger::{Ledger, Origin, Task, TaskId};
use crate::mesh::settings::{Role, Stage, Window};
use crate::sim::Time;

const ENDED: [u64; 2] = [u64::MAX; 2];

#[derive(Clone, Debug, Default)]
struct Progress {
    /// The tasks that have closed.
    closed: u64,
    /// A join's tuples so far, from each input.
    taken: Vec<u64>,
    /// The tasks that wait for more tuples, by the number of their pair or their window.
    open: BTreeMap<u64, TaskId>,
    /// Nothing that it puts out from now on has lower marks. Kept only if the query has windows.
    watermark: [u64; 2],
}

#[derive(Clone, Debug)]
pub struct Script {
    progress: Vec<Progress>,
    has_windows: bool,
    closing: VecDeque<TaskId>,
    /// The joins and windows that have just closed. Each is held for whoever takes it from here.
    pub gathered: Vec<TaskId>,
}

/// A tuple from a source.
pub struct Emission {
    pub source: usize,
    pub tuple: u32,
    pub time: Time,
    /// That of the source's next tuple.
    pub next_time: Time,
    pub origin: Origin,
}

impl Script {
    pub fn new(stages: &[Stage]) -> Self {
        let partners = |stage: &Stage| if stage.role == Role::Join { stage.inputs.len() } else { 0 };
        Self {
            progress: stages
                .iter()
                .map(|stage| Progress { taken: vec![0; partners(stage)], ..Progress::default() })
                .collect(),
            has_windows: stages.iter().any(|stage| matches!(stage.role, Role::Window(_))),
            closing: VecDeque::new(),
            gathered: Vec::new(),
        }
    }

    /// For a source that emits nothing at all.
    pub fn end(&mut self, source: usize) {
        self.progress[source].watermark = ENDED;
    }

    /// Gives the source's own task, held. `due` is shown each task of a sink that follows from it.
    #[inline]
    pub fn emit(
        &mut self,
        emission: &Emission,
        stages: &[Stage],
        ledger: &mut Ledger,
        mut due: impl FnMut(&Task),
    ) -> TaskId {
        let id = ledger.open(emission.source, emission.origin);
        ledger.hold(id);
        self.closing.push_back(id);
        self.pass_on(emission, stages, ledger, &mut due);
        if self.has_windows {
            let next = [emission.origin.marks[0] + 1, emission.next_time.0];
            self.progress[emission.source].watermark = if emission.next_time == Time::NEVER { ENDED } else { next };
            for index in (emission.source..stages.len()).filter(|&index| !stages[index].is_source()) {
                let watermark = self.close_due(index, &stages[index], ledger);
                self.pass_on(emission, stages, ledger, &mut due);
                let known = &mut self.progress[index].watermark;
                *known = highest(*known, watermark);
            }
        }
        id
    }

    /// Gives the output of each closed task to the tasks that need it, some of which close in turn.
    #[inline]
    fn pass_on(&mut self, emission: &Emission, stages: &[Stage], ledger: &mut Ledger, due: &mut impl FnMut(&Task)) {
        while let Some(id) = self.closing.pop_front() {
            let task = &mut ledger[id];
            let (from, stage, progress) = (task.stage, &stages[task.stage], &mut self.progress[task.stage]);
            (task.tuple, task.born, task.is_closed) = (emission.tuple, emission.time, true);
            let origin = Origin { marks: highest(task.origin.marks, progress.watermark), ..task.origin };
            progress.closed += 1;
            if stage.is_sink() {
                due(task);
            } else if stage.gathers() {
                self.gathered.push(id);
            }
            if stage.selectivity < 1.0 && !passes(progress.closed, stage.selectivity) {
                continue;
            }
            for (output, &index) in stage.outputs.iter().enumerate() {
                match stages[index].role {
                    Role::Join => {
                        let input = stages[index].inputs.iter().position(|&input| input == from).unwrap_or(0);
                        let pair = self.progress[index].taken[input];
                        self.progress[index].taken[input] += 1;
                        let later = self.gather(index, pair, origin, ledger);
                        ledger.link(id, output, later);
                        ledger[later].origin.marks = highest(ledger[later].origin.marks, origin.marks);
                        if ledger[later].slots as usize == stages[index].inputs.len() {
                            self.closing.extend(self.progress[index].open.remove(&pair));
                        }
                    }
                    Role::Window(window) => {
                        let axis = usize::from(window.is_timed);
                        for number in first_open(window, origin.marks[axis])..=origin.marks[axis] / window.slide {
                            let later = self.gather(index, number, origin, ledger);
                            ledger.link(id, output, later);
                            ledger[later].origin.marks[axis] = number * window.slide;
                        }
                    }
                    _ => {
                        let later = ledger.open(index, origin);
                        ledger.link(id, output, later);
                        self.closing.push_back(later);
                    }
                }
            }
        }
    }

    /// The open task with this number, which a tuple of this origin is about to join.
    fn gather(&mut self, stage: usize, number: u64, origin: Origin, ledger: &mut Ledger) -> TaskId {
        let id = *self.progress[stage].open.entry(number).or_insert_with(|| {
            let id = ledger.open(stage, origin);
            ledger.hold(id);
            id
        });
        let common = &mut ledger[id].origin;
        (common.sinks, common.had_way) = (common.sinks & origin.sinks, common.had_way && origin.had_way);
        id
    }

    /// Closes the windows that no tuple can come for any more, and gives the stage's new watermark.
    fn close_due(&mut self, index: usize, stage: &Stage, ledger: &Ledger) -> [u64; 2] {
        let inputs = stage.inputs.iter().map(|&input| self.progress[input].watermark);
        let progress = &self.progress[index];
        if stage.role == Role::Join {
            let first = progress.open.first_key_value();
            let next = inputs.zip(&progress.taken).map(|(watermark, taken)| match first {
                Some((pair, &id)) if taken > pair => ledger[id].origin.marks,
                _ => watermark,
            });
            return next.fold([0; 2], highest);
        }
        let mut watermark = inputs.fold(ENDED, lowest);
        let Role::Window(window) = stage.role else { return watermark };
        let (axis, open) = (usize::from(window.is_timed), &mut self.progress[index].open);
        let first = if watermark[axis] == u64::MAX { u64::MAX } else { first_open(window, watermark[axis]) };
        while let Some(entry) = open.first_entry().filter(|entry| *entry.key() < first) {
            self.closing.push_back(entry.remove());
        }
        watermark[axis] = first.saturating_mul(window.slide);
        open.values().next().map_or(watermark, |&id| lowest(watermark, ledger[id].origin.marks))
    }
}

/// The number of the first window that ends after `mark`.
fn first_open(window: Window, mark: u64) -> u64 {
    (mark + 1).saturating_sub(window.size).div_ceil(window.slide)
}

/// Whether the tuple with this number, from 1, is among an evenly spread share.
fn passes(number: u64, share: f64) -> bool {
    let passed = |count: u64| (count as f64 * share + 1e-7) as u64;
    passed(number) > passed(number - 1)
}

fn highest(a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
    [a[0].max(b[0]), a[1].max(b[1])]
}

fn lowest(a: [u64; 2], b: [u64; 2]) -> [u64; 2] {
    [a[0].min(b[0]), a[1].min(b[1])]
}
