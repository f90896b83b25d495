//! The proxy's local monitor: it pools what the motes count for as long as that stays the same.

use super::log::amount;
use crate::allocation::field::SensorField;
use crate::allocation::field::census::Census;
use crate::base::words;
use crate::sim::Unit;

/// Two shares differ if their G statistic is above this, which chance gives about once in ten million tests, and they
/// are at least the next figure apart.
const SIGNIFICANT: f64 = 28.0;
const NOTABLE: f64 = 0.02;
/// A change too small to show in one interval is looked for in so many together.
const BLOCK: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// All since the last drift. `None` until the first interval is over.
    pub pool: Option<Census>,
    /// The pool as it was at the start of this block, and what has come since.
    block: Option<(Census, Census)>,
    /// The intervals in that block.
    count: usize,
    /// Whether the pool is only the interval of a change, and so partly from before it.
    is_mixed: bool,
}

/// Each is the hits, and the trials.
fn differ(old: [f64; 2], new: [f64; 2]) -> bool {
    let fit = |[hits, trials]: [f64; 2]| {
        [hits, trials - hits]
            .iter()
            .filter(|&&part| part > 0.0)
            .map(|part| part * libm::log(part / trials))
            .sum::<f64>()
    };
    (old[0] / old[1] - new[0] / new[1]).abs() >= NOTABLE
        && 2.0 * (fit(old) + fit(new) - fit([old[0] + new[0], old[1] + new[1]])) > SIGNIFICANT
}

pub fn total(counts: impl Iterator<Item = [f64; 2]>) -> [f64; 2] {
    counts.fold([0.0; 2], |sum, count| [sum[0] + count[0], sum[1] + count[1]])
}

/// What is different in the new census, if anything is.
fn drift(field: &SensorField, old: &Census, new: &Census) -> Option<String> {
    let compare = |counts: &dyn Fn(&Census) -> [f64; 2], words: &dyn Fn() -> String| {
        let [old, new] = [old, new].map(counts);
        let [was, is] = [old, new].map(|[hits, trials]| move || amount(hits / trials, Unit::Share));
        differ(old, new).then(|| format!("{} {}, against {} before", words(), is(), was()))
    };
    let mut gates = field
        .routes
        .all
        .iter()
        .enumerate()
        .flat_map(|(index, route)| route.gates.iter().enumerate().map(move |(place, gate)| (index, place, gate.0)));
    let link = |mote: usize| {
        compare(&|census| census.links[mote], &|| {
            format!("the link of mote {} delivers", field.program.motes.ids[mote])
        })
    };
    // Each link counts alike, as traffic shifts between them when operators move.
    let all_links = |census: &Census| {
        let both = (0..old.links.len()).filter(|&mote| old.links[mote][1] > 0.0 && new.links[mote][1] > 0.0);
        let trials = both.clone().map(|mote| census.links[mote][1]).fold(f64::INFINITY, f64::min);
        total(both.map(|mote| [trials * (census.links[mote][0] / census.links[mote][1]), trials]))
    };
    compare(&all_links, &|| "the tree's links deliver".to_owned())
        .or_else(|| (0..field.node_count()).find_map(link))
        .or_else(|| {
            gates.find_map(|(route, gate, operator)| {
                compare(&|census| census.gate(route, gate), &|| format!("{} passes", field.query.name(operator)))
            })
        })
        .or_else(|| {
            compare(&|census| total(census.taken.iter().copied()), &|| "the share of readings taken is".to_owned())
        })
}

/// What is different in the state that the wrappers report, if anything is.
fn upheaval(old: &SensorField, new: &SensorField) -> Option<String> {
    let parents = |field: &SensorField, mote: usize| field.tree.hops[mote].map(|hop| hop.parent);
    let moved = (0..new.node_count()).filter(|&mote| parents(old, mote) != parents(new, mote)).count();
    let [had, has] = [old, new].map(|field| field.tree.hops.iter().flatten().count());
    match new.sources.iter().find(|&&source| old.period(source) != new.period(source)) {
        Some(&source) => Some(format!(
            "the period of {} is now {}",
            new.query.name(source),
            amount(new.period(source), Unit::SECONDS)
        )),
        None if had != has => {
            Some(format!("the base hears from {}, against {had} before", words::counted(has, "mote")))
        }
        None => (moved > 0).then(|| format!("the tree has a new parent for {}", words::counted(moved, "mote"))),
    }
}

impl Statistics {
    /// Takes in one interval, at whose start and end the network was in these states. Says what has drifted, if
    /// anything has.
    pub fn add(&mut self, [old, new]: [&SensorField; 2], census: Census) -> Option<String> {
        let sudden = upheaval(old, new).or_else(|| drift(new, self.pool.as_ref()?, &census));
        let Some(pool) = self.pool.as_mut().filter(|_| sudden.is_none() && !self.is_mixed) else {
            *self = Self { pool: Some(census), is_mixed: sudden.is_some(), ..Self::default() };
            return sudden;
        };
        let (before, block) = self.block.get_or_insert_with(|| (pool.clone(), Census::new(new)));
        block.add(&census);
        pool.add(&census);
        self.count += 1;
        if self.count < BLOCK {
            return None;
        }
        let slow = drift(new, before, block);
        let pool = if slow.is_some() { Some(census) } else { self.pool.take() };
        *self = Self { pool, ..Self::default() };
        slow
    }
}
