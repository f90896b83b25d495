//! The ways in which the user changes the scenario, each of which can be undone.

use js_sys::Uint8Array;
use yew::Context;

use super::App;
use crate::base::Path;
use crate::scenario::change::Change;
use crate::scenario::edit::Edit;
use crate::web::address::{Pin, Place, Step};
use crate::web::browser;
use crate::web::protocol::{NamedFile, PASTED, Source};

impl App {
    pub(super) fn edit(&mut self, edit: Edit) {
        let is_continuous = matches!(edit, Edit::Set(..));
        if let Some(json) = self.draft.edit(|document| edit.apply(document)) {
            self.history.remember(&self.draft.text, is_continuous);
            self.open(Source::Form(json), Step::Edit, Place::default());
        }
    }

    pub(super) fn change(&mut self, change: Change) {
        let is_on_trial = change.must_be_sound() && self.draft.problems.is_empty();
        if let Some(json) = self.draft.edit(|document| _ = change.apply(document)) {
            self.history.remember(&self.draft.text, false);
            self.open(Source::Form(json), Step::Edit, Place::default());
            self.pending.iter_mut().for_each(|pending| pending.is_on_trial = is_on_trial);
        }
    }

    pub(super) fn retype(&mut self, text: String) {
        self.history.remember(&self.draft.text, true);
        self.draft.retype(&text);
        self.open(Source::Text(text), Step::Edit, Place::default());
    }

    /// Opens another scenario in place of this one.
    pub(super) fn replace(&mut self, source: Source) {
        self.history.remember(&self.draft.text, false);
        self.open(source, Step::New, Place::default());
    }

    pub(super) fn paste(&mut self, context: &Context<Self>, text: String) {
        if text.contains("#s=") && text.trim_start().starts_with("http") {
            self.history.remember(&self.draft.text, false);
            self.restore_pin(context, Pin::read(&text));
            return self.open(Source::Link(text.clone()), Step::New, Place::read(&text));
        }
        let files = vec![NamedFile {
            name: format!("{PASTED}{}.txt", self.generation),
            bytes: Uint8Array::from(text.as_bytes()),
        }];
        self.replace(Source::Files { files, current: self.draft.text.to_string() });
    }

    /// Undoes or redoes.
    pub(super) fn step(&mut self, is_back: bool) {
        if let Some(text) = self.history.step(&self.draft.text, is_back) {
            self.draft.retype(&text);
            self.open(Source::Text(text), Step::Edit, Place::default());
        }
    }

    pub(super) fn reveal(&mut self, name: &str) {
        let operators = self.draft.document.as_ref().and_then(|document| document.get("operator")?.as_array());
        if let Some(index) =
            operators.and_then(|operators| operators.iter().position(|operator| operator["name"] == name))
        {
            self.revealed = (Path::of(&["operator"]).join(index), self.revealed.1 + 1);
            browser::focus_soon(format!("key-operator-{index}-name"));
        }
    }
}
