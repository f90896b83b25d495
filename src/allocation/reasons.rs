//! Why an operator cannot go into the sensor network by itself.

use super::Settings;
use super::spaces::Category;
use crate::query::Conflict;

impl Settings {
    /// Such as "F reads fahrenheit, which M writes". `None` if nothing holds the operator back.
    pub fn reason(&self, operator: usize) -> Option<String> {
        let (query, spaces) = (&self.query, &self.spaces);
        let (kind, category) = (query.operators[operator].kind, spaces.category(operator));
        if kind.is_endpoint() {
            return None;
        }
        if category == Category::NotSupported {
            return Some(format!("the sensor network runs no operator of kind {}", kind.word()));
        }
        // The nearest that it depends on directly; for one that cannot move, the nearest that cannot either.
        let is_cause = |&&other: &&usize| {
            let is_direct = || !self.commutation.holds(other, operator) || !spaces.is_private(query, other, operator);
            let is_stuck = category == Category::Movable || spaces.category(other) != Category::Movable;
            spaces.second.needs[operator][other] && is_stuck && is_direct()
        };
        let &other = query.order().iter().rev().find(is_cause)?;
        let name = query.name(other);
        let cause = match Conflict::between(query, other, operator, &self.logics) {
            Some(conflict) if !self.commutation.holds(other, operator) => conflict.describe(query),
            _ => format!("other operators read the stream between {name} and {}", query.name(operator)),
        };
        Some(match spaces.category(other) {
            Category::Movable => format!("it moves only with {name}, as {cause}"),
            Category::NotMovable => format!("{cause}, and {name} cannot move"),
            Category::NotSupported => format!("{cause}, and the sensor network cannot run {name}"),
        })
    }

    /// The pairs that are stated to commute, although their expressions show otherwise, each with the conflict.
    pub(super) fn doubtful_pairs(&self) -> Vec<String> {
        let needs = &self.spaces.first.needs;
        let ordered =
            self.stated.pairs().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|&(first, second)| needs[second][first]);
        let conflicts =
            ordered.filter_map(|(first, second)| Conflict::between(&self.query, first, second, &self.logics));
        conflicts
            .filter(|conflict| !matches!(conflict, Conflict::Opaque(_)))
            .map(|conflict| conflict.describe(&self.query))
            .collect()
    }
}
