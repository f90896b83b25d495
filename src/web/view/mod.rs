//! The page's components. They hold no scenario and no results of their own, and ask for changes by [`Action`].

mod canvas;
mod controls;
mod editor;
mod header;
mod inputs;
mod notices;
mod player;
mod stage;
mod tables;
pub mod widgets;

use web_sys::File;

pub use header::Header;
pub use inputs::Inputs;
pub use notices::{Notice, broken_link, notice, problems};
pub use player::Clip;
pub use stage::Stage;

use super::workers::protocol::Watch;
use crate::draw::Selection;
use crate::scenario::edit::Edit;
use crate::scenario::{Outline, StudyKind};

/// What the user can ask for.
#[derive(Clone, Debug)]
pub enum Action {
    Edit(Edit),
    /// Replaces the scenario's text.
    Type(String),
    SwitchTo(StudyKind),
    OpenExample(String),
    OpenFiles(Vec<File>),
    Save,
    Export(Format),
    Share,
    Choose(Choice),
    /// Asks for a window of the replay.
    Watch(Watch),
    Stop,
    Resume,
    Dismiss,
}

#[derive(Clone, Copy, Debug)]
pub enum Format {
    Json,
    Csv,
}

/// A change to what is in view.
#[derive(Clone, Copy, Debug)]
pub enum Choice {
    Point(usize),
    Replication(u32),
    Item(usize),
    /// `None` is its end.
    Step(Option<usize>),
}

impl Choice {
    pub fn apply(self, selection: &mut Selection, outline: &Outline) {
        match self {
            Self::Point(point) if point < outline.replications.len() => {
                *selection = Selection { point, replication: selection.replication, ..Selection::default() };
            }
            Self::Point(_) => {}
            Self::Replication(replication) => selection.replication = replication,
            Self::Item(item) => selection.item = Some(item),
            Self::Step(step) => (selection.step, selection.item) = (step, None),
        }
        selection.replication = selection.replication.min(outline.replications[selection.point].saturating_sub(1));
    }
}
