//! Places in a document.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The way from a document's root to a value: table keys, and list indices written as digits.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Path(pub Vec<String>);

impl Path {
    pub fn of(steps: &[&str]) -> Self {
        Self(steps.iter().map(|&step| step.to_owned()).collect())
    }

    pub fn join(&self, step: impl ToString) -> Self {
        Self(self.0.iter().cloned().chain([step.to_string()]).collect())
    }

    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.0.starts_with(&prefix.0)
    }

    pub fn find<'a>(&self, document: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(document, |value, step| child(value, step))
    }

    /// Puts `value` here, making the tables on the way. Gives `None` if something else is in the way.
    pub fn set(&self, document: &mut Value, value: Value) -> Option<()> {
        let slot = self.0.iter().try_fold(document, |parent, step| match parent {
            Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Value::Object(table) => Some(table.entry(step).or_insert_with(|| Value::Object(Map::new()))),
            _ => None,
        })?;
        *slot = value;
        Some(())
    }

    /// Takes out what is here, if anything.
    pub fn remove(&self, document: &mut Value) -> Option<Value> {
        let (last, steps) = self.0.split_last()?;
        let parent = steps.iter().try_fold(document, |parent, step| match parent {
            Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            _ => parent.get_mut(step),
        })?;
        match parent {
            Value::Array(items) => {
                last.parse().ok().filter(|&index| index < items.len()).map(|index| items.remove(index))
            }
            _ => parent.as_object_mut()?.shift_remove(last),
        }
    }

    /// The dotted key by which users know this path: an entry of a list goes by its name if it has one.
    pub fn key(&self, document: &Value) -> String {
        let mut value = Some(document);
        let mut steps = Vec::new();
        for step in &self.0 {
            let in_list = value.is_some_and(Value::is_array);
            value = value.and_then(|parent| child(parent, step));
            let name = value.filter(|_| in_list).and_then(|entry| entry.get("name")?.as_str());
            steps.push(name.filter(|name| !name.is_empty() && !name.contains(['.', ','])).unwrap_or(step));
        }
        steps.join(".")
    }
}

fn child<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}
