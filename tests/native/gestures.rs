//! Editing on a figure: from the pointer to the scenario's results.

use headwater::draw::{self, Drawing, Frame, Part, Point, Selection, Theme, Tool, View};
use headwater::scenario::Document;
use headwater::sim::Cache;
use headwater::study::Replay;
use headwater::{PointResult, Scenario};
use serde_json::json;

use crate::support::{changed, exact, example, mean, point, refusal};

/// A scenario, and its first figure.
struct Bench(String);

impl Bench {
    fn drawing(&self) -> Drawing {
        let scenario = Scenario::parse(&self.0).unwrap();
        let scene = Replay::new(&scenario, 0, 0).unwrap().scene(&Cache::default());
        let panels = draw::panels(&View {
            outline: scenario.outline(),
            results: &scenario.run(),
            scene: Some(&scene),
            selection: Selection::default(),
        });
        panels.system[0]
            .draw(&Frame { width: 600.0, height: panels.system[0].height(600.0), theme: &Theme::LIGHT }, None)
    }

    /// Where the node or operator with this name is.
    fn place(&self, name: &str) -> Point {
        let is_it = |part: &Part| matches!(part, Part::Node(other) | Part::Operator(other) if other == name);
        self.drawing().parts.iter().find(|(_, part)| is_it(part)).unwrap().0.centre()
    }

    fn drag(&self, tool: Tool, from: Point, to: Point) -> Self {
        let mut document = Document::parse(&self.0).unwrap();
        self.drawing().change(tool, from, to, 45.0).expect("a change").apply(&mut document.value).unwrap();
        Self(document.to_toml())
    }

    fn click(&self, tool: Tool, name: &str) -> Self {
        self.drag(tool, self.place(name), self.place(name))
    }

    fn result(&self) -> PointResult {
        point(&self.0, &[])
    }
}

fn grid() -> Bench {
    Bench(changed(example("kurose-figure4"), &["churn={}"]))
}

#[test]
fn nodes_are_added_moved_and_deleted() {
    let size = |bench: &Bench| ["nodes", "links"].map(|key| bench.result().detail["network"][key].clone());
    let [[left, top], [right, _]] = ["0", "1"].map(|id| grid().place(id));
    let added = grid().drag(Tool::Add, [(left + right) / 2.0, top], [(left + right) / 2.0, top]);
    assert_eq!(size(&added), [26, 42]);
    assert_eq!(
        Document::parse(&added.0).unwrap().value["network"]["nodes"],
        json!([{ "id": "n1", "x": "50 m", "y": "0 m" }])
    );
    assert_eq!(size(&grid().drag(Tool::Move, [left, top], [2.0 * left - right, top])), [25, 38]);
    assert_eq!(size(&added.click(Tool::Delete, "n1").click(Tool::Delete, "12")), [24, 36]);
    assert!(refusal(&grid().click(Tool::Delete, "14").0).contains("operator.display.nodes.0 = 14: is not a node"));
}

#[test]
fn a_dragged_replica_is_pinned_and_a_failed_node_stays_down() {
    let moved = grid().drag(Tool::Replicas, grid().place("21"), grid().place("20"));
    assert_eq!(moved.result().detail["placement"]["A"], json!([11, 20]));
    assert_eq!(mean(&grid().click(Tool::Fail, "14").result(), "delivered"), 45.0);
}

#[test]
fn an_operator_crosses_the_border_or_says_why_it_cannot() {
    let query = Bench(example("lindner-search-spaces").to_owned());
    let inside = query.drag(Tool::Move, query.place("M"), query.place("motes"));
    assert_eq!(inside.result().detail["chosen"], json!(["M"]));
    assert_eq!(inside.drag(Tool::Move, inside.place("M"), inside.place("user")).result().detail["chosen"], json!([]));
    assert!(refusal(&query.drag(Tool::Move, query.place("A"), query.place("motes")).0).contains("A depends on M"));
}

#[test]
fn operators_are_added_wired_and_deleted() {
    let query = Bench(example("lindner-search-spaces").to_owned());
    for after in ["M", "user"] {
        assert_eq!(exact(&query.click(Tool::Add, after).result(), "space1_size"), 5.0);
    }
    assert_eq!(query.click(Tool::Delete, "M").result().detail["space2"], json!([[], ["F"], ["A"], ["F", "A"]]));
    // Once the user reads F's output too, nothing can pass F.
    let forked = query.drag(Tool::Wire, query.place("F"), query.place("user"));
    assert_eq!(exact(&forked.result(), "space2_size"), 4.0);
    assert_eq!(exact(&forked.drag(Tool::Wire, forked.place("F"), forked.place("user")).result(), "space2_size"), 6.0);
}
