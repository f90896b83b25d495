//! The texts under the figures: what to deploy, why operators stay, selectivities, and the first rows.

use serde_json::Value;

use crate::allocation::field::deploy::Deployment;
use crate::allocation::scene::{Outcome, Scene};
use crate::base::words;
use crate::report::Table;
use crate::study::PointResult;

const ROWS: usize = 12;

pub fn all(scene: &Scene, outcome: Option<&Outcome>, under: &str, result: &PointResult) -> Vec<(String, String)> {
    let deployments =
        outcome.map(|outcome| outcome.deployments.iter().map(deployment).collect::<Vec<_>>().join("\n\n"));
    let reasons = scene.operators.iter().filter_map(|operator| {
        Some(format!("{} ({}): {}.\n", operator.name, operator.category?.word(), operator.reason.as_ref()?))
    });
    let all = [
        (format!("What to deploy for {under}"), deployments),
        ("What holds each operator back".to_owned(), Some(reasons.collect())),
        ("Selectivities".to_owned(), selectivities(result)),
        ("The first rows, when nothing is lost".to_owned(), rows(result)),
    ];
    all.into_iter().filter_map(|(title, text)| Some((title, text.filter(|text: &String| !text.is_empty())?))).collect()
}

fn deployment((region, Deployment { sql, beside_sql, engine }): &(String, Deployment)) -> String {
    let place = if region.is_empty() { "the sensor network" } else { region };
    let mut text = format!("-- In {place}:\n{};\n", sql.join(";\n\n"));
    if !beside_sql.is_empty() {
        text += &format!("-- There too, beyond this SQL: {}\n", beside_sql.join(", "));
    }
    text + &format!(
        "-- In the stream engine: {}",
        if engine.is_empty() { "nothing".to_owned() } else { engine.join(", then ") }
    )
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => words::shorten(text, 30),
        _ => value.as_f64().map_or_else(|| value.to_string(), |number| words::rounded(number, 5)),
    }
}

fn selectivities(result: &PointResult) -> Option<String> {
    let all = result.detail.get("selectivities")?.as_object().filter(|all| !all.is_empty())?;
    let rows =
        all.iter().map(|(name, found)| vec![name.clone(), cell(&found["basis"]), cell(&found["value"])]).collect();
    Some(
        Table { headers: ["Operator", "Basis", "Tuples out for each in"].map(str::to_owned).to_vec(), rows, labels: 2 }
            .to_text(),
    )
}

fn rows(result: &PointResult) -> Option<String> {
    let rows = result.detail.get("rows")?.as_array()?;
    if rows.is_empty() {
        return Some("No row reaches a sink.".to_owned());
    }
    let mut headers: Vec<String> = Vec::new();
    for name in rows.iter().take(ROWS).filter_map(Value::as_object).flat_map(|row| row.keys()) {
        headers.extend((!headers.contains(name)).then(|| name.clone()));
    }
    let rows = rows.iter().take(ROWS).map(|row| headers.iter().map(|name| cell(&row[name])).collect()).collect();
    Some(Table { headers, rows, labels: 0 }.to_text())
}
