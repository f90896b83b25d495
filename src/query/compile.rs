//! Checks a query's names and types against its data, and binds them to slots.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::OperatorKind;
use super::aggregate::{Aggregate, Window};
use super::definition::{Definition, Part};
use super::expression::{EMPTY, Expression, Place, Type, same_name};
use super::feed::{Feed, Motes, Recording};
use super::logic::{Logic, Named, Span};
use super::program::{Basis, EPOCH, Program, Schema, Stage, Step};
use super::readings::Readings;
use crate::base::quantity::Dimension;
use crate::base::{Entry, words};

/// The most windows that may hold one epoch.
const OVERLAP: f64 = 1_000.0;
const LONGEST_WINDOW: f64 = 1e9;

impl Program {
    /// `files` has the readings of each source that has a file.
    pub fn new(definition: &Definition, files: &[Option<Arc<Readings>>], motes: Motes, load: f64) -> Option<Self> {
        let Definition { query, parts } = definition;
        let texts = files.iter().flatten().flat_map(|file| file.words.clone()).collect();
        let expressions: Vec<&Expression> = parts.iter().flat_map(|part| part.logic.expressions()).collect();
        let blank = Stage {
            step: Step::Pass,
            schema: Schema { attributes: Vec::new(), is_open: true },
            basis: Basis::Standard,
            period: None,
            service_time: 0.0,
        };
        let program = Self {
            stages: vec![blank; parts.len()],
            names: ["epoch", "", ""].map(str::to_owned).to_vec(),
            words: motes.words(texts, &expressions),
            motes,
            first: files.iter().flatten().map(|file| file.first).min().unwrap_or(0),
        };
        let mut compiler = Compiler { definition, files, load, program };
        let mut is_sound = true;
        for &operator in query.order() {
            // An operator with a fault keeps its open schema, so that those behind it are not blamed for it.
            match compiler.stage(operator) {
                Some(stage) => compiler.program.stages[operator] = stage,
                None => is_sound = false,
            }
        }
        is_sound.then_some(compiler.program)
    }
}

impl Schema {
    fn set(&mut self, slot: usize, kind: Type) {
        match self.attributes.iter_mut().find(|known| known.0 == slot) {
            Some(known) => known.1 = kind,
            None => self.attributes.push((slot, kind)),
        }
    }

    fn type_of(&self, name: &str, names: &[String]) -> Result<Type, String> {
        let known = self.attributes.iter().find(|known| same_name(&names[known.0], name)).map(|known| known.1);
        known.or(self.is_open.then_some(Type::Unknown)).ok_or_else(|| {
            let advice = words::suggest(name, self.attributes.iter().map(|known| names[known.0].as_str()));
            format!("{} is not an attribute here; {advice}", words::shorten(name, 40))
        })
    }
}

struct Compiler<'a> {
    definition: &'a Definition<'a>,
    files: &'a [Option<Arc<Readings>>],
    load: f64,
    program: Program,
}

fn or_refuse<T>(result: Result<T, String>, entry: &Entry) -> Option<T> {
    result.map_or_else(|cause| entry.refuse(cause), Some)
}

