//! GraphML, as the Internet Topology Zoo, NetworkX and others write it.

use roxmltree::Node;

use super::Survey;
use super::graph::{self, Element};
use crate::base::limits;
use crate::import::xml::Xml;

pub fn read(text: &str) -> Result<Survey, String> {
    let xml = Xml::parse(text)?;
    let root = xml.document.root_element().tag_name().name();
    if root != "graphml" {
        return Err(format!("is XML with the root <{root}>, and not GraphML"));
    }
    // Each key's id, name, what it is for, and default.
    let keys: Vec<_> = xml
        .named("key")
        .filter_map(|key| {
            let default =
                key.children().find(|child| child.tag_name().name() == "default").and_then(|default| default.text());
            Some((
                key.attribute("id")?,
                key.attribute("attr.name").or(key.attribute("id"))?,
                key.attribute("for").unwrap_or("all"),
                default,
            ))
        })
        .collect();
    if keys.len() > limits::COLUMNS {
        return Err(limits::too_many(limits::COLUMNS as u64, "keys"));
    }
    let element = |node: Node| {
        let own = node.attributes().map(|attribute| (attribute.name(), attribute.value()));
        let data = node
            .children()
            .filter_map(|data| Some((keys.iter().find(|key| Some(key.0) == data.attribute("key"))?.1, data.text()?)));
        let defaults = keys
            .iter()
            .filter(|key| ["all", node.tag_name().name()].contains(&key.2))
            .filter_map(|key| Some((key.1, key.3?)));
        let directed = node
            .parent()
            .filter(|graph| graph.attribute("edgedefault") == Some("directed"))
            .map(|_| ("directed", "true"));
        let values =
            own.chain(data).chain(defaults).chain(directed).map(|(name, value)| (name.to_owned(), value.to_owned()));
        Element { line: xml.line(node), values: values.collect() }
    };
    let [nodes, edges] = ["node", "edge"].map(|name| xml.named(name).map(element).collect::<Vec<_>>());
    let mut survey = graph::survey("GraphML", &nodes, &edges)?;
    survey.skipped(
        &xml.named("hyperedge").map(|node| xml.line(node)).collect::<Vec<_>>(),
        "edge",
        "with more than two ends",
    );
    Ok(survey)
}
