//! The `[files]` table: contents that stand in for named files, so that a scenario can travel alone.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::keys::Address;
use super::{Document, StudyKind};
use crate::base::schema::{Field, Kind};
use crate::base::{Entry, Path, Problem, Refusal, words};
use crate::import::{node_list, text};
use crate::network::Listing;

pub const FILES: Field = Field::new(
    "files",
    "Files",
    Kind::Map(&Kind::Table(&[
        Field::new("text", "Text", Kind::Text, "The file's contents."),
        Field::new("base64", "Base64", Kind::Text, "Its bytes, in place of text."),
    ])),
    "The contents of named files, by name.",
)
.text_only();

impl Document {
    /// Puts into `[files]` each named file that is not there, as `fetch` gives it. `Ok(None)` leaves a file missing.
    pub fn embed_files(
        &mut self,
        mut fetch: impl FnMut(&str) -> Result<Option<Vec<u8>>, String>,
    ) -> Result<(), Refusal> {
        let mut problems = Vec::new();
        for (path, name) in named_files(&self.value) {
            let place = Path::of(&["files", &name]);
            match place.find(&self.value).map_or_else(|| fetch(&name), |_| Ok(None)) {
                Ok(Some(bytes)) => _ = place.set(&mut self.value, embedded(bytes)),
                Ok(None) => {}
                Err(cause) => problems.push(Problem::at(&path, Some(&name.into()), cause)),
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(self.refusal(problems)) }
    }
}

fn embedded(bytes: Vec<u8>) -> Value {
    match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => json!({ "text": text }),
        Ok(text) => json!({ "base64": STANDARD.encode(text) }),
        Err(error) => json!({ "base64": STANDARD.encode(error.as_bytes()) }),
    }
}

/// Every file that the document or its sweep names, and where.
fn named_files(document: &Value) -> Vec<(Path, String)> {
    fn visit(value: &Value, kind: &'static Kind, path: Path, found: &mut Vec<(Path, String)>) {
        match (kind.resolve(Some(value)), value) {
            (Kind::File, Value::String(name)) => found.push((path, name.clone())),
            (Kind::List(item), Value::Array(items)) => {
                items.iter().enumerate().for_each(|(index, value)| visit(value, item, path.join(index), found));
            }
            (Kind::Table(fields), Value::Object(table)) => {
                let stated = fields.iter().filter_map(|field| Some((field, table.get(field.key)?)));
                stated.for_each(|(field, value)| visit(value, &field.kind, path.join(field.key), found));
            }
            _ => {}
        }
    }

    let Ok(schema) = StudyKind::of(document).map(StudyKind::schema) else { return Vec::new() };
    let mut found = Vec::new();
    visit(document, schema, Path::default(), &mut found);
    for (written, steps) in document.get("sweep").and_then(Value::as_object).into_iter().flatten() {
        for (place, key) in written.split(',').enumerate() {
            let Ok(address) = Address::resolve(key, schema, document) else { continue };
            let steps = steps.as_array().into_iter().flatten();
            for value in steps.filter_map(|step| if written.contains(',') { step.get(place) } else { Some(step) }) {
                visit(value, address.kind, Path::of(&["sweep", written]), &mut found);
            }
        }
    }
    found
}

/// Refuses each entry of `[files]` that holds no contents, or holds them twice.
pub(super) fn check_contents(files: &Entry) {
    for (_, file) in files.pairs().into_iter().filter(|(_, file)| file.written().is_some_and(Value::is_object)) {
        let is_sound = file.get("text").is_stated() != file.get("base64").is_stated();
        file.require(is_sound, || "must hold either text or base64".into());
    }
}

/// The text of the file that `name` names.
fn contents(name: &Entry, files: &Entry) -> Option<String> {
    let (wanted, files) = (name.text()?, files.pairs());
    let Some((_, file)) = files.iter().find(|(other, _)| *other == wanted) else {
        let near = words::nearest(&wanted, files.iter().map(|(name, _)| *name));
        let advice = near.map_or("embed it there, or open it together with the scenario".into(), |near| {
            format!("did you mean {near}?")
        });
        return name.refuse(format!("is not in [files]; {advice}"));
    };
    let bytes = match file.get("text").text() {
        Some(text) => text.into_bytes(),
        None => {
            let digits: String = file.get("base64").text()?.split_whitespace().collect();
            STANDARD
                .decode(digits)
                .map_or_else(|error| file.get("base64").refuse(format!("is not base64: {error}")), Some)?
        }
    };
    text::decode(&bytes).map_or_else(|cause| name.refuse(cause), Some)
}

/// The nodes and links in the files that `[network]` names.
pub(super) fn import_network(root: &Entry) -> Option<Listing> {
    let network = root.get("network");
    let columns = network.get("columns").each(Entry::text)?;
    let mut listing = Listing::default();
    let mut is_sound = true;
    for name in network.get("file").one_or_more() {
        let read =
            |text: String| node_list::read(&text, &columns, &mut listing).map_or_else(|cause| name.refuse(cause), Some);
        is_sound &= contents(&name, &root.get("files")).and_then(read).is_some();
    }
    is_sound.then_some(listing)
}
