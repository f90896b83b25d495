//! Why a scenario is refused.

use std::cell::RefCell;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Path, limits, words};

/// One thing that is wrong with a scenario, a link or a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Problem {
    /// Where in the document it is.
    pub(crate) path: Path,
    /// The dotted key at fault, such as `operator.A.size`; empty if no key is.
    pub key: String,
    /// The value at fault, shortened if it is long.
    pub value: Option<String>,
    /// The cause, and what is allowed.
    pub message: String,
    /// The line of the scenario's text, from 1.
    pub line: Option<usize>,
    /// The swept values of the first point that has this problem, if other points do not.
    pub point: Option<String>,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(crate) fn at(path: &Path, value: Option<&Value>, message: impl Into<String>) -> Self {
        let value = value.map(|value| words::shorten(&value.to_string(), 60));
        Self { path: path.clone(), value, ..Self::new(message) }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let line = self.line.map(|line| format!("line {line}: ")).unwrap_or_default();
        let subject = match (words::shorten(&self.key, 120), &self.value) {
            (key, _) if key.is_empty() => key,
            (key, Some(value)) => format!("{key} = {value}: "),
            (key, None) => format!("{key}: "),
        };
        let point = self.point.as_ref().map(|point| format!(" (at the point {point})")).unwrap_or_default();
        f.write_str(&words::printable(&format!("{line}{subject}{}{point}", self.message)))
    }
}

/// Every problem that was found, in the order of their lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Refusal {
    /// Never empty.
    pub problems: Vec<Problem>,
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self { problems: vec![problem] }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Refusal {}

/// Collects problems while a document is read, so that reading can go on past the first.
#[derive(Debug, Default)]
pub struct Problems(RefCell<Vec<Problem>>);

impl Problems {
    pub fn add(&self, problem: Problem) {
        if !self.is_full() {
            self.0.borrow_mut().push(problem);
        }
    }

    pub fn is_full(&self) -> bool {
        self.0.borrow().len() >= limits::PROBLEMS
    }

    pub fn take(&self) -> Vec<Problem> {
        self.0.take()
    }
}
