//! A query as boxes and arrows.

use fixedbitset::FixedBitSet;
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use crate::base::{Entry, words};
use crate::choices;

choices! {
    OperatorKind {
        Source = "source",
        Filter = "filter",
        Map = "map",
        Union = "union",
        Aggregate = "aggregate",
        Join = "join",
        Custom = "custom",
        Sink = "sink",
    }
}

impl OperatorKind {
    pub fn is_endpoint(self) -> bool {
        matches!(self, Self::Source | Self::Sink)
    }
}

choices! {
    Arrivals { Periodic = "periodic", Poisson = "poisson" }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operator {
    pub name: String,
    pub kind: OperatorKind,
    /// Indices of operators.
    pub inputs: Vec<usize>,
    /// A source's tuples a second, before `load`.
    pub rate: Option<f64>,
    pub arrivals: Arrivals,
    /// The stated bits in each tuple that it puts out.
    pub size: Option<f64>,
}

/// A directed acyclic graph of operators, which keep the indices of the order they were listed in.
#[derive(Clone, Debug, PartialEq)]
pub struct Query {
    pub operators: Vec<Operator>,
    consumers: Vec<Vec<usize>>,
    order: Vec<usize>,
}

impl Query {
    /// Fails with the operators of each cycle.
    pub fn new(operators: Vec<Operator>) -> Result<Self, Vec<Vec<usize>>> {
        let mut consumers = vec![Vec::new(); operators.len()];
        let mut reads: DiGraph<(), ()> = DiGraph::new();
        let nodes: Vec<_> = operators.iter().map(|_| reads.add_node(())).collect();
        for (index, operator) in operators.iter().enumerate() {
            for &input in &operator.inputs {
                consumers[input].push(index);
                reads.add_edge(nodes[index], nodes[input], ());
            }
        }
        // Tarjan's algorithm gives a component after all that it reads from.
        let components: Vec<Vec<usize>> =
            tarjan_scc(&reads).into_iter().map(|nodes| nodes.into_iter().map(|node| node.index()).collect()).collect();
        let is_cycle = |members: &&Vec<usize>| members.len() > 1 || operators[members[0]].inputs.contains(&members[0]);
        let cycles: Vec<Vec<usize>> = components.iter().filter(is_cycle).cloned().collect();
        if cycles.is_empty() { Ok(Self { operators, consumers, order: components.concat() }) } else { Err(cycles) }
    }

    /// Every operator, each after its inputs.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn consumers(&self, operator: usize) -> &[usize] {
        &self.consumers[operator]
    }

    /// An operator, and all that it feeds.
    pub fn downstream(&self, operator: usize) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.operators.len());
        for &other in &self.order {
            reached.set(other, other == operator || self.operators[other].inputs.iter().any(|&input| reached[input]));
        }
        reached
    }

    pub fn name(&self, operator: usize) -> &str {
        &self.operators[operator].name
    }

    /// The operator that `entry` names, which must not be a source or a sink.
    pub fn read_inner(&self, entry: &Entry) -> Option<usize> {
        let name = entry.text()?;
        match self.operators.iter().position(|operator| operator.name == name) {
            Some(index) if !self.operators[index].kind.is_endpoint() => Some(index),
            Some(index) => entry.refuse(format!("is a {}, which never moves", self.operators[index].kind.word())),
            None => {
                let inner = self.operators.iter().filter(|operator| !operator.kind.is_endpoint());
                let advice = words::suggest(&name, inner.map(|operator| operator.name.as_str()));
                entry.refuse(format!("is not an operator of the query; {advice}"))
            }
        }
    }
}
