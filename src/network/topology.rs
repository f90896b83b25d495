//! A network's nodes and links.

use std::collections::BTreeMap;

use petgraph::Directed;
use petgraph::csr::Csr;

use crate::base::{Entry, words};

/// A node's index in its network.
pub type Node = u32;

/// East and south of the origin, in metres.
pub type Position = [f64; 2];

#[derive(Clone, Debug)]
pub struct Network {
    ids: Vec<String>,
    by_id: BTreeMap<String, Node>,
    positions: Vec<Option<Position>>,
    outgoing: Csr<(), (), Directed, Node>,
    incoming: Csr<(), (), Directed, Node>,
}

impl Network {
    /// `arcs` are the directions in which nodes can send, and may repeat.
    pub fn new(ids: Vec<String>, positions: Vec<Option<Position>>, arcs: Vec<(Node, Node)>) -> Self {
        let incoming = compress(ids.len(), arcs.iter().map(|&(from, to)| (to, from)).collect());
        let outgoing = compress(ids.len(), arcs);
        Self { by_id: ids.iter().cloned().zip(0..).collect(), ids, positions, outgoing, incoming }
    }

    pub fn node_count(&self) -> usize {
        self.ids.len()
    }

    pub fn nodes(&self) -> std::ops::Range<Node> {
        0..self.ids.len() as Node
    }

    pub fn id(&self, node: Node) -> &str {
        &self.ids[node as usize]
    }

    pub fn position(&self, node: Node) -> Option<Position> {
        self.positions[node as usize]
    }

    /// The nodes that `node` can send to, in order.
    pub fn receivers(&self, node: Node) -> &[Node] {
        self.outgoing.neighbors_slice(node)
    }

    /// The nodes that can send to `node`, in order.
    pub fn senders(&self, node: Node) -> &[Node] {
        self.incoming.neighbors_slice(node)
    }

    pub fn can_send(&self, from: Node, to: Node) -> bool {
        self.receivers(from).binary_search(&to).is_ok()
    }

    pub fn is_two_way(&self) -> bool {
        self.nodes().all(|node| self.receivers(node) == self.senders(node))
    }

    pub fn has_links_of(&self, other: &Self) -> bool {
        self.node_count() == other.node_count()
            && self.nodes().all(|node| self.receivers(node) == other.receivers(node))
    }

    /// Each linked pair once; a one-way link has its sender first.
    pub fn links(&self) -> impl Iterator<Item = (Node, Node)> {
        let arcs = self.nodes().flat_map(|from| self.receivers(from).iter().map(move |&to| (from, to)));
        arcs.filter(|&(from, to)| from < to || !self.can_send(to, from))
    }

    /// Nodes and arcs together, as a measure of the memory that this network takes.
    pub fn size(&self) -> usize {
        self.node_count() + self.outgoing.edge_count()
    }

    /// The node that `entry` names.
    pub fn read_node(&self, entry: &Entry) -> Option<Node> {
        let id = entry.text()?;
        self.by_id.get(&id).copied().or_else(|| {
            let numbered = self.ids.iter().enumerate().all(|(index, id)| *id == index.to_string());
            let advice = match numbered {
                true => format!("its ids go from 0 to {}", self.ids.len() - 1),
                false => words::suggest(&id, self.ids.iter().map(String::as_str)),
            };
            entry.refuse(format!("is not a node of the network; {advice}"))
        })
    }
}

fn compress(nodes: usize, mut arcs: Vec<(Node, Node)>) -> Csr<(), (), Directed, Node> {
    arcs.sort_unstable();
    arcs.dedup();
    let mut graph = Csr::from_sorted_edges(&arcs).expect("the arcs were just sorted");
    while graph.node_count() < nodes {
        graph.add_node(());
    }
    graph
}
