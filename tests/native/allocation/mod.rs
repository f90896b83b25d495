//! The allocation study.

mod search;
mod spaces;

use serde_json::Value;

/// Each allocation as its names run together, in sorted order.
fn sets(list: &Value) -> Vec<String> {
    let mut sets: Vec<String> = list.as_array().unwrap().iter().map(set).collect();
    sets.sort();
    sets
}

fn set(names: &Value) -> String {
    names.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect()
}
