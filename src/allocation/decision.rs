//! Rates allocations from measurements or from the field model, and runs the search that a scenario asks for.

use std::cell::RefCell;
use std::slice;

use super::field::SensorField;
use super::field::prediction::Predictor;
use super::metrics::{COVERAGE_FLOOR, LIFETIME, Metrics};
use super::rating::Rating;
use super::search::{Method, Search, Step, StopCriteria, Trace};
use super::{Allocation, Settings};

/// `auto` is exhaustive up to this many allocations, unless `max_evaluations` says otherwise.
pub const BUDGET: u64 = 100_000;
/// The allocations that the tabu search rates, unless `max_evaluations` says otherwise.
const TABU_BUDGET: u64 = 20_000;
/// How often each region is optimised at most.
const ROUNDS: usize = 4;

pub struct Rater<'a> {
    settings: &'a Settings,
    pub predictor: Option<Predictor<'a>>,
    size: Option<f64>,
}

/// An allocation that no other beats on both lifetime and coverage floor, with those two.
pub type Optimum = (Allocation, [f64; 2]);

pub struct Decision {
    /// The search for one allocation for the whole field.
    pub trace: Trace,
    /// The paper's search, where another one ran.
    pub greedy: Option<Trace>,
    /// Among the allocations that were rated, by ascending lifetime.
    pub front: Vec<Optimum>,
    /// One for each region where they differ, and otherwise one. If none is feasible, the nearest to being so.
    pub allocations: Vec<Allocation>,
    pub rating: Option<Rating>,
    pub evaluations: usize,
}

impl Decision {
    pub fn is_feasible(&self) -> bool {
        self.rating.as_ref().is_none_or(|rating| rating.feasible)
    }

    /// With nothing to choose from, the current allocation's metrics say why it is infeasible.
    pub fn reported(&self) -> Option<&[Allocation]> {
        (self.is_feasible() || self.trace.method == Method::None).then_some(&self.allocations)
    }
}

impl Trace {
    /// The best step, or if none is feasible, the nearest to being so.
    pub fn leader(&self) -> &Step {
        let leads = |step: &Step, other: &Step| {
            step.rating.as_ref().zip(other.rating.as_ref()).is_some_and(|(a, b)| a.leads(b))
        };
        self.chosen().unwrap_or_else(|| {
            self.steps.iter().fold(self.best(), |best, step| if leads(step, best) { step } else { best })
        })
    }
}

fn add_to_front(front: &mut Vec<Optimum>, allocation: &Allocation, metrics: &Metrics) {
    let (Some(lifetime), Some(floor)) = (metrics.get(LIFETIME.name), metrics.get(COVERAGE_FLOOR.name)) else { return };
    let covers = |a: [f64; 2], b: [f64; 2]| a[0] >= b[0] * (1.0 - 1e-12) && a[1] >= b[1] - 1e-12;
    if !front.iter().any(|known| covers(known.1, [lifetime, floor])) {
        front.retain(|known| !covers([lifetime, floor], known.1));
        front.insert(front.partition_point(|known| known.1[0] < lifetime), (allocation.clone(), [lifetime, floor]));
    }
}

