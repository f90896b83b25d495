//! Which operators may change places (Lindner et al., section 3.1).

use std::collections::BTreeSet;

use super::Query;
use super::expression::same_name;
use super::logic::Logic;
use crate::base::Entry;

/// Pairs of operators that give the same output in either order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Commutation(BTreeSet<(usize, usize)>);

impl Commutation {
    /// Reads a list of pairs of names.
    pub fn read(entry: &Entry, query: &Query) -> Option<Self> {
        let pairs = entry.each(|pair| match pair.each(|name| query.read_inner(name))?[..] {
            [a, b] if a != b => Some((a, b)),
            _ => pair.refuse(r#"must name two different operators, such as ["F", "M"]"#),
        })?;
        Some(pairs.into_iter().collect())
    }

    /// Adds the pairs whose expressions show that they commute.
    pub fn derive(&mut self, query: &Query, logics: &[Logic]) {
        let reads: Vec<Vec<&str>> = logics.iter().map(Logic::reads).collect();
        for (place, &second) in query.order().iter().enumerate() {
            for &first in &query.order()[..place] {
                if Conflict::given(query, [first, second], logics, [&reads[first], &reads[second]]).is_none() {
                    self.0.insert((first.min(second), first.max(second)));
                }
            }
        }
    }

    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.0.iter().copied()
    }

    pub fn holds(&self, a: usize, b: usize) -> bool {
        self.0.contains(&(a.min(b), a.max(b)))
    }
}

impl FromIterator<(usize, usize)> for Commutation {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect())
    }
}

/// Why an operator cannot move in front of one upstream. The first operator in each is the subject of the sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conflict<'a> {
    Opaque(usize),
    Splits(usize),
    Merges(usize),
    Writes(usize, &'a str, usize),
    BothWrite(usize, &'a str, usize),
    Drops(usize, &'a str, usize),
    NotGrouped(usize, &'a str, usize),
    /// No rule lets operators of these kinds change places.
    Kinds(usize, usize),
}

impl<'a> Conflict<'a> {
    /// `None` if `second` may move in front of `first`, which is upstream of it.
    pub fn between(query: &Query, first: usize, second: usize, logics: &'a [Logic]) -> Option<Self> {
        Self::given(query, [first, second], logics, [&logics[first].reads(), &logics[second].reads()])
    }

    fn given(query: &Query, pair: [usize; 2], logics: &'a [Logic], reads: [&[&'a str]; 2]) -> Option<Self> {
        let [first, second] = pair;
        for operator in [second, first] {
            match &logics[operator] {
                Logic::Opaque => return Some(Self::Opaque(operator)),
                Logic::Filter(conditions) if conditions.len() > 1 => return Some(Self::Splits(operator)),
                _ => {}
            }
        }
        // An operator with several inputs is a union too. Nothing can move from one branch of that to behind it.
        let merges = |operator: usize| query.operators[operator].inputs.len() > 1;
        if merges(second) || merges(first) && matches!(logics[second], Logic::Aggregate { .. }) {
            return Some(Self::Merges(if merges(second) { second } else { first }));
        }
        // Why one of the pair would read other values if the two changed places.
        let disturbed = |side: usize| {
            let (reader, other) = (pair[side], pair[1 - side]);
            let lacks = |names: &[String], name: &str| !names.iter().any(|known| same_name(known, name));
            reads[side].iter().find_map(|&name| match &logics[other] {
                Logic::Map { set: named, .. } | Logic::Aggregate { compute: named, .. }
                    if named.iter().any(|written| same_name(&written.0, name)) =>
                {
                    Some(Self::Writes(reader, name, other))
                }
                Logic::Map { keep: Some(keep), .. } if lacks(keep, name) => Some(Self::Drops(reader, name, other)),
                Logic::Aggregate { group_by, .. } if lacks(group_by, name) => {
                    Some(Self::NotGrouped(reader, name, other))
                }
                _ => None,
            })
        };
        match (&logics[first], &logics[second]) {
            (Logic::Union, Logic::Filter(_) | Logic::Map { .. }) => None,
            (Logic::Filter(_), Logic::Filter(_) | Logic::Map { .. } | Logic::Aggregate { .. }) => disturbed(0),
            (Logic::Map { .. } | Logic::Aggregate { .. }, Logic::Filter(_)) => disturbed(1),
            (Logic::Map { set: ours, keep: None }, Logic::Map { set: theirs, keep: None }) => {
                let shared = ours.iter().find(|own| theirs.iter().any(|other| same_name(&own.0, &other.0)));
                disturbed(1).or(disturbed(0)).or(shared.map(|own| Self::BothWrite(second, &own.0, first)))
            }
            _ => disturbed(1).filter(|found| matches!(found, Self::Writes(..))).or(Some(Self::Kinds(second, first))),
        }
    }

    /// Such as "F reads fahrenheit, which M writes".
    pub fn describe(self, query: &Query) -> String {
        let name = |operator: usize| query.name(operator);
        let kind = |operator: usize| query.operators[operator].kind.word();
        match self {
            Self::Opaque(operator) => format!("nothing says what {} reads and writes", name(operator)),
            Self::Splits(operator) => format!("{} splits the stream", name(operator)),
            Self::Merges(operator) => format!("{} merges several streams", name(operator)),
            Self::Writes(a, attribute, b) => format!("{} reads {attribute}, which {} writes", name(a), name(b)),
            Self::BothWrite(a, attribute, b) => format!("{} and {} both write {attribute}", name(a), name(b)),
            Self::Drops(a, attribute, b) => format!("{} reads {attribute}, which {} drops", name(a), name(b)),
            Self::NotGrouped(a, attribute, b) => {
                format!("{} reads {attribute}, which {} does not group by", name(a), name(b))
            }
            Self::Kinds(a, b) => format!("the {} {} needs the output of the {} {}", kind(a), name(a), kind(b), name(b)),
        }
    }
}