impl Compiler<'_> {
    fn slot(&mut self, name: &str) -> usize {
        let names = &mut self.program.names;
        names.iter().position(|known| !known.is_empty() && same_name(known, name)).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        })
    }

    fn word(&self, text: &str) -> f64 {
        self.program.words.partition_point(|word| word.as_str() < text) as f64
    }

    fn bind(&mut self, expression: &Expression) -> Expression {
        expression.replaced(&mut |part| match part {
            Expression::Name(name) => Some(Expression::Slot(self.slot(name))),
            Expression::Text(text) => Some(Expression::Number(self.word(text))),
            _ => None,
        })
    }

    /// Its type, which is unknown if that of anything it reads is.
    fn type_of(&self, expression: &Expression, place: Place, schema: &Schema) -> Result<Type, String> {
        let lookup = |name: &str| schema.type_of(name, &self.program.names);
        let kind = expression.type_in(place, &lookup)?;
        Ok(if expression.names().into_iter().any(|name| lookup(name) == Ok(Type::Unknown)) {
            Type::Unknown
        } else {
            kind
        })
    }

    fn stage(&mut self, operator: usize) -> Option<Stage> {
        let Definition { query, parts } = self.definition;
        let (part, kind) = (&parts[operator], query.operators[operator].kind);
        let (input, period) = self.input(operator)?;
        let stated = part.entry.get("selectivity").number();
        let assumed = if stated.is_some() { Basis::Stated } else { Basis::Standard };
        let sample = |outputs: usize| Step::Sample(stated.unwrap_or(1.0) / outputs as f64, outputs);
        let mut schema = input.clone();
        let step = match &part.logic {
            Logic::Source(generators) => Step::Source(self.source(operator, generators, &mut schema)?),
            Logic::Filter(conditions) => {
                self.check_filter(operator, conditions, &input)?;
                let is_known = |condition| self.type_of(condition, Place::Tuple, &input) != Ok(Type::Unknown);
                match conditions.iter().all(is_known) {
                    true => Step::Filter(conditions.iter().map(|condition| self.bind(condition)).collect()),
                    false => sample(conditions.len()),
                }
            }
            Logic::Map { set, keep } => self.map(part, set, keep.as_deref(), &input, &mut schema)?,
            Logic::Aggregate { window, group_by, compute } => {
                let window = self.window(part, *window, period);
                let (aggregate, window) = (self.aggregate(part, group_by, compute, &input, &mut schema)?, window?);
                Step::Aggregate(Aggregate {
                    window,
                    dealt: aggregate.dealt.map(|_| self.groups(stated, window)),
                    ..aggregate
                })
            }
            Logic::Opaque if kind == OperatorKind::Aggregate => {
                schema = Schema { attributes: vec![(EPOCH, Type::Number)], is_open: true };
                let (window, dealt) = (Window::EACH_EPOCH, Some(self.groups(stated, Window::EACH_EPOCH)));
                Step::Aggregate(Aggregate { window, dealt, keys: Vec::new(), totals: Vec::new(), outputs: Vec::new() })
            }
            Logic::Opaque => {
                schema.is_open |= kind != OperatorKind::Filter;
                sample(1)
            }
            Logic::Union | Logic::Sink => Step::Pass,
        };
        let basis = match &step {
            Step::Sample(..) | Step::Aggregate(Aggregate { dealt: Some(_), .. }) => assumed,
            Step::Source(_) if schema.is_open => Basis::Standard,
            _ => Basis::Measured,
        };
        Some(Stage {
            step,
            schema,
            basis,
            period,
            service_time: part.entry.get("service_time").number().unwrap_or(0.0),
        })
    }

    /// The groups that give an aggregate its stated selectivity.
    fn groups(&self, selectivity: Option<f64>, window: Window) -> f64 {
        let readings = self.program.motes.sensing().count() as f64 * window.slide as f64;
        (selectivity.unwrap_or(0.0) * readings).round().max(1.0)
    }

    /// The attributes that reach an operator from any input, and the period of their epochs.
    fn input(&self, operator: usize) -> Option<(Schema, Option<f64>)> {
        let (own, entry) = (&self.definition.query.operators[operator], self.definition.parts[operator].at("inputs"));
        let (mut schema, mut period) = (Schema::default(), own.rate.map(|rate| 1.0 / (rate * self.load)));
        for input in own.inputs.iter().map(|&input| &self.program.stages[input]) {
            schema.is_open |= input.schema.is_open;
            for &(slot, kind) in &input.schema.attributes {
                let known = schema.attributes.iter().find(|known| known.0 == slot).map_or(kind, |known| known.1);
                let both = known.with(kind).or_else(|| {
                    let name = &self.program.names[slot];
                    entry.refuse(format!("has {name} as {} in one input and {} in another", known.word(), kind.word()))
                })?;
                schema.set(slot, both);
            }
            // Zero stands for epochs of several lengths, which no window can count.
            let differs = period.zip(input.period).is_some_and(|(a, b)| (a - b).abs() > 1e-9 * a);
            period = if differs { Some(0.0) } else { period.or(input.period) };
        }
        Some((schema, period))
    }

    fn source(&mut self, operator: usize, generators: &Named, schema: &mut Schema) -> Option<Feed> {
        let (part, motes) = (&self.definition.parts[operator], self.program.motes.clone());
        schema.set(EPOCH, Type::Number);
        let mut own = Vec::new();
        for (name, texts, kind) in motes.columns() {
            let is_text = |text: &String| kind == Type::Text && !text.is_empty();
            let value = |text: &String| if is_text(text) { self.word(text) } else { text.parse().unwrap_or(EMPTY) };
            let values = texts.iter().map(value).collect();
            own.push((self.slot(name), values));
            schema.set(self.slot(name), if motes.ids.is_empty() { Type::Unknown } else { kind });
        }
        let recording = self.files[operator].clone().map(|readings| self.recording(operator, readings, schema));
        schema.is_open = recording.is_none() && generators.is_empty();
        let mut bound = Vec::new();
        for (name, generator) in generators {
            let kind = or_refuse(self.type_of(generator, Place::Generator, schema), &named(part, "attributes", name))?;
            bound.push((self.slot(name), self.bind(generator)));
            schema.set(self.slot(name), kind);
        }
        Some(Feed { own, recording, generators: bound })
    }

    fn recording(&mut self, operator: usize, readings: Arc<Readings>, schema: &mut Schema) -> Recording {
        let mut slots = Vec::new();
        for (name, is_text) in &readings.columns {
            slots.push(self.slot(name));
            schema.set(self.slot(name), if *is_text { Type::Text } else { Type::Number });
        }
        // A spreadsheet may have turned 007 into 7, or 7 into 7.0.
        let plain = |id: &str| id.parse::<f64>().map_or(id.to_lowercase(), |number| number.to_string());
        let field = &self.program.motes;
        let mut by_id: BTreeMap<String, usize> = BTreeMap::new();
        by_id.extend(field.sensing().map(|mote| (plain(&field.ids[mote]), mote)));
        by_id.extend(field.sensing().map(|mote| (field.ids[mote].clone(), mote)));
        let motes = readings.ids.iter().map(|id| by_id.get(id).or(by_id.get(&plain(id))).copied()).collect();
        let earliest = self.files.iter().flatten().filter_map(|file| file.origin).fold(f64::INFINITY, f64::min);
        let shift = match readings.origin.zip(self.definition.query.operators[operator].rate) {
            Some((origin, rate)) => ((origin - earliest) * rate).round() as u64,
            None => readings.first - self.program.first,
        };
        Recording { words: readings.words.iter().map(|word| self.word(word)).collect(), readings, slots, motes, shift }
    }

    fn check_filter(&self, operator: usize, conditions: &[Expression], input: &Schema) -> Option<()> {
        let entry = self.definition.parts[operator].at("where");
        for condition in conditions {
            let lookup = |name: &str| input.type_of(name, &self.program.names);
            or_refuse(condition.check(Type::Flag, Place::Tuple, &lookup), &entry)?;
        }
        let (outputs, readers) = (conditions.len(), self.definition.query.consumers(operator).len());
        entry.require(outputs == 1 || readers == outputs || readers == outputs + 1, || {
            format!(
                "splits the stream {outputs} ways, and is read by {}; each output needs one, in the order of the list, \
                 and one more may take the rest",
                words::counted(readers, "operator")
            )
        })
    }

    /// Puts the listed attributes of `input` into `output`, and gives their slots.
    fn pass(&mut self, names: &[String], entry: &Entry, input: &Schema, output: &mut Schema) -> Option<Vec<usize>> {
        let mut slots = Vec::new();
        for name in names {
            let kind = or_refuse(input.type_of(name, &self.program.names), entry)?;
            slots.push(self.slot(name));
            output.set(self.slot(name), kind);
        }
        Some(slots)
    }

    fn map(
        &mut self,
        part: &Part,
        set: &Named,
        keep: Option<&[String]>,
        input: &Schema,
        output: &mut Schema,
    ) -> Option<Step> {
        let mut kept = None;
        if let Some(keep) = keep {
            *output = Schema::default();
            let is_passed = |name: &&String| !set.iter().any(|pair| same_name(&pair.0, name));
            let passed: Vec<String> = keep.iter().filter(is_passed).cloned().collect();
            kept = Some(self.pass(&passed, &part.at("keep"), input, output)?);
        }
        let mut bound = Vec::new();
        for (name, value) in set {
            let kind = or_refuse(self.type_of(value, Place::Tuple, input), &named(part, "set", name));
            bound.push(kind.map(|_| (self.slot(name), self.bind(value))));
            output.set(self.slot(name), kind.unwrap_or(Type::Unknown));
        }
        Some(Step::Map { set: bound.into_iter().collect::<Option<_>>()?, keep: kept })
    }

    fn window(&self, part: &Part, spans: [Span; 2], period: Option<f64>) -> Option<Window> {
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

    fn aggregate(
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

/// The entry to blame for the expression that a table of them has under `name`.
fn named<'a>(part: &Part<'a>, key: &str, name: &str) -> Entry<'a> {
    let table = part.at(key);
    table.pairs().into_iter().find(|pair| pair.0 == name).map_or(table, |pair| pair.1)
}
