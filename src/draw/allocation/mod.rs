//! The figures of the allocation study.

mod diagram;
mod lattice;
mod layers;
mod scores;

use std::rc::Rc;

pub use diagram::Diagram;
pub use lattice::Lattice;
pub use scores::Scores;

use super::figure::Body;
use super::{Figure, Panels, View};
use crate::allocation::scene::Scene;
use crate::base::words;

pub fn panels(scene: &Rc<Scene>, view: &View, sweep: Option<Figure>) -> Panels {
    let vertex = view.selection.shown_vertex(scene);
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
        body: Body::Diagram(Diagram::new(scene.clone(), vertex)),
    };
    let steps = view.selection.step.map_or(scene.steps.len(), |step| (step + 1).min(scene.steps.len()));
    let lattice = Figure {
        id: "lattice",
        title: if scene.is_whole { "The search spaces" } else { "The search spaces, around the search's path" }
            .to_owned(),
        description: format!(
            "A lattice of {}, by their number of operators. The list under it gives each one's rating.",
            words::counted(scene.vertices.len(), "allocation")
        ),
        body: Body::Lattice(Lattice { scene: scene.clone(), selected: vertex, steps }),
    };
    Panels {
        system: vec![diagram],
        details: scores::figure(scene, vertex).into_iter().chain(sweep).collect(),
        charts: vec![lattice],
    }
}
