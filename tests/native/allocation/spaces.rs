//! Categories, search spaces and neighbourhoods.

use std::collections::BTreeSet;

use headwater::allocation::Allocation;
use headwater::allocation::arrangement::arrange;
use headwater::allocation::spaces::Spaces;
use headwater::query::{Arrivals, Operator, OperatorKind, Query};
use proptest::prelude::*;
use serde_json::json;

use super::sets;
use crate::support::{exact, example, point, seeded};

#[test]
fn the_papers_query_has_its_two_spaces() {
    let result = point(example("lindner-search-spaces"), &[]);
    assert_eq!(result.detail["categories"], json!({ "F": "MO", "M": "MO", "A": "MO" }));
    assert_eq!(sets(&result.detail["space1"]), ["", "F", "FM", "FMA"]);
    assert_eq!(sets(&result.detail["space2"]), ["", "F", "FM", "FMA", "M", "MA"]);
    assert_eq!((exact(&result, "space1_size"), exact(&result, "space2_size")), (4.0, 6.0));
}

#[test]
fn an_operator_moves_only_if_it_can_pass_the_unsupported_one() {
    let movable = point(example("lindner-movable"), &[]);
    assert_eq!(movable.detail["categories"], json!({ "1": "MO", "2": "MO", "3": "NSO", "4": "MO" }));
    assert_eq!(sets(&movable.detail["space1"]), ["", "1", "12"]);
    assert_eq!(sets(&movable.detail["space2"]), ["", "1", "12", "124"]);
    let blocked = point(example("lindner-not-movable"), &[]);
    assert_eq!(blocked.detail["categories"]["4"], "NMO");
    assert_eq!(sets(&blocked.detail["space2"]), ["", "1", "12"]);
    let all_supported = point(example("lindner-not-movable"), &["allocation.supported=['filter', 'map', 'custom']"]);
    assert_eq!(exact(&all_supported, "space1_size"), 5.0);
}

#[test]
fn an_operator_cannot_pass_a_stream_that_another_reads() {
    let fork = r#"
        study = "allocation"
        allocation.commute = [["M", "F"]]
        operator = [
            { name = "s", kind = "source" }, { name = "M", kind = "map" }, { name = "F", kind = "filter" },
            { name = "user", kind = "sink" }, { name = "archive", kind = "sink", inputs = ["M"] },
        ]"#;
    assert_eq!(sets(&point(fork, &[]).detail["space2"]), ["", "M", "MF"]);
    assert_eq!(sets(&point(fork, &["operator.archive.inputs=['F']"]).detail["space2"]), ["", "F", "M", "MF"]);
}

#[test]
fn huge_spaces_are_counted_and_not_listed() {
    let filters = |count: usize| {
        let names: Vec<String> = (0..count).map(|index| format!("f{index}")).collect();
        let pairs: Vec<_> =
            (0..count).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| [&names[a], &names[b]]).collect();
        let mut operators = vec![json!({ "name": "s", "kind": "source" })];
        operators.extend(names.iter().map(|name| json!({ "name": name, "kind": "filter" })));
        operators.push(json!({ "name": "k", "kind": "sink" }));
        point(
            &json!({ "study": "allocation", "allocation": { "commute": pairs }, "operator": operators }).to_string(),
            &[],
        )
    };
    let twenty = filters(20);
    assert_eq!((exact(&twenty, "space1_size"), exact(&twenty, "space2_size")), (21.0, 1_048_576.0));
    assert!(twenty.detail.contains_key("space1") && !twenty.detail.contains_key("space2"));
    assert_eq!(filters(70).metrics["space2_size"].approx, Some(libm::exp2(70.0)));
}

const INNER: usize = 7;

/// A source, some operators that each read one or two earlier ones, and a sink for whatever nothing else reads.
fn query(shape: &[(usize, Option<usize>, bool)]) -> Query {
    let operator = |index: usize, kind, inputs| Operator {
        name: index.to_string(),
        kind,
        inputs,
        rate: None,
        arrivals: Arrivals::Periodic,
        size: None,
    };
    let mut operators = vec![operator(0, OperatorKind::Source, Vec::new())];
    for (index, &(back, second, is_supported)) in (1..).zip(shape) {
        let inputs: BTreeSet<usize> =
            [Some(index - 1 - back % index), second.map(|other| other % index)].into_iter().flatten().collect();
        let kind = if inputs.len() > 1 {
            OperatorKind::Union
        } else if is_supported {
            OperatorKind::Filter
        } else {
            OperatorKind::Custom
        };
        operators.push(operator(index, kind, inputs.into_iter().collect()));
    }
    let unread = (0..=INNER).filter(|index| operators.iter().all(|other| !other.inputs.contains(index))).collect();
    operators.push(operator(INNER + 1, OperatorKind::Sink, unread));
    Query::new(operators).unwrap()
}

