//! Each node's processor, which its replicas share, first come, first served.

use std::collections::{BTreeMap, VecDeque};

use super::ledger::TaskId;
use super::replicas::ReplicaId;
use crate::network::Node;
use crate::sim::Time;

/// It holds its task.
#[derive(Clone, Copy, Debug)]
pub struct Job {
    pub task: TaskId,
    pub replica: ReplicaId,
    pub digest: u32,
    /// What is left of it, as of when the processor last started.
    pub work: Time,
}

#[derive(Clone, Debug, Default)]
struct Processor {
    jobs: VecDeque<Job>,
    /// The sum of their work.
    work: Time,
    /// When it took up the first job, if it runs.
    started: Option<Time>,
}

#[derive(Clone, Debug, Default)]
pub struct Processors {
    by_node: BTreeMap<Node, Processor>,
    /// The seconds that all have worked.
    pub worked: f64,
}

impl Processors {
    pub fn add(&mut self, node: Node, job: Job) {
        let processor = self.by_node.entry(node).or_default();
        processor.work = processor.work + job.work;
        processor.jobs.push_back(job);
    }

    /// Takes up the first job, unless there is none or it runs already, and gives the time at which that ends.
    pub fn start(&mut self, node: Node, now: Time) -> Option<Time> {
        let processor = self.by_node.get_mut(&node).filter(|processor| processor.started.is_none())?;
        let work = processor.jobs.front()?.work;
        processor.started = Some(now);
        Some(now + work)
    }

    pub fn pause(&mut self, node: Node, now: Time) {
        let Some(processor) = self.by_node.get_mut(&node) else { return };
        if let (Some(started), Some(job)) = (processor.started.take(), processor.jobs.front_mut()) {
            (job.work, processor.work) = (job.work - (now - started), processor.work - (now - started));
            self.worked += (now - started).seconds();
        }
    }

    /// The job that ends now. There is none if the processor has paused since that was foreseen.
    pub fn finish(&mut self, node: Node, now: Time) -> Option<Job> {
        let processor = self.by_node.get(&node)?;
        if processor.started? + processor.jobs.front()?.work != now {
            return None;
        }
        self.pause(node, now);
        self.by_node.get_mut(&node)?.jobs.pop_front()
    }

    /// Takes a replica's jobs from a processor that has paused.
    pub fn withdraw(&mut self, node: Node, replica: ReplicaId) -> Vec<Job> {
        let Some(processor) = self.by_node.get_mut(&node) else { return Vec::new() };
        let gone: Vec<Job> = processor.jobs.iter().filter(|job| job.replica == replica).copied().collect();
        processor.jobs.retain(|job| job.replica != replica);
        processor.work = gone.iter().fold(processor.work, |work, job| work - job.work);
        gone
    }

    /// The work that a node has yet to do.
    pub fn backlog(&self, node: Node, now: Time) -> Time {
        self.by_node
            .get(&node)
            .map_or(Time::ZERO, |processor| processor.work - (now - processor.started.unwrap_or(now)))
    }
}
