//! Which operators may change places (Lindner et al., section 3.1).

use std::collections::BTreeSet;

use super::Query;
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

    pub fn holds(&self, a: usize, b: usize) -> bool {
        self.0.contains(&(a.min(b), a.max(b)))
    }
}

impl FromIterator<(usize, usize)> for Commutation {
    fn from_iter<I: IntoIterator<Item = (usize, usize)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect())
    }
}
