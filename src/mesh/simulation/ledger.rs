//! The work that a perfect network would do, task by task, and what has come of each.
//!
//! A task is one run of one operator. It lives while anything can still act on it: a task before it, a job in a
//! queue, or a copy of its output. So memory is bounded by what is under way, and a result is dropped at the moment
//! that nothing is left which could deliver it.

use std::ops::{Index, IndexMut};

use fixedbitset::FixedBitSet;
use slab::Slab;
use smallvec::SmallVec;

use super::replicas::ReplicaId;
use crate::base::Order;
use crate::mesh::metrics::Cause;
use crate::sim::Time;

pub type TaskId = u32;

/// A task that needs another's output.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub task: TaskId,
    /// Which of that task's tuples it is.
    pub slot: u32,
    /// Which of the producer's outputs leads there.
    pub output: u32,
}

/// What one replica has of a task.
#[derive(Clone, Debug)]
pub struct Site {
    pub replica: ReplicaId,
    pub slots: FixedBitSet,
    pub count: u32,
    pub digest: u32,
    /// Whether it has all, and has run the task or will.
    pub is_whole: bool,
}

/// What the source tuples of a task have in common.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// Its place in the stream: an epoch, and an instant in nanoseconds.
    pub marks: [u64; 2],
    /// A bit for each of the first 64 sinks that they could all reach when they were emitted.
    pub sinks: u64,
    /// Whether they all had a way through the operators then.
    pub had_way: bool,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub stage: usize,
    /// Counts the tasks of its stage.
    pub key: u64,
    /// The emission that gave it its last tuple, and the time of that.
    pub tuple: u32,
    pub born: Time,
    pub origin: Origin,
    pub slots: u32,
    /// Whether all its tuples have been emitted, so that `slots` and `needs` are final.
    pub is_closed: bool,
    pub needs: SmallVec<[Need; 1]>,
    pub is_done: bool,
    /// Why a tuple of it is gone for good, if one is. Nobody need keep the others then.
    doom: Option<Cause>,
    /// Of its latest loss.
    pub cause: Cause,
    /// The replica, among those of its stage, that perfect knowledge has chosen for all its tuples.
    pub meeting: Option<u32>,
    pub sites: Vec<Site>,
    holds: u32,
}

impl Task {
    /// What is to blame if it is never run.
    pub fn failure(&self) -> Cause {
        self.doom.unwrap_or(self.cause)
    }
}

/// What a sink acknowledges: for each stage, the first key not yet given out, and those before it that are unfinished.
#[derive(Clone, Debug)]
pub struct Acknowledgement {
    pub time: Time,
    stages: Vec<(u64, Vec<u64>)>,
}

impl Acknowledgement {
    pub fn covers(&self, stage: usize, key: u64) -> bool {
        key < self.stages[stage].0 && self.unfinished(stage).binary_search(&key).is_err()
    }

    pub fn unfinished(&self, stage: usize) -> &[u64] {
        &self.stages[stage].1
    }
}

#[derive(Clone, Debug)]
pub struct Ledger {
    tasks: Slab<Task>,
    next_keys: Vec<u64>,
    stack: Vec<TaskId>,
}

impl Index<TaskId> for Ledger {
    type Output = Task;

    #[inline]
    fn index(&self, id: TaskId) -> &Task {
        &self.tasks[id as usize]
    }
}

impl IndexMut<TaskId> for Ledger {
    #[inline]
    fn index_mut(&mut self, id: TaskId) -> &mut Task {
        &mut self.tasks[id as usize]
    }
}

impl Ledger {
    pub fn new(stages: usize) -> Self {
        Self { tasks: Slab::new(), next_keys: vec![0; stages], stack: Vec::new() }
    }

    /// A task that nothing holds yet.
    #[inline]
    pub fn open(&mut self, stage: usize, origin: Origin) -> TaskId {
        self.next_keys[stage] += 1;
        self.tasks.insert(Task {
            stage,
            key: self.next_keys[stage] - 1,
            tuple: 0,
            born: Time::ZERO,
            origin,
            slots: 0,
            is_closed: false,
            needs: SmallVec::new(),
            is_done: false,
            doom: None,
            cause: Cause::Unmet,
            meeting: None,
            sites: Vec::new(),
            holds: 0,
        }) as TaskId
    }

    /// Makes the output of `producer` the next tuple of `task`.
    #[inline]
    pub fn link(&mut self, producer: TaskId, output: usize, id: TaskId) {
        let doom = self[producer].doom;
        let task = &mut self[id];
        let need = Need { task: id, slot: task.slots, output: output as u32 };
        (task.slots, task.holds) = (task.slots + 1, task.holds + 1);
        task.doom = task.doom.or(doom);
        self[producer].needs.push(need);
    }

    #[inline]
    pub fn hold(&mut self, id: TaskId) {
        self[id].holds += 1;
    }

    /// Ends one hold, and shows each task that nothing can act on any more.
    #[inline]
    pub fn release(&mut self, id: TaskId, mut spent: impl FnMut(&Task)) {
        let mut next = Some(id);
        while let Some(id) = next {
            let task = &mut self.tasks[id as usize];
            task.holds -= 1;
            if task.holds == 0 {
                spent(task);
                let (first, failure) = (self.stack.len(), (!task.is_done).then_some(task.cause));
                self.stack.extend(task.needs.iter().map(|need| need.task));
                self.tasks.remove(id as usize);
                if let Some(cause) = failure {
                    self.stack[first..].iter().for_each(|&later| self.tasks[later as usize].cause = cause);
                }
            }
            next = self.stack.pop();
        }
    }

    /// Gives up a task, and all that need it.
    pub fn doom(&mut self, id: TaskId, cause: Cause) {
        let mut stack = vec![id];
        while let Some(id) = stack.pop() {
            let task = &mut self[id];
            if task.doom.is_none() {
                task.doom = Some(cause);
                stack.extend(task.needs.iter().map(|need| need.task));
            }
        }
    }

    pub fn tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().map(|(_, task)| task)
    }

    pub fn tasks_mut(&mut self) -> impl Iterator<Item = &mut Task> {
        self.tasks.iter_mut().map(|(_, task)| task)
    }

    /// A task is finished when all that came of it is at the sinks, or never will be.
    pub fn acknowledge(&self, time: Time) -> Acknowledgement {
        let mut by_stage = vec![Vec::new(); self.next_keys.len()];
        self.tasks.iter().for_each(|(id, task)| by_stage[task.stage].push(id));
        let mut is_finished = FixedBitSet::with_capacity(self.tasks.capacity());
        let mut stages: Vec<(u64, Vec<u64>)> = self.next_keys.iter().map(|&next| (next, Vec::new())).collect();
        for (ids, (_, unfinished)) in by_stage.into_iter().zip(&mut stages).rev() {
            for id in ids {
                let task = &self.tasks[id];
                let is_served = match &task.needs[..] {
                    [] => task.is_done,
                    needs => needs.iter().all(|need| is_finished[need.task as usize]),
                };
                is_finished.set(id, is_served || task.doom.is_some());
                unfinished.extend((!is_finished[id]).then_some(task.key));
            }
            unfinished.order();
        }
        Acknowledgement { time, stages }
    }
}
