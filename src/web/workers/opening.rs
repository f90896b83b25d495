//! The worker's side: turns whatever the user brought into a document, its text, its link and its verdict.

use super::protocol::{Example, NamedFile, Opened, Source};
use crate::base::{Problem, Refusal};
use crate::import::text;
use crate::scenario::{self, Document, Scenario, link};

pub fn examples() -> Vec<Example> {
    let described = scenario::examples().filter_map(|(study, name, text)| {
        Some(Example {
            name: name.to_owned(),
            title: Document::parse(text).ok()?.value["title"].as_str()?.to_owned(),
            study,
        })
    });
    described.collect()
}

/// Whatever the source, it is the text view's text that is checked, so that problems have that text's lines.
pub fn open(source: Source) -> (Opened, Option<Scenario>) {
    let refused = |text, refusal| (Opened { text, is_verbatim: true, document: None, checked: Err(refusal) }, None);
    let (text, is_verbatim) = match text_of(source) {
        Ok(found) => found,
        Err(refusal) => return refused(None, refusal),
    };
    match Document::parse(&text) {
        Ok(document) => {
            let scenario = Scenario::new(&document);
            let checked = scenario.as_ref().map(|scenario| scenario.outline.clone()).map_err(Clone::clone);
            let document = Some((document.to_json(), link::fragment(&document)));
            (Opened { text: Some(text), is_verbatim, document, checked }, scenario.ok())
        }
        Err(refusal) => refused(Some(text), refusal),
    }
}

/// The text, and whether it is the user's own.
fn text_of(source: Source) -> Result<(String, bool), Refusal> {
    match source {
        Source::Form(json) => Ok((Document::parse(&json)?.to_toml(), false)),
        Source::Text(text) => Ok((text, true)),
        Source::Link(text) => Ok((link::open(&text)?.to_toml(), false)),
        Source::Example(name) => {
            let example = scenario::examples()
                .find(|example| example.1 == name)
                .ok_or_else(|| Problem::new("there is no such example"))?;
            Ok((example.2.to_owned(), false))
        }
        Source::Files { files, current } => text_of_files(&files, current),
    }
}

fn text_of_files(files: &[NamedFile], current: String) -> Result<(String, bool), Refusal> {
    let named = |name: &str| files.iter().find(|file| Some(file.name.as_str()) == name.rsplit(['/', '\\']).next());
    let is_scenario =
        |file: &&NamedFile| [".toml", ".json"].iter().any(|ending| file.name.to_lowercase().ends_with(ending));
    let current_document = Document::parse(&current).ok();
    let is_for_current =
        current_document.is_some_and(|document| document.file_names().iter().any(|name| named(name).is_some()));
    let text = match files.iter().find(is_scenario).or(files.first().filter(|_| !is_for_current)) {
        Some(file) => {
            let text =
                text::decode(&file.bytes.to_vec()).map_err(|cause| Problem::new(format!("{}: {cause}", file.name)))?;
            if !is_scenario(&file) && Document::parse(&text).is_err() {
                let advice = "to use it as a list of positions or links, name it in network.file and open it again";
                return Err(Problem::new(format!("{} is not a scenario; {advice}", file.name)).into());
            }
            text
        }
        None => current,
    };
    let Ok(mut document) = Document::parse(&text) else { return Ok((text, true)) };
    let mut is_verbatim = true;
    for (name, file) in document.file_names().iter().filter_map(|name| Some((name, named(name)?))) {
        document.embed(name, file.bytes.to_vec());
        is_verbatim = false;
    }
    Ok((if is_verbatim { text } else { document.to_toml() }, is_verbatim))
}
