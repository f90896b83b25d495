//! The flows study.

mod formulas;
mod gallager;
mod simulation;

use headwater::PointResult;
use proptest::prelude::*;

use crate::support::point;

/// Every link serves 10 tuples a second, so no single path can carry the first two flows.
const GRID: &str = r#"
    study = "flows"
    replications = 0
    network = { grid = { rows = 4, columns = 4, spacing = "100 m" }, rate = "100 kbit/s" }
    flow = [
        { from = 0, to = 15, rate = "16/s", size = "10 kbit" },
        { from = 3, to = 12, rate = "16/s", size = "10 kbit" },
        { from = 13, to = 2, rate = "4/s", size = "10 kbit" },
    ]
"#;

/// Three hops, of 10 tuples a second each.
const LINE: [&str; 2] = ["network.grid.rows=1", "flow=[{ from = 0, to = 3, rate = 6, size = '10 kbit' }]"];

fn simulated(assignments: &[&str]) -> PointResult {
    point(GRID, &[&["replications=6", "duration=1200 s", "warmup=200 s"], assignments].concat())
}

/// A one-way ring, so that every node can reach every other, with random chords, rates and flows.
fn random_scenario() -> impl Strategy<Value = String> {
    let pairs = |count| prop::collection::vec((0..1000_usize, 0..1000_usize, 1..10_u32), count);
    (4..16_usize, pairs(3..30), pairs(1..6)).prop_map(|(nodes, chords, flows)| {
        let ends =
            |(from, step, value): (usize, usize, u32)| (from % nodes, (from + 1 + step % (nodes - 1)) % nodes, value);
        let mut rates = std::collections::BTreeMap::new();
        for (from, to, rate) in (0..nodes).map(|node| (node, 0, 3)).chain(chords).map(ends) {
            rates.insert((from, to), rate);
            rates.extend((rate % 2 == 0).then_some(((to, from), rate)));
        }
        let link =
            |((from, to), rate)| format!("{{ from = {from}, to = {to}, rate = '{rate}0 kbit/s', one_way = true }}");
        let flow = |(from, to, rate)| format!("{{ from = {from}, to = {to}, rate = {rate}, size = '1 kbit' }}");
        format!(
            "study = 'flows'\nreplications = 0\nnetwork.links = [{}]\nflow = [{}]",
            rates.into_iter().map(link).collect::<Vec<_>>().join(", "),
            flows.into_iter().map(ends).map(flow).collect::<Vec<_>>().join(", ")
        )
    })
}
