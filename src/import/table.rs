//! Splits delimited text into rows of cells.

use std::io::{Cursor, SeekFrom};

use super::cells;
use crate::base::limits;

/// A title and notes may stand above the header, on up to this many lines.
pub const ABOVE_HEADER: usize = 20;
const MOST_CELLS: usize = 100 * limits::COLUMNS;

/// A column's heading, such as `Air Temp (°C)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    /// In lower case, with `_` between its words.
    pub name: String,
    pub unit: String,
}

impl Heading {
    pub fn of(cell: &str) -> Self {
        let (name, unit) = cell.split_once(['(', '[', '（']).unwrap_or((cell, ""));
        let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        Self { name: words.join("_").to_lowercase(), unit: unit.trim_end_matches([')', ']', '）']).trim().to_owned() }
    }
}

/// Takes the units from the row below a header, if it is a row of units: one that has no number, and nothing in the
/// column of `ids`.
pub fn take_units(headings: &mut [Heading], ids: usize, cells: &[&str]) -> bool {
    let has_number =
        cells.iter().any(|cell| cell.trim_start_matches(['-', '+', '−', '.']).starts_with(char::is_numeric));
    let is_units = !has_number && cells.get(ids).is_none_or(|id| cells::is_empty(id));
    for (heading, cell) in headings.iter_mut().zip(cells).filter(|(_, cell)| is_units && !cells::is_empty(cell)) {
        heading.unit = cell.trim_matches(['(', '[', ')', ']']).to_owned();
    }
    is_units
}

/// The cells without the empty ones at the end.
pub fn filled<'a>(cells: &'a [&'a str]) -> &'a [&'a str] {
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}

/// Whether a row that starts with this cell sums up the others.
pub fn is_total(cell: &str) -> bool {
    ["total", "sum", "mean", "average"].iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Each line that is neither empty nor a comment, with its number. A spreadsheet's `sep=;` counts as a comment.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|&(number, line)| {
        let line = line.trim_start();
        let is_error =
            || ["#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NUM!", "#NAME?"].iter().any(|error| line.starts_with(error));
        let is_comment = line.starts_with('#') && !is_error() || number == 1 && line.starts_with("sep=");
        !line.is_empty() && !is_comment
    })
}

/// The first of tab, semicolon, comma and bar that most lines hold. `None` stands for runs of spaces.
pub fn delimiter(text: &str) -> Option<u8> {
    let sample: Vec<&str> = lines(text).take(50).map(|(_, line)| line.trim_matches(' ')).collect();
    let is_common =
        |&mark: &u8| 2 * sample.iter().filter(|line| line.as_bytes().contains(&mark)).count() > sample.len();
    [b'\t', b';', b',', b'|'].into_iter().find(is_common)
}

/// Takes a line's number and its trimmed cells.
pub type Visit<'a> = &'a mut dyn FnMut(usize, &[&str]) -> Result<(), String>;

/// Visits each row that has something in it, and keeps none, so that a large file takes no further memory.
pub fn each_row(text: &str, delimiter: Option<u8>, visit: Visit) -> Result<(), String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter.unwrap_or(b' ')).has_headers(false).flexible(true);
    let mut quoted = builder.from_reader(Cursor::new(Vec::new()));
    let (mut cells, mut record) = (Vec::new(), csv::StringRecord::new());
    for (line, text) in lines(text) {
        let mut visit =
            |cells: &[&str]| if cells.iter().all(|cell| cell.is_empty()) { Ok(()) } else { visit(line, cells) };
        // A spreadsheet may pad its rows with some thousands of empty cells.
        if text.len() > MOST_CELLS
            && text.bytes().filter(|&byte| byte == delimiter.unwrap_or(b' ')).count() > MOST_CELLS
        {
            return Err(format!("line {line}: {}", limits::too_many(limits::COLUMNS as u64, "columns")));
        }
        cells.clear();
        match delimiter {
            None => cells.extend(text.split_whitespace()),
            Some(mark) if !text.contains('"') => cells.extend(text.split(char::from(mark)).map(str::trim)),
            // Each line is read by itself, so that one missing quotation mark cannot swallow the rows after it.
            Some(_) => {
                *quoted.get_mut() = Cursor::new([text.as_bytes(), b"\n"].concat());
                let read = quoted.seek_raw(SeekFrom::Start(0), csv::Position::new());
                read.and_then(|()| quoted.read_record(&mut record)).map_err(|error| format!("line {line}: {error}"))?;
                if record.iter().any(|cell| cell.contains('\n')) {
                    return Err(format!(
                        "line {line}: a quoted cell runs over several lines; is a quotation mark missing?"
                    ));
                }
                visit(&record.iter().map(unquoted).collect::<Vec<_>>())?;
            }
        }
        visit(&cells)?;
    }
    Ok(())
}

/// A space after the delimiter leaves a cell its quotation marks.
fn unquoted(cell: &str) -> &str {
    let inner = cell.strip_prefix(' ').and_then(|cell| cell.trim().strip_prefix('"')?.strip_suffix('"'));
    inner.unwrap_or(cell).trim()
}
