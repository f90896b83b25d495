//! The side panel: the scenario as a form or as text.

use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::Action;
use super::editor::Editor;
use super::widgets::{emits, switch};
use crate::base::{Path, Problem};
use crate::scenario::StudyKind;
use crate::web::form;

#[derive(Properties)]
pub struct InputsProps {
    pub document: Option<Rc<Value>>,
    pub text: AttrValue,
    pub problems: Rc<Vec<Problem>>,
    /// Whether there is something to undo, and to redo.
    pub can_step: [bool; 2],
    /// The place in the form that the user was last led to, and how many times they have been led.
    pub revealed: (Path, u32),
    pub act: Callback<Action>,
}

/// `act` is left out: it is made anew for each frame of progress, and always does the same.
impl PartialEq for InputsProps {
    fn eq(&self, other: &Self) -> bool {
        (&self.document, &self.text, &self.problems, self.can_step, &self.revealed)
            == (&other.document, &other.text, &other.problems, other.can_step, &other.revealed)
    }
}

#[function_component]
pub fn Inputs(InputsProps { document, text, problems, can_step, revealed, act }: &InputsProps) -> Html {
    let wants_text = use_state_eq(|| false);
    let formable = document.as_ref().and_then(|document| Some((document, StudyKind::of(document).ok()?)));
    // Text that no form can show is mended in the text view, which then stays.
    let setter = wants_text.setter();
    use_effect_with(formable.is_none(), move |&needs_text| {
        if needs_text {
            setter.set(true);
        }
    });
    let setter = wants_text.setter();
    use_effect_with(revealed.1, move |&count| {
        if count > 0 {
            setter.set(false);
        }
    });
    let setter = wants_text.setter();
    let choose = Callback::from(move |index| setter.set(index == 1));
    let is_text = *wants_text || formable.is_none();
    html! {
        <aside class={classes!(is_text.then_some("wide"))} aria-label="Scenario">
            <div class="toolbar">
                { switch("View of the scenario", &["Form", "Text"], is_text.into(), &choose) }
                <button type="button" class="small" disabled={!can_step[0]} onclick={emits(act, Action::Undo)}>{ "Undo" }</button>
                <button type="button" class="small" disabled={!can_step[1]} onclick={emits(act, Action::Redo)}>{ "Redo" }</button>
            </div>
            if let Some((document, study)) = formable.filter(|_| !is_text) {
                { form::form(document, study, problems, revealed, &act.reform(Action::Edit)) }
            } else {
                <Editor text={text.clone()} problems={problems.clone()} ontype={act.reform(Action::Type)} />
            }
        </aside>
    }
}
