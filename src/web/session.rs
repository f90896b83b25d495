//! The work on one sound scenario, and what the page shows of it.

use std::rc::Rc;

use super::workers::protocol::RunId;
use crate::draw::{self, Panels, Selection, View};
use crate::report::{self, Table};
use crate::scenario::Outline;
use crate::study::{Scene, Tally};

/// The points in one page of a sweep's table.
pub const TABLE_PAGE: usize = 100;

pub struct Session {
    pub generation: u32,
    pub outline: Rc<Outline>,
    pub tally: Tally,
    pub selection: Selection,
    /// That of the selected run, once it has come.
    pub scene: Option<Scene>,
}

/// A snapshot for the view. The last one stays on the page until the next is worth showing.
#[derive(Debug, PartialEq)]
pub struct Presentation {
    pub run: RunId,
    pub outline: Rc<Outline>,
    pub selection: Selection,
    pub has_scene: bool,
    pub answer: Option<String>,
    pub warnings: Vec<String>,
    pub panels: Panels,
    pub point_table: Table,
    /// The page of the sweep that holds the selected point, and its first point.
    pub sweep_table: Option<(usize, Table)>,
    /// The runs that are done, and all of them.
    pub runs: (u64, u64),
    pub is_finished: bool,
}

impl Session {
    pub fn new(generation: u32, outline: Outline, point: usize) -> Self {
        let selection = Selection { point, ..Selection::default() };
        Self { generation, tally: Tally::new(&outline), outline: Rc::new(outline), selection, scene: None }
    }

    pub fn run(&self) -> RunId {
        RunId { generation: self.generation, point: self.selection.point, replication: self.selection.replication }
    }

    /// Whether all the analytic values are in, so that showing it would not make the figures flicker.
    pub fn is_presentable(&self) -> bool {
        self.scene.is_some() && self.tally.is_all_solved()
    }

    pub fn present(&self) -> Presentation {
        let (outline, results, point) = (&*self.outline, self.tally.results(), self.selection.point);
        let first = point / TABLE_PAGE * TABLE_PAGE;
        let page = first..results.points.len().min(first + TABLE_PAGE);
        let result = &results.points[point];
        let is_known = !result.metrics.is_empty() || self.tally.is_finished();
        Presentation {
            run: self.run(),
            outline: self.outline.clone(),
            selection: self.selection,
            has_scene: self.scene.is_some(),
            answer: is_known.then(|| report::answer(outline, results, point)).flatten(),
            warnings: report::warnings(outline, results),
            panels: draw::panels(&View { outline, results, scene: self.scene.as_ref(), selection: self.selection }),
            point_table: Table::of_point(outline, result),
            sweep_table: (!outline.sweep.axes.is_empty()).then(|| (first, Table::of_sweep(outline, results, page))),
            runs: self.tally.runs(),
            is_finished: self.tally.is_finished(),
        }
    }
}
