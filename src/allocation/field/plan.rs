//! What a mote does with each reading under one allocation.

use super::SensorField;
use super::routes::Gate;
use crate::allocation::Allocation;

/// The assumed bits of each attribute, where a source states no size.
pub(super) const ATTRIBUTE_BITS: f64 = 16.0;

/// What a flow is for. All are live, except while the query changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Live,
    /// It is sent, and the proxy throws it away: the other version of the query counts.
    Spare,
    /// The mote runs no version of the query, and its readings are missed.
    Stopped,
}

/// A stream that leaves the motes. Routes on which they do the same share one.
#[derive(Clone, Debug)]
pub struct Flow {
    pub source: usize,
    /// What the motes run.
    pub gates: Vec<Gate>,
    /// Never empty.
    pub routes: Vec<usize>,
    /// The end whose partial states it joins, if that aggregate is in the sensor network.
    pub merges: Option<usize>,
    /// In each message, with its header.
    pub bits: f64,
    /// The operators' service times.
    pub delay: f64,
    pub role: Role,
}

impl SensorField {
    pub(super) fn flows(&self, allocation: &Allocation) -> Vec<Flow> {
        let mut flows = Vec::new();
        for route in (0..self.routes.all.len()).filter(|&route| self.is_in_use(route)) {
            self.add_route(&mut flows, route, allocation, Role::Live);
        }
        flows
    }

    /// Puts the route with this index into the flow that does the same, or into a new one.
    pub(super) fn add_route(&self, flows: &mut Vec<Flow>, index: usize, allocation: &Allocation, role: Role) {
        let route = &self.routes.all[index];
        let mut gates = Vec::with_capacity(route.gates.len());
        gates.extend(route.gates.iter().filter(|gate| allocation[gate.0]));
        let end = self.routes.ends[route.end].operator;
        let merges = allocation[end].then_some(route.end);
        let is_same = |flow: &&mut Flow| {
            flow.merges.is_none() && flow.source == route.source && flow.role == role && flow.gates == gates
        };
        if let Some(flow) = flows.iter_mut().find(is_same).filter(|_| merges.is_none()) {
            return flow.routes.push(index);
        }
        let operators = gates.iter().map(|gate: &Gate| gate.0).chain(merges.map(|_| end));
        let delay = operators.map(|operator| self.program.stages[operator].service_time).sum();
        let bits = match merges {
            Some(end) => self.partial_bits(end),
            None => self.bits(route.source, &gates),
        };
        flows.push(Flow { source: route.source, gates, routes: vec![index], merges, bits, delay, role });
    }

    /// A tuple keeps its size until an operator states another.
    fn bits(&self, source: usize, gates: &[Gate]) -> f64 {
        let stated = gates.iter().rev().map(|gate| gate.0).chain([source]).find_map(|at| self.query.operators[at].size);
        let assumed = || ATTRIBUTE_BITS * self.program.stages[source].schema.attributes.len() as f64;
        self.mote.header + stated.unwrap_or_else(assumed)
    }

    pub(super) fn partial_bits(&self, end: usize) -> f64 {
        let end = &self.routes.ends[end];
        let route = &self.routes.all[end.routes[0]];
        let stated = self.query.operators[end.operator].size.map(|size| self.mote.header + size);
        stated.unwrap_or_else(|| self.bits(route.source, &route.gates[..route.behind]))
    }

    /// The longest time between two messages of one flow, which is how long a mote's queue may grow.
    pub(super) fn patience(&self, plans: &[Vec<Flow>]) -> f64 {
        let slide = |flow: &Flow| flow.merges.map_or(1, |end| self.routes.ends[end].window.slide) as f64;
        plans.iter().flatten().map(|flow| self.period(flow.source) * slide(flow)).fold(0.0, f64::max)
    }
}
