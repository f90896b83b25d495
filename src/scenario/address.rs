//! Dotted keys, as sweeps and `--set` use them.

use serde_json::Value;

use crate::base::schema::{Field, Kind};
use crate::base::{Path, words};

/// Where a dotted key leads.
#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub path: Path,
    pub kind: &'static Kind,
    /// The last named key on the way.
    pub field: &'static Field,
}

impl Address {
    /// Follows a key such as `operator.A.size`. An entry of a list goes by its name or its index.
    pub fn resolve(key: &str, schema: &'static Kind, document: &Value) -> Result<Self, String> {
        let (mut path, mut kind, mut field) = (Path::default(), schema, None);
        for step in key.split('.').map(str::trim) {
            let value = path.find(document);
            let place = if path.0.is_empty() { "the scenario".to_owned() } else { path.key(document) };
            let (next, next_kind) = match kind.resolve(value) {
                Kind::Table(fields) => {
                    let advice = || words::suggest(step, fields.iter().map(|field| field.key));
                    let found = fields.iter().find(|field| field.key == step);
                    let found = field.insert(found.ok_or_else(|| format!("{place} has no key {step}; {}", advice()))?);
                    (step.to_owned(), &found.kind)
                }
                Kind::List(item) => {
                    let items = value.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                    (
                        index_of(step, items)
                            .map_err(|advice| format!("{place} has no entry {step}; {advice}"))?
                            .to_string(),
                        *item,
                    )
                }
                Kind::Map(item) => (step.to_owned(), *item),
                _ => return Err(format!("{place} is a single value, so it has no key {step}")),
            };
            (path, kind) = (path.join(next), next_kind);
        }
        Ok(Self { path, kind, field: field.ok_or("is empty")? })
    }
}

fn index_of(step: &str, items: &[Value]) -> Result<usize, String> {
    let names: Vec<Option<&str>> = items.iter().map(|item| item.get("name")?.as_str()).collect();
    let by_name = names.iter().position(|name| *name == Some(step));
    by_name.or(step.parse().ok().filter(|&index| index < items.len())).ok_or_else(|| match items.len() {
        0 => "it has none".to_owned(),
        _ if names.iter().any(Option::is_some) => words::suggest(step, names.into_iter().flatten()),
        count => format!("use an index from 0 to {}", count - 1),
    })
}
