//! Checks an aggregate's window, groups and results.

use super::{Compiler, named, or_refuse};
use crate::base::quantity::Dimension;
use crate::base::words;
use crate::query::aggregate::{Aggregate, Window};
use crate::query::definition::Part;
use crate::query::expression::{Expression, Place, Type};
use crate::query::logic::{Named, Span};
use crate::query::program::{EPOCH, Schema};

/// The most windows that may hold one epoch.
const OVERLAP: f64 = 1_000.0;
const LONGEST_WINDOW: f64 = 1e9;

impl Compiler<'_> {
    /// The groups that give an aggregate its stated selectivity.
    pub(super) fn groups(&self, selectivity: Option<f64>, window: Window) -> f64 {
        let readings = self.program.motes.sensing().count() as f64 * window.slide as f64;
        (selectivity.unwrap_or(0.0) * readings).round().max(1.0)
    }

    pub(super) fn window(&self, part: &Part, spans: [Span; 2], period: Option<f64>) -> Option<Window> {
        let entry = part.at("window");
        entry.require(period != Some(0.0), || "needs one period, and the sources upstream have several".into())?;
        let epochs = |span: Span| {
            let (stated, loaded) = match (span, period) {
                (Span::Epochs(epochs), _) => (epochs, epochs),
                (Span::Seconds(seconds), Some(period)) => (seconds / (period * self.load), seconds / period),
                // Nothing runs without a period.
                (Span::Seconds(_), None) => (1.0, 1.0),
            };
            let is_whole = stated > 0.5 && (stated - stated.round()).abs() < 1e-6 && loaded <= LONGEST_WINDOW;
            entry.require(is_whole, || {
                let period = period.map(|period| format!(" of {}", Dimension::Time.format(period * self.load, 6)));
                let (epochs, period) = (words::rounded(stated, 6), period.unwrap_or_default());
                format!("spans {epochs} epochs{period}; a window needs a whole number of them, up to 10⁹")
            })?;
            Some(loaded.round().max(1.0) as u64)
        };
        let window = Window { size: epochs(spans[0])?, slide: epochs(spans[1])? };
        entry.require(window.overlap() <= OVERLAP, || {
            format!("has a size of more than {OVERLAP} times its slide, which is the limit")
        })?;
        Some(window)
    }

    pub(super) fn aggregate(
        &mut self,
        part: &Part,
        group_by: &[String],
        compute: &Named,
        input: &Schema,
        output: &mut Schema,
    ) -> Option<Aggregate> {
        *output = Schema { attributes: vec![(EPOCH, Type::Number)], is_open: false };
        let keys = self.pass(group_by, &part.at("group_by"), input, output)?;
        part.at("group_by").require(!keys.contains(&EPOCH), || "lists epoch, which the window groups by".into())?;
        let dealt = output.attributes.iter().any(|known| known.1 == Type::Unknown).then_some(1.0);
        let (mut totals, mut outputs) = (Vec::new(), Vec::new());
        for (name, value) in compute {
            let (entry, slot) = (named(part, "compute", name), self.slot(name));
            let kind = or_refuse(self.type_of(value, Place::Aggregate, input), &entry)?;
            entry.require(!keys.contains(&slot), || format!("{name} is in group_by too; choose another name"))?;
            let mut stray = None;
            let bound = value.replaced(&mut |part| match (part, part.as_aggregate()) {
                (_, Some((function, argument))) => {
                    totals.push((function, argument.map_or(Expression::Number(1.0), |argument| self.bind(argument))));
                    Some(Expression::Slot(keys.len() + totals.len()))
                }
                (Expression::Name(name), _) => {
                    let slot = self.slot(name);
                    let place = [EPOCH].iter().chain(&keys).position(|&key| key == slot);
                    stray = stray.take().or(place.is_none().then(|| name.clone()));
                    place.map(Expression::Slot)
                }
                _ => None,
            });
            if let Some(name) = stray {
                return entry
                    .refuse(format!("uses {name} outside an aggregate; add it to group_by, or write avg({name})"));
            }
            outputs.push((slot, self.bind(&bound)));
            output.set(slot, kind);
        }
        Some(Aggregate { window: Window::EACH_EPOCH, keys, dealt, totals, outputs })
    }
}
