//! All that passes between the sensor proxy and the stream engine, apart from the tuples (sections 4.1 and 4.2).

use super::load::Passage;
use crate::allocation::Allocation;
use crate::allocation::field::prediction::Prediction;
use crate::allocation::rating::{Objective, Rating, Score};

/// What the proxy needs of the site that it is attached to: the first list of section 4.2.
pub trait Neighbour {
    /// The part of the query diagram that runs there.
    fn diagram(&self) -> Allocation;

    /// Whether the query can be so ordered that these operators come first.
    fn can_order(&self, first: &Allocation) -> bool;

    /// Has it so ordered.
    fn reorder(&mut self, first: &Allocation);

    /// Moves operators to and from the proxy, so that it has these for each of its wrappers.
    fn move_operators(&mut self, allocations: &[Allocation]);
}

/// What the proxy needs of the engine as a whole: the second list of section 4.2.
pub trait System {
    /// Triggers the endpoint monitor.
    fn trigger(&mut self, trigger: Trigger);

    /// Forwards the statistics of the proxy's local monitor to it.
    fn forward(&mut self, report: Report);

    /// The users' QoS requirements, propagated upstream to one point of the query diagram.
    fn requirements(&self, border: &Border) -> Requirements<'_>;
}

/// The proxy as the engine sees it: one more site, which hides the sensor networks (section 4.1).
pub trait VirtualSite {
    /// The operators that it runs, for each of its wrappers.
    fn allocations(&self) -> &[Allocation];

    /// What it expects to put out if it ran these instead. `None` if it does not support them.
    fn border<'a>(&'a self, allocations: &'a [Allocation]) -> Option<Border<'a>>;

    /// The seconds of service that a change to them would take.
    fn disturbance(&self, allocations: &[Allocation]) -> f64;

    /// How well they would meet the users' requirements.
    fn rate(&self, allocations: &[Allocation], system: &dyn System) -> Option<Rating> {
        let border = self.border(allocations)?;
        system.requirements(&border).rate(&border)
    }
}

/// Where tuples leave the sensor networks under some allocations, and what is expected there.
pub struct Border<'a> {
    pub allocations: &'a [Allocation],
    pub prediction: Prediction<'a>,
}

pub enum Trigger {
    /// The statistics are no longer what they were, and have been started afresh.
    Drift(String),
    /// The queries are not those that were last rated on statistics.
    Queries(String),
}

#[derive(Clone, Debug)]
pub struct Report {
    /// The seconds between the epochs of the fastest source.
    pub period: f64,
    /// For each route, and each of its gates: the share of tuples that get through.
    pub shares: Vec<Vec<f64>>,
}

/// The users' QoS functions as they stand at the border: each takes in what the engine will do to the stream.
pub struct Requirements<'a> {
    pub scores: &'a [Score],
    pub objective: Objective,
    /// The operators of queries that are not running, whose scores count as met.
    pub idle: &'a Allocation,
    pub passage: Passage,
}

impl Requirements<'_> {
    pub fn rate(&self, border: &Border) -> Option<Rating> {
        let whole = self.passage.after(border.prediction.metrics(None));
        Rating::new(self.scores, self.objective, &|sink| match sink {
            Some(sink) => (!self.idle[sink]).then(|| self.passage.after(border.prediction.metrics(Some(sink)))),
            None => Some(whole),
        })
    }

    /// The hard constraint of each score at the border, unless it combines several metrics.
    pub fn bounds(&self) -> Vec<Option<f64>> {
        self.scores.iter().map(|score| Some(self.passage.before(score.metric()?, score.goal.worst))).collect()
    }
}
