//! The figures of the allocation study.

mod diagram;
mod lattice;
mod layers;
mod scores;

use std::rc::Rc;

use super::figure::Body;
use super::{Figure, Items, Panels, Selection, Steps, View};
use crate::allocation::scene::Scene;
use crate::allocation::search::Via;
use crate::base::words;
use diagram::Diagram;
use lattice::Lattice;

pub fn panels(scene: &Rc<Scene>, view: &View, sweep: Option<Figure>) -> Panels {
    let Selection { item, step, .. } = view.selection;
    let stepped = step.and_then(|step| scene.steps.get(step)).map(|step| step.vertex);
    let vertex = item.filter(|&vertex| vertex < scene.vertices.len()).or(stepped).unwrap_or(scene.last);
    let name = scene.label(vertex);
    let categories = scene
        .operators
        .iter()
        .take(50)
        .filter_map(|operator| Some(format!("{} is {}", operator.name, operator.category?.word())));
    let diagram = Figure {
        id: "query",
        title: format!("The query under {}", words::shorten(&name, 50)),
        description: format!("The sensor network runs {name}. {}.", categories.collect::<Vec<_>>().join(", ")),
        body: Body::of(Diagram::new(scene.clone(), vertex)),
    };
    let steps = step.map_or(scene.steps.len(), |step| (step + 1).min(scene.steps.len()));
    let lattice = Figure {
        id: "lattice",
        title: if scene.is_whole { "The search spaces" } else { "The search spaces, around the search's path" }
            .to_owned(),
        description: format!(
            "A lattice of {}, by their number of operators. The list under it gives each one's rating.",
            words::counted(scene.vertices.len(), "allocation")
        ),
        body: Body::of(Lattice { scene: scene.clone(), selected: vertex, steps }),
    };
    Panels {
        system: vec![diagram],
        details: scores::figure(scene, vertex).into_iter().chain(sweep).collect(),
        steps: (scene.steps.len() > 1).then(|| Steps {
            figure: lattice.id,
            count: scene.steps.len(),
            narration: narrate(scene, step.unwrap_or(usize::MAX)),
        }),
        items: Some(Items {
            figure: lattice.id,
            label: "Allocation in view",
            names: (0..scene.vertices.len()).map(|vertex| scene.describe(vertex)).collect(),
            selected: Some(vertex),
        }),
        charts: vec![lattice],
        ..Panels::default()
    }
}

fn narrate(scene: &Scene, position: usize) -> String {
    let Some(step) = scene.steps.get(position) else {
        return format!("The search ends at {}. Step back to follow it.", scene.describe(scene.last));
    };
    let how = match step.via {
        Via::Start => "start from",
        Via::Move => "move to",
        Via::Reorder => "reorder to",
        Via::Listing => "rate",
    };
    let verdict = match (step.via, step.taken) {
        (Via::Start, _) => "",
        (_, true) => " Better, so it is taken.",
        (_, false) => " No better.",
    };
    format!("Step {}, in space {}: {how} {}.{verdict}", position + 1, step.space, scene.describe(step.vertex))
}
