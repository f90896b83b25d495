//! What the page hears anywhere in its window: the history, dropped files, pasting, and the keys for undo.

use gloo_events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DragEvent, Element, Event, KeyboardEvent};
use yew::Callback;

use super::Message;
use crate::web::browser;
use crate::web::view::Action;

pub fn listen(send: &Callback<Message>) -> Vec<EventListener> {
    let on = |kind: &'static str, make: fn(&Event) -> Option<Message>| {
        let send = send.clone();
        EventListener::new_with_options(
            &browser::window(),
            kind,
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                if let Some(message) = make(event) {
                    event.prevent_default();
                    send.emit(message);
                }
            },
        )
    };
    vec![
        on("popstate", |_| Some(Message::Navigated)),
        on("dragover", allow_drop),
        on("drop", dropped),
        on("paste", pasted),
        on("keydown", pressed),
    ]
}

/// Controls do their own pasting and undoing.
fn is_in_control(event: &Event) -> bool {
    event
        .target()
        .and_then(|target| target.dyn_into::<Element>().ok()?.closest("textarea, input:not([type])").ok()?)
        .is_some()
}

fn allow_drop(event: &Event) -> Option<Message> {
    event.prevent_default();
    None
}

fn dropped(event: &Event) -> Option<Message> {
    let files = browser::files(event.unchecked_ref::<DragEvent>().data_transfer()?.files());
    (!files.is_empty()).then_some(Message::Act(Action::OpenFiles(files)))
}

fn pasted(event: &Event) -> Option<Message> {
    let data = event.unchecked_ref::<ClipboardEvent>().clipboard_data().filter(|_| !is_in_control(event))?;
    // A spreadsheet offers its cells as text, and as a picture too.
    let text = data.get_data("text/plain").ok().filter(|text| !text.trim().is_empty());
    let files = Some(browser::files(data.files())).filter(|files| !files.is_empty());
    text.map(Action::Paste).or(files.map(Action::OpenFiles)).map(Message::Act)
}

fn pressed(event: &Event) -> Option<Message> {
    let key =
        event.dyn_ref::<KeyboardEvent>().filter(|key| (key.ctrl_key() || key.meta_key()) && !is_in_control(event))?;
    match (key.key().to_lowercase().as_str(), key.shift_key()) {
        ("z", false) => Some(Message::Act(Action::Undo)),
        ("z" | "y", _) => Some(Message::Act(Action::Redo)),
        _ => None,
    }
}
