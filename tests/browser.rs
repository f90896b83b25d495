//! What only a browser can test by itself: messages between page and worker, and painting.
#![cfg(target_arch = "wasm32")]

use headwater::Scenario;
use headwater::draw::{Drawing, Frame, Rect, Shape, Theme};
use headwater::scenario::{self, Document};
use headwater::sim::Cache;
use headwater::study::{Focus, Replay, Schedule, Tally};
use headwater::web::paint::paint;
use headwater::web::protocol::{Reply, RunId, Watch, decode, encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

wasm_bindgen_test_configure!(run_in_browser);

fn sent<T: Serialize + DeserializeOwned>(message: &T) -> T {
    decode(encode(message).unwrap()).unwrap()
}

fn briefly(text: &str) -> Scenario {
    let mut document = Document::parse(text).unwrap();
    ["replications=2", "seed=18446744073709551615"].iter().for_each(|assignment| document.assign(assignment).unwrap());
    Scenario::new(&document).unwrap()
}

#[wasm_bindgen_test]
fn results_keep_every_byte_on_their_way_through_javascript() {
    for (_, name, text) in scenario::examples() {
        let (scenario, cache) = (briefly(text), Cache::default());
        let (mut direct, mut carried) = (Tally::new(scenario.outline()), Tally::new(&sent(scenario.outline())));
        for task in Schedule::new(scenario.outline()) {
            let output = sent(&task).perform(&scenario, &cache);
            carried.add([sent(&output)]);
            direct.add([output]);
        }
        assert!(carried.is_finished() && carried.results().to_json() == direct.results().to_json(), "{name}");
    }
}

#[wasm_bindgen_test]
fn scenes_and_replays_arrive_unchanged() {
    for (_, name, text) in scenario::examples() {
        let (scenario, cache) = (briefly(text), Cache::default());
        let mut replay = Replay::new(&scenario, scenario.outline().first_point(), 1).unwrap();
        let focus = Focus { from: 5.0, to: 25.0, item: Some(1) };
        let shown = (replay.scene(&cache), replay.window(focus, &cache));
        let watch = Watch { run: RunId::default(), focus };
        let replies = [Reply::Scene(watch.run, Some(shown.0.clone())), Reply::Window(watch, shown.1.clone())]
            .map(|reply| sent(&reply));
        assert!(
            matches!(replies, [Reply::Scene(_, Some(scene)), Reply::Window(_, window)] if scene == shown.0 && window == shown.1),
            "{name}"
        );
    }
}

#[wasm_bindgen_test]
fn shapes_land_on_the_devices_pixels() {
    let canvas: HtmlCanvasElement =
        web_sys::window().unwrap().document().unwrap().create_element("canvas").unwrap().unchecked_into();
    let theme = &Theme::DARK;
    let square =
        Shape::Box { rect: Rect::new(10.0, 10.0, 5.0, 5.0), radius: 0.0, fill: Some(theme.accent), stroke: None };
    paint(
        &canvas,
        &Frame { width: 40.0, height: 20.0, theme },
        3.0,
        [0.0; 2],
        &Drawing { shapes: vec![square], ..Drawing::default() },
    )
    .unwrap();
    assert_eq!((canvas.width(), canvas.height()), (120, 60));
    let context: CanvasRenderingContext2d = canvas.get_context("2d").unwrap().unwrap().unchecked_into();
    let colors =
        [29.0, 30.0, 44.0, 45.0].map(|x| context.get_image_data(x, 30.0, 1.0, 1.0).unwrap().data()[..3].to_vec());
    assert_eq!(colors, [theme.ground, theme.accent, theme.accent, theme.ground].map(|color| color.0.to_vec()));
}
