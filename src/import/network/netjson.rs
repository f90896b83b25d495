//! NetJSON's NetworkGraph, which mesh routing daemons export.

use serde_json::Value;

use super::graph::{self, Element};
use super::{Survey, number};
use crate::base::schema::Range;
use crate::import::tokens;

pub fn read(text: &str) -> Result<Survey, String> {
    tokens::limit(text)?;
    let document: Value = serde_json::from_str(text).map_err(|error| format!("is not valid JSON: {error}"))?;
    let (Some(nodes), Some(links)) = (document["nodes"].as_array(), document["links"].as_array()) else {
        return Err("is JSON, but not a NetJSON NetworkGraph with nodes and links".to_owned());
    };
    let element = |value: &Value| {
        let tables = [value, &value["properties"], &value["location"], &value["properties"]["location"]]
            .into_iter()
            .filter_map(Value::as_object);
        let values = tables.flatten().filter(|(_, value)| value.is_string() || value.is_number());
        Element {
            line: 0,
            values: values
                .map(|(key, value)| (key.clone(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
                .collect(),
        }
    };
    let mut edges: Vec<Element> = links.iter().map(element).collect();
    let is_etx = document["metric"].as_str().is_some_and(|metric| metric.to_lowercase().starts_with("etx"));
    for edge in edges.iter_mut().filter(|_| is_etx) {
        if let Some(cost) = edge.get(&["cost"]).map(|cost| number("cost", cost, Range::NON_NEGATIVE)).transpose()? {
            edge.values.push(("delivery".to_owned(), (1.0 / cost.max(1.0).sqrt()).to_string()));
        }
    }
    let mut survey = graph::survey("NetJSON", &nodes.iter().map(element).collect::<Vec<_>>(), &edges)?;
    let note = if is_etx {
        "Took each direction's delivery to be 1/√ETX."
    } else {
        "Skipped the links' costs, as they are not ETX."
    };
    survey.notes.push(note.to_owned());
    Ok(survey)
}
