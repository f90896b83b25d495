//! Writes a document as TOML, laid out as a person would: sections at the top level, and inline tables within them.

use serde_json::{Map, Value};
use toml_writer::{ToTomlKey, ToTomlValue};

const LINE_WIDTH: usize = 100;

pub(super) fn to_toml(document: &Value) -> String {
    let (mut plain, mut sections) = (String::new(), String::new());
    for (key, value) in document.as_object().into_iter().flatten() {
        match value {
            Value::Object(table) => sections += &section(&format!("[{}]", key.to_toml_key()), table),
            Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
                let header = format!("[[{}]]", key.to_toml_key());
                sections.extend(items.iter().filter_map(Value::as_object).map(|table| section(&header, table)));
            }
            _ => plain += &line(key, value),
        }
    }
    plain + &sections
}

fn section(header: &str, table: &Map<String, Value>) -> String {
    format!("\n{header}\n{}", table.iter().map(|(key, value)| line(key, value)).collect::<String>())
}

fn line(key: &str, value: &Value) -> String {
    let (key, text) = (key.to_toml_key(), inline(value));
    match value {
        Value::Array(items)
            if key.len() + text.len() > LINE_WIDTH && items.iter().any(|item| item.is_object() || item.is_array()) =>
        {
            format!("{key} = [\n{}]\n", items.iter().map(|item| format!("  {},\n", inline(item))).collect::<String>())
        }
        _ => format!("{key} = {text}\n"),
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_toml_value(),
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(table) if table.is_empty() => "{}".to_owned(),
        Value::Object(table) => {
            let pairs = table.iter().map(|(key, value)| format!("{} = {}", key.to_toml_key(), inline(value)));
            format!("{{ {} }}", pairs.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
