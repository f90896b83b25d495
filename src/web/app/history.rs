//! Undo and redo.

use yew::AttrValue;

use crate::web::browser;

const MOST_STEPS: usize = 200;
const MOST_BYTES: usize = 64 << 20;
/// Typing or sliding without a pause this long is one step.
const BURST_MILLISECONDS: f64 = 700.0;

/// The texts that the scenario has had.
#[derive(Default)]
pub struct History {
    past: Vec<AttrValue>,
    future: Vec<AttrValue>,
    /// When the last change was made, if a further one may join it.
    burst: Option<f64>,
}

impl History {
    /// To be called before a change, with the text as it stands.
    pub fn remember(&mut self, text: &AttrValue, is_continuous: bool) {
        let now = browser::now();
        let continues = is_continuous && self.burst.is_some_and(|last| now - last < BURST_MILLISECONDS);
        self.burst = is_continuous.then_some(now);
        self.future.clear();
        if !continues && !text.is_empty() && self.past.last() != Some(text) {
            self.past.push(text.clone());
        }
        while self.past.len() > MOST_STEPS
            || (self.past.len() > 1 && self.past.iter().map(|text| text.len()).sum::<usize>() > MOST_BYTES)
        {
            self.past.remove(0);
        }
    }

    /// The text before or after `current`. Changes that came to nothing are passed over.
    pub fn step(&mut self, current: &AttrValue, is_back: bool) -> Option<String> {
        let (from, to) = if is_back { (&mut self.past, &mut self.future) } else { (&mut self.future, &mut self.past) };
        let text = std::iter::from_fn(|| from.pop()).find(|text| text != current)?;
        to.push(current.clone());
        self.burst = None;
        Some(text.to_string())
    }

    /// Whether there is something to undo, and to redo.
    pub fn can_step(&self, current: &AttrValue) -> [bool; 2] {
        [&self.past, &self.future].map(|texts| texts.iter().any(|text| text != current))
    }
}
