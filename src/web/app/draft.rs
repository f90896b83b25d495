//! The scenario as the user has it now, sound or not.

use std::rc::Rc;

use serde_json::Value;
use yew::AttrValue;

use crate::base::Problem;
use crate::scenario::StudyKind;
use crate::web::protocol::{Opened, Source};

#[derive(Default)]
pub struct Draft {
    pub text: AttrValue,
    /// Whether the text holds more than the document does, such as comments.
    pub is_verbatim: bool,
    /// `None` while the text does not parse.
    pub document: Option<Rc<Value>>,
    /// The document as a link's fragment.
    pub fragment: Option<String>,
    /// The last study that the document named.
    pub study: Option<StudyKind>,
    pub problems: Rc<Vec<Problem>>,
    /// Whether the form has changed the document since the text was made.
    is_ahead_of_text: bool,
}

impl Draft {
    /// Gives the changed document as JSON; `None` if nothing changed.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Value)) -> Option<String> {
        let document = self.document.as_mut()?;
        let mut changed = (**document).clone();
        edit(&mut changed);
        if changed == **document {
            return None;
        }
        (*document, self.is_ahead_of_text) = (Rc::new(changed), true);
        Some(document.to_string())
    }

    pub fn retype(&mut self, text: &str) {
        (self.text, self.is_verbatim, self.is_ahead_of_text) = (text.to_owned().into(), true, false);
    }

    pub fn accept(&mut self, opened: &Opened) {
        let document: Option<Value> = opened.document.as_ref().and_then(|(json, _)| serde_json::from_str(json).ok());
        *self = Self {
            text: opened.text.clone().unwrap_or_default().into(),
            is_verbatim: opened.is_verbatim,
            fragment: opened.document.as_ref().map(|(_, fragment)| fragment.clone()),
            study: document.as_ref().and_then(|document| StudyKind::of(document).ok()).or(self.study),
            document: document.map(Rc::new),
            problems: Rc::new(
                opened.checked.as_ref().err().map(|refusal| refusal.problems.clone()).unwrap_or_default(),
            ),
            is_ahead_of_text: false,
        };
    }

    /// Its latest state, even if no worker has seen that; `None` if nothing has been opened.
    pub fn source(&self) -> Option<Source> {
        match &self.document {
            Some(document) if self.is_ahead_of_text => Some(Source::Form(document.to_string())),
            _ => (!self.text.is_empty()).then(|| Source::Text(self.text.to_string())),
        }
    }
}