impl<'a> Rater<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let size = settings.spaces.second.size();
        let is_searched = !settings.scores.is_empty() && settings.method != Method::None;
        let evaluations = if is_searched { size.unwrap_or(f64::MAX).min(BUDGET as f64) } else { 1.0 };
        Self { settings, predictor: settings.predicted().map(|field| Predictor::new(field, evaluations)), size }
    }

    /// The metrics of all queries together, and the rating. `allocations` has one for each region, or one for all.
    pub fn assess(&self, allocations: &[Allocation]) -> Option<(Metrics, Option<Rating>)> {
        let Settings { scores, objective, measured, .. } = self.settings;
        let field = self.predictor.as_ref().map(|predictor| predictor.field);
        let is_unfit = |field: &SensorField| {
            field.regions.misfit(&field.query, allocations).is_some()
                || allocations.iter().any(|own| !own.is_disjoint(&field.idle))
        };
        if field.is_some_and(is_unfit) {
            return None;
        }
        let prediction = self.predictor.as_ref().map(|predictor| predictor.predict(allocations));
        let whole = prediction.as_ref().map(|prediction| prediction.metrics(None));
        let whole = whole.or_else(|| measured.get(&allocations[0]).copied())?;
        let metrics_of = |sink: Option<usize>| match (&prediction, field.zip(sink)) {
            (Some(prediction), Some((field, sink))) => (!field.idle[sink]).then(|| prediction.metrics(Some(sink))),
            _ => Some(whole),
        };
        Some((whole, Rating::new(scores, *objective, &metrics_of)))
    }

    /// The allocations of space 2 that have measurements.
    pub fn measured(&self) -> Vec<Allocation> {
        let Settings { measured, spaces, .. } = self.settings;
        measured.keys().filter(|allocation| spaces.second.contains(allocation)).cloned().collect()
    }

    fn search(&self, method: Method, start: &Allocation, rate: &dyn Fn(&Allocation) -> Option<Rating>) -> Trace {
        let Settings { spaces, stop, scores, .. } = self.settings;
        let (search, measured) = (Search::new(spaces, start, rate), self.measured());
        let size = if self.predictor.is_some() { self.size } else { Some(measured.len() as f64) };
        let fits = size.is_some_and(|size| size <= stop.evaluations.unwrap_or(BUDGET) as f64);
        match method {
            _ if scores.is_empty() => search.none(),
            Method::None => search.none(),
            Method::Greedy => search.greedy(*stop),
            Method::Tabu => search.tabu(*stop, stop.evaluations.unwrap_or(TABU_BUDGET), measured),
            Method::Auto if !fits => self.search(Method::Tabu, start, rate),
            _ if self.predictor.is_some() => search.exhaustive(spaces.second.allocations().collect()),
            _ => search.exhaustive(measured),
        }
    }

    pub fn decide(&self) -> Decision {
        let Settings { current, method, spaces, .. } = self.settings;
        let front = RefCell::new(Vec::new());
        let rate = |allocation: &Allocation| {
            let (metrics, rating) = self.assess(slice::from_ref(allocation))?;
            add_to_front(&mut front.borrow_mut(), allocation, &metrics);
            rating
        };
        let trace = self.search(*method, current, &rate);
        let found = front.take();
        let limit = StopCriteria { rating: None, evaluations: Some(BUDGET) };
        let is_other = matches!(trace.method, Method::Exhaustive | Method::Tabu);
        let Step { allocation, rating, .. } = trace.leader().clone();
        let mut decision = Decision {
            greedy: is_other.then(|| Search::new(spaces, current, &rate).greedy(limit)),
            front: found,
            allocations: vec![allocation],
            rating,
            evaluations: trace.steps.len(),
            trace,
        };
        if decision.trace.method != Method::None {
            self.optimise_regions(&mut decision);
        }
        decision
    }

    /// From the best allocation for the whole field, searches each region in turn while the others stay as they are.
    /// They share links and scores, so this goes on until none can do better.
    fn optimise_regions(&self, decision: &mut Decision) {
        let count = self.predictor.as_ref().map_or(1, |predictor| predictor.field.regions.names.len());
        let mut allocations = vec![decision.allocations[0].clone(); count];
        let mut unchanged = usize::from(count == 1);
        for region in (0..count).cycle().take(ROUNDS * count) {
            if unchanged == count {
                break;
            }
            let with = |allocation: &Allocation| {
                let mut all = allocations.clone();
                all[region] = allocation.clone();
                all
            };
            let trace = self.search(self.settings.method, &allocations[region], &|own| self.assess(&with(own))?.1);
            decision.evaluations += trace.steps.len();
            unchanged += 1;
            if trace.leader().allocation != allocations[region] {
                (allocations, unchanged) = (with(&trace.leader().allocation), 1);
                (decision.allocations, decision.rating) = (allocations.clone(), trace.leader().rating.clone());
            }
        }
    }
}
