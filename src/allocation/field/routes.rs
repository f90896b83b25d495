//! The ways that a reading can take through a query, up to where it stops being a tuple of its own.
//!
//! An allocation cuts each route in two: the motes run its operators that are in the sensor network, and the stream
//! engine then runs the others. Behind the first aggregate all runs at the base or beyond, and costs the motes nothing.

use crate::allocation::spaces::Spaces;
use crate::query::aggregate::Window;
use crate::query::program::{Program, Step};
use crate::query::{OperatorKind, Query};

/// An operator, and the output by which the route leaves it.
pub type Gate = (usize, usize);

#[derive(Clone, Debug)]
pub struct Route {
    pub source: usize,
    pub gates: Vec<Gate>,
    /// The gates from this index on stand behind the route's aggregate, and can move in front of it.
    pub behind: usize,
    /// An index of the ends.
    pub end: usize,
}

/// A sink, or the first aggregate on some route.
#[derive(Clone, Debug)]
pub struct End {
    pub operator: usize,
    pub window: Window,
    pub is_aggregate: bool,
    pub routes: Vec<usize>,
    /// The sinks that it feeds.
    pub sinks: Vec<usize>,
    /// The operators that run before it in every allocation that has it.
    pub needs: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Routes {
    pub all: Vec<Route>,
    pub ends: Vec<End>,
}

/// The paths from a source to a sink. Forks and unions in a row multiply them.
pub fn count_paths(query: &Query) -> f64 {
    let mut paths = vec![0.0; query.operators.len()];
    for &operator in query.order() {
        paths[operator] = query.operators[operator].inputs.iter().map(|&input| paths[input]).sum::<f64>().max(1.0);
    }
    (0..paths.len()).filter(|&operator| query.consumers(operator).is_empty()).map(|sink| paths[sink]).sum()
}

impl Routes {
    pub fn new(query: &Query, program: &Program, spaces: &Spaces, sources: &[usize]) -> Self {
        let mut routes = Self::default();
        let mut waiting: Vec<(usize, Vec<Gate>, usize)> =
            sources.iter().rev().map(|&source| (source, Vec::new(), source)).collect();
        while let Some((source, mut gates, at)) = waiting.pop() {
            let aggregate = program.aggregate(at);
            if aggregate.is_none() && !query.consumers(at).is_empty() {
                for (nth, &consumer) in query.consumers(at).iter().enumerate().rev() {
                    let gate = (at != source).then(|| (at, program.port(at, nth)));
                    waiting.push((source, gates.iter().copied().chain(gate).collect(), consumer));
                }
                continue;
            }
            let downstream = || query.order().iter().copied().filter(|&other| spaces.first.needs[other][at]);
            let passes = |&other: &usize| {
                let is_plain = matches!(program.stages[other].step, Step::Filter(_) | Step::Sample(..));
                is_plain && !spaces.second.needs[other][at]
            };
            let behind = gates.len();
            gates.extend(downstream().filter(passes).map(|other| (other, 0)));
            let end = routes.ends.iter().position(|end| end.operator == at).unwrap_or_else(|| {
                let is_sink = |&other: &usize| query.operators[other].kind == OperatorKind::Sink;
                routes.ends.push(End {
                    operator: at,
                    window: aggregate.map_or(Window::EACH_EPOCH, |aggregate| aggregate.window),
                    is_aggregate: aggregate.is_some(),
                    routes: Vec::new(),
                    sinks: downstream().chain([at]).filter(is_sink).collect(),
                    needs: spaces.second.needs[at].ones().collect(),
                });
                routes.ends.len() - 1
            });
            routes.ends[end].routes.push(routes.all.len());
            routes.all.push(Route { source, gates, behind, end });
        }
        routes
    }
}

impl Program {
    /// Runs the gates in turn, and counts those that the tuple gets through before one stops it.
    pub fn passes(&self, gates: &[Gate], tuple: &mut [f64]) -> usize {
        gates.iter().take_while(|&&(operator, port)| self.apply(operator, tuple) == port).count()
    }

    /// The share of tuples that the gates without data let through.
    pub fn assumed_share(&self, gates: &[Gate]) -> f64 {
        let share = |&(operator, port): &Gate| match self.stages[operator].step {
            Step::Sample(share, outputs) if port < outputs => share,
            Step::Sample(share, outputs) => (1.0 - share * outputs as f64).max(0.0),
            _ => 1.0,
        };
        gates.iter().map(share).product()
    }
}
