//! The side panel: the scenario as a form or as text.

use std::rc::Rc;

use serde_json::Value;
use yew::prelude::*;

use super::Action;
use super::editor::Editor;
use super::widgets::switch;
use crate::base::Problem;
use crate::scenario::StudyKind;
use crate::web::form;

#[derive(Properties)]
pub struct InputsProps {
    pub document: Option<Rc<Value>>,
    pub text: AttrValue,
    pub problems: Rc<Vec<Problem>>,
    pub act: Callback<Action>,
}

/// `act` is left out: it is made anew for each frame of progress, and always does the same.
impl PartialEq for InputsProps {
    fn eq(&self, other: &Self) -> bool {
        (&self.document, &self.text, &self.problems) == (&other.document, &other.text, &other.problems)
    }
}

#[function_component]
pub fn Inputs(InputsProps { document, text, problems, act }: &InputsProps) -> Html {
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
    let choose = Callback::from(move |index| setter.set(index == 1));
    let is_text = *wants_text || formable.is_none();
    html! {
        <aside class={classes!(is_text.then_some("wide"))} aria-label="Scenario">
            { switch("View of the scenario", &["Form", "Text"], is_text.into(), &choose) }
            if let Some((document, study)) = formable.filter(|_| !is_text) {
                { form::form(document, study, problems, &act.reform(Action::Edit)) }
            } else {
                <Editor text={text.clone()} problems={problems.clone()} ontype={act.reform(Action::Type)} />
            }
        </aside>
    }
}