/// Every path from `u` to `v`, without `v`.
fn paths(query: &Query, u: usize, v: usize) -> Vec<Vec<usize>> {
    let through = |&input: &usize| {
        let before = if input == u { vec![Vec::new()] } else { paths(query, u, input) };
        before.into_iter().map(move |path| [path, vec![input]].concat())
    };
    query.operators[v].inputs.iter().flat_map(through).collect()
}

/// The sets of operators on the ways from the source to the sink.
fn ways(inputs: &[Vec<usize>], operator_of: &dyn Fn(usize) -> usize, at: usize) -> BTreeSet<BTreeSet<usize>> {
    let mut before: BTreeSet<_> = inputs[at].iter().flat_map(|&input| ways(inputs, operator_of, input)).collect();
    before.extend(inputs[at].is_empty().then(BTreeSet::new));
    before.into_iter().map(|way| way.into_iter().chain([operator_of(at)]).collect()).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn spaces_and_neighbours_match_their_definitions_on_any_dag(
        shape in prop::collection::vec((prop_oneof![4 => Just(0), 1 => 0..3usize], prop::option::weighted(0.2, 0..INNER), prop::bool::weighted(0.85)), INNER),
        commuting in prop::collection::btree_set((1..=INNER, 1..=INNER), 0..40),
    ) {
        let query = query(&shape);
        let spaces = Spaces::new(&query, &[OperatorKind::Filter], &commuting.iter().copied().collect());
        let depends = |u: usize, v: usize, may_reorder: bool| {
            let between: BTreeSet<usize> = paths(&query, u, v).concat().into_iter().collect();
            let is_private = between.iter().all(|&w| query.consumers(w).iter().all(|reader| *reader == v || between.contains(reader)));
            !between.is_empty() && !(may_reorder && is_private && (commuting.contains(&(u, v)) || commuting.contains(&(v, u))))
        };
        for (space, may_reorder) in [(&spaces.first, false), (&spaces.second, true)] {
            let subsets = (0..1usize << INNER).map(|bits| Allocation::with_capacity_and_blocks(INNER + 2, [bits << 1]));
            let is_closed = |set: &Allocation| {
                set.ones().all(|v| query.operators[v].kind == OperatorKind::Filter && (1..=INNER).all(|u| set[u] || !depends(u, v, may_reorder)))
            };
            let wanted: BTreeSet<Allocation> = subsets.filter(is_closed).collect();
            prop_assert_eq!(space.size(), Some(wanted.len() as f64));
            prop_assert_eq!(&space.allocations().collect::<BTreeSet<_>>(), &wanted);
            for from in &wanted {
                let differing = |by: usize, growth: usize| -> BTreeSet<Allocation> {
                    let fits = |to: &&Allocation| from.symmetric_difference_count(to) == by && from.count_ones(..).abs_diff(to.count_ones(..)) == growth;
                    wanted.iter().filter(fits).cloned().collect()
                };
                prop_assert_eq!(space.moves(from).into_iter().collect::<BTreeSet<_>>(), differing(1, 1));
                prop_assert_eq!(space.exchanges(from).collect::<BTreeSet<_>>(), differing(2, 0));
            }
        }

        // Reordering puts the allocation first, and every tuple still meets the same operators.
        let inputs: Vec<Vec<usize>> = query.operators.iter().map(|operator| operator.inputs.clone()).collect();
        for allocation in spaces.second.allocations() {
            let is_inside = |operator: usize| operator == 0 || allocation[operator];
            let boxes = arrange(&inputs, query.order(), is_inside);
            let mut inside = boxes.iter().filter(|placed| is_inside(placed.operator));
            prop_assert!(inside.all(|placed| placed.inputs.iter().all(|&input| is_inside(boxes[input].operator))));
            let arranged: Vec<Vec<usize>> = boxes.iter().map(|placed| placed.inputs.clone()).collect();
            let sink = boxes.iter().position(|placed| placed.operator == INNER + 1).unwrap();
            prop_assert_eq!(ways(&arranged, &|index| boxes[index].operator, sink), ways(&inputs, &|index| index, INNER + 1));
        }
    }
}
