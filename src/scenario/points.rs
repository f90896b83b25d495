//! Checks a document at every point of its sweep, and reads each point's settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::sweep::Sweep;
use super::{ChartChoice, Document, Model, Outline, Point, Scenario, StudyKind, files};
use crate::base::{Entry, Path, Problem, Problems, Refusal, check, limits, words};
use crate::network::{self, Network};
use crate::sim::Run;
use crate::{allocation, mesh, routing::offload};

/// The top-level keys that a network is made from.
const NETWORK_KEYS: [&str; 2] = ["network", "files"];

impl Scenario {
    pub(crate) fn new(document: &Document) -> Result<Self, Refusal> {
        let study = StudyKind::of(&document.value).map_err(|problems| document.refusal(problems))?;
        let problems = Problems::default();
        let root = Entry::root(&document.value, study.schema(), &problems);
        let sweep = Sweep::read(&root.get("sweep"), study.schema(), &document.value);
        let is_whole = sweep.axes.len() == root.get("sweep").pairs().len();
        let chart = is_whole.then(|| ChartChoice::read(&root.get("chart"), &sweep.axes, study)).flatten();
        files::check_contents(&root.get("files"));
        let count = if limit_size(&root, &sweep).is_some() { sweep.point_count() } else { 1 };

        let mut reader =
            Reader { study, sweep: &sweep, value: document.value.clone(), networks: BTreeMap::new(), network_size: 0 };
        let mut found = Found::default();
        let mut points = Vec::new();
        for index in 0..count {
            let (point, general, own) = reader.read(index);
            general.into_iter().for_each(|problem| problems.add(problem));
            found.add(own, index);
            points.extend(point);
            if found.is_enough() {
                break;
            }
        }

        let mut problems = problems.take();
        problems.extend(found.into_problems(&sweep, document));
        match chart.filter(|_| problems.is_empty() && points.len() == count) {
            Some(chart) => {
                let runs = |point: &Point| if study == StudyKind::Allocation { 0 } else { point.run.replications };
                let (title, notes) = (root.get("title").text(), root.get("notes").text());
                let replications = points.iter().map(runs).collect();
                Ok(Self { outline: Outline { study, title, notes, sweep, chart, replications }, points })
            }
            None => Err(document.refusal(problems)),
        }
    }
}

/// Every point holds its own settings, except for the network.
fn limit_size(root: &Entry, sweep: &Sweep) -> Option<()> {
    let is_copied = |key: &str| !NETWORK_KEYS.contains(&key) && !["sweep", "title", "notes"].contains(&key);
    let copied = root.written()?.as_object()?.iter().filter(|(key, _)| is_copied(key));
    let bytes: u64 = copied.map(|(_, value)| value.to_string().len() as u64).sum();
    root.get("sweep").require(bytes * sweep.point_count() as u64 <= limits::SWEPT_BYTES, || {
        let most = words::grouped(limits::SWEPT_BYTES / bytes);
        format!(
            "has {}, and the limit for a scenario of this size is {most}",
            words::counted(sweep.point_count(), "point")
        )
    })
}

struct Reader<'a> {
    study: StudyKind,
    sweep: &'a Sweep,
    /// The document, with the swept values of the last point that was read.
    value: Value,
    /// By the swept values that went into them. A network that was refused has its problems instead.
    networks: BTreeMap<String, (Option<Arc<Network>>, Vec<Problem>)>,
    network_size: u64,
}

