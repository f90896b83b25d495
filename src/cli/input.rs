//! Gets a document from a file or a link.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::{Problem, Refusal, limits};
use crate::scenario::{Document, Scenario, link};

#[derive(clap::Args)]
pub struct Input {
    /// A scenario in TOML or JSON, or a link
    #[arg(value_name = "FILE|LINK")]
    source: OsString,
    /// Change a key, such as churn.dynamicity=0.3 or 'duration=10 min'; it takes the place of that key's sweep
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

impl Input {
    fn link(&self) -> Option<&str> {
        let is_link = |text: &&str| text.contains("://") || text.contains("#s=") || text.contains("&s=");
        self.source.to_str().filter(is_link).filter(|text| !Path::new(text).exists())
    }

    /// How messages refer to it.
    pub fn name(&self) -> String {
        self.link().map_or_else(|| self.source.to_string_lossy().into_owned(), |_| "headwater".to_owned())
    }

    /// The document, with its assignments made and its files embedded, and its scenario. A link never reads the disk.
    pub fn load(&self) -> Result<(Document, Scenario), Refusal> {
        let path = Path::new(&self.source);
        let mut document = match self.link() {
            Some(text) => link::open(text)?,
            None => Document::from_bytes(&read(path).map_err(Problem::new)?)?,
        };
        let refusals = self.assignments.iter().filter_map(|assignment| document.assign(assignment).err());
        let mut problems: Vec<Problem> = refusals.flat_map(|refusal| refusal.problems).collect();
        problems.dedup();
        if !problems.is_empty() {
            return Err(Refusal { problems });
        }
        if self.link().is_none() {
            problems = document.embed_missing(|name| read(&path.with_file_name("").join(name)));
        }
        match Scenario::new(&document) {
            Ok(scenario) if problems.is_empty() => Ok((document, scenario)),
            checked => {
                // The check would say again, less helpfully, that an unreadable file is missing.
                let is_new = |found: &Problem| problems.iter().all(|known| known.value != found.value);
                let others: Vec<Problem> =
                    checked.err().into_iter().flat_map(|refusal| refusal.problems).filter(is_new).collect();
                problems.extend(others);
                problems.sort_by_key(|problem| problem.line.unwrap_or(usize::MAX));
                Err(Refusal { problems })
            }
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    match read {
        Ok(length) if length > limits::FILE_BYTES => Err(limits::too_many_bytes("the file")),
        Ok(_) => Ok(bytes),
        Err(error) => Err(format!("cannot be read: {error}")),
    }
}
