//! Steps through an allocation search, and picks an allocation from the keyboard.

use yew::prelude::*;

use super::widgets::{Select, emits, emits_some, icon_button, value_of};
use super::{Action, Choice};
use crate::allocation::scene::Scene;
use crate::allocation::search::Via;
use crate::draw::Selection;

pub fn stepper(scene: &Scene, selection: Selection, act: &Callback<Action>) -> Html {
    let count = scene.steps.len();
    // The position after the last step is the search's result.
    let position = selection.step.unwrap_or(count).min(count);
    let go = act.reform(move |position: usize| Action::Choose(Choice::Step((position < count).then_some(position))));
    let slide = emits_some(&go, |event: InputEvent| value_of(&event).parse().ok());
    let options: Vec<String> = (0..scene.vertices.len()).map(|vertex| scene.describe(vertex)).collect();
    let told = narrate(scene, position);
    html! {
        <>
            if count > 1 {
                <div class="transport">
                    { icon_button("rewind", "First step of the search", emits(&go, 0)) }
                    { icon_button("back", "Previous step", emits(&go, position.saturating_sub(1))) }
                    { icon_button("forward", "Next step", emits(&go, position + 1)) }
                    <input type="range" aria-label="Step of the search" aria-valuetext={told.clone()} max={count.to_string()} value={position.to_string()} oninput={slide} />
                </div>
                <p class="narration" aria-live="polite">{ told }</p>
            }
            <label class="picker">
                { "Allocation in view" }
                <Select {options} selected={selection.shown_vertex(scene)} onselect={act.reform(|vertex| Action::Choose(Choice::Vertex(vertex)))} />
            </label>
        </>
    }
}

fn narrate(scene: &Scene, position: usize) -> String {
    let Some(step) = scene.steps.get(position) else {
        return format!("The search ends at {}. Step back to follow it.", scene.describe(scene.last));
    };
    let how = match step.via {
        Via::Start => "start from",
        Via::Move => "move to",
        Via::Reorder => "reorder to",
        Via::Listing => "rate",
    };
    let verdict = match (step.via, step.taken) {
        (Via::Start, _) => "",
        (_, true) => " Better, so it is taken.",
        (_, false) => " No better.",
    };
    format!("Step {}, in space {}: {how} {}.{verdict}", position + 1, step.space, scene.describe(step.vertex))
}