impl Reader<'_> {
    /// Gives the point if it is sound, the problems that no point escapes, and those of this one.
    fn read(&mut self, index: usize) -> (Option<Point>, Vec<Problem>, Vec<Problem>) {
        let mut swept: Vec<&str> = Vec::new();
        for (_, path, value) in self.sweep.settings(index) {
            // This fails only where the document has a value in place of a table, which the check reports.
            path.set(&mut self.value, value.clone());
            swept.push(&path.0[0]);
        }
        swept.dedup();
        let (schema, problems) = (self.study.schema(), Problems::default());
        let mut general = Vec::new();
        if index == 0 {
            check(&self.value, schema, &Path::default(), &problems);
            general = problems.take();
            general.retain(|problem| !swept.contains(&problem.path.0[0].as_str()));
        }
        for (key, field) in swept.iter().filter_map(|&key| Some((key, schema.field(key)?))) {
            check(&self.value[key], &field.kind, &Path::of(&[key]), &problems);
        }
        let network = (self.study == StudyKind::Mesh).then(|| self.network(index, &problems)).flatten();
        let root = Entry::root(&self.value, schema, &problems);
        let run = Run::read(&root);
        let model = match self.study {
            StudyKind::Allocation => allocation::Settings::read(&root).map(Arc::new).map(Model::Allocation),
            StudyKind::Offload => offload::Settings::read(&root, run.as_ref()).map(Arc::new).map(Model::Offload),
            StudyKind::Mesh => mesh::Settings::read(&root, network, run.as_ref()).map(Arc::new).map(Model::Mesh),
        };
        (run.zip(model).map(|(run, model)| Point { run, model }), general, problems.take())
    }

    fn network(&mut self, index: usize, problems: &Problems) -> Option<Arc<Network>> {
        let own = Problems::default();
        let root = Entry::root(&self.value, self.study.schema(), &own);
        let is_random = root.get("network").get("random").is_stated();
        let is_input = |key: &str| NETWORK_KEYS.contains(&key) || (is_random && key == "seed");
        let inputs = self.sweep.settings(index).filter(|(_, path, _)| is_input(&path.0[0]));
        let key = inputs.map(|(_, _, value)| format!("{value},")).collect();
        let (network, found) = self.networks.entry(key).or_insert_with(|| {
            let has_room = root.get("sweep").require(self.network_size <= limits::SWEPT_NETWORK_SIZE, || {
                format!(
                    "makes networks of more than {} nodes and links in all, which is the limit",
                    words::grouped(limits::SWEPT_NETWORK_SIZE)
                )
            });
            let read = |()| {
                network::settings::read(&root.get("network"), files::import_network(&root), root.get("seed").whole())
            };
            let network = has_room.and_then(read);
            self.network_size += network.as_ref().map_or(0, |network| network.size() as u64);
            (network.map(Arc::new), own.take())
        });
        found.iter().for_each(|problem| problems.add(problem.clone()));
        network.clone()
    }
}

/// The problems of the points, each once.
#[derive(Default)]
struct Found {
    /// Each with the first point that has it, and the number that do.
    problems: Vec<(Problem, usize, usize)>,
    points: usize,
    refused_points: usize,
}

impl Found {
    fn add(&mut self, problems: Vec<Problem>, point: usize) {
        self.points += 1;
        self.refused_points += usize::from(!problems.is_empty());
        for problem in problems {
            match self.problems.iter_mut().find(|known| known.0 == problem) {
                Some(known) => known.2 += 1,
                None => self.problems.push((problem, point, 1)),
            }
        }
    }

    /// A refusal should be quick, and by now further points would add little to it.
    fn is_enough(&self) -> bool {
        self.problems.len() >= limits::PROBLEMS || self.refused_points >= 1000
    }

    fn into_problems(self, sweep: &Sweep, document: &Document) -> impl Iterator<Item = Problem> {
        self.problems.into_iter().map(move |(mut problem, point, count)| {
            let is_cause = |path: &Path| problem.path.starts_with(path);
            if let Some(index) = sweep.axes.iter().position(|axis| axis.paths.iter().any(is_cause)) {
                problem.line =
                    document.line(&Path::of(&["sweep", &sweep.axes[index].written]).join(sweep.step(point, index)));
            }
            if count < self.points {
                let settings = sweep
                    .settings(point)
                    .map(|(key, _, value)| format!("{key} = {}", words::shorten(&value.to_string(), 40)));
                problem.point = Some(settings.collect::<Vec<_>>().join(", "));
            }
            problem
        })
    }
}
