//! Lists of positions and lists of links.

use super::{FoundLink, FoundNode, LATITUDE, LONGITUDE, Place, Survey, number, on_line};
use crate::base::quantity::Dimension;
use crate::base::schema::Range;
use crate::base::{Order, words};
use crate::import::table::{Heading, Row, Table};
use crate::network::Stated;

/// Each field, and the headings that stand for it.
const HEADINGS: [(&str, &[&str]); 9] = [
    ("id", &["id", "node", "nodeid", "mote", "moteid"]),
    ("x", &["x"]),
    ("y", &["y"]),
    ("latitude", &["latitude", "lat"]),
    ("longitude", &["longitude", "lon", "lng", "long"]),
    ("from", &["from", "source", "src", "sender"]),
    ("to", &["to", "target", "dst", "receiver", "destination"]),
    ("delivery", &["delivery", "probability", "prob", "pdr", "prr"]),
    ("rate", &["rate"]),
];
/// The fields that make a header.
const LAYOUTS: [&[&str]; 3] = [&["id", "x", "y"], &["id", "latitude", "longitude"], &["from", "to"]];
/// A title and notes may stand above the header, on up to this many lines.
const ABOVE_HEADER: usize = 10;

/// Each column's field, if it is one, and its heading.
struct Columns(Vec<(Option<&'static str>, Heading)>);

impl Columns {
    fn new(cells: &[impl AsRef<str>]) -> Self {
        let column = |heading: Heading| {
            (
                HEADINGS
                    .iter()
                    .find(|(_, names)| names.contains(&&*heading.name.replace('_', "")))
                    .map(|field| field.0),
                heading,
            )
        };
        Self(cells.iter().map(|cell| column(Heading::of(cell.as_ref()))).collect())
    }

    fn index(&self, field: &str) -> Option<usize> {
        self.0.iter().position(|column| column.0 == Some(field))
    }

    fn layout(&self) -> Option<&'static [&'static str]> {
        LAYOUTS.into_iter().find(|fields| fields.iter().all(|field| self.index(field).is_some()))
    }
}

pub fn read(text: &str, names: &[String]) -> Result<Survey, String> {
    let (table, mut survey) = (Table::parse(text)?, Survey::default());
    let header = table.rows.iter().take(ABOVE_HEADER + 1).position(|row| Columns::new(&row.cells).layout().is_some());
    let rows = &table.rows[header.map_or(0, |index| index + 1)..];
    let columns = match header {
        Some(index) => Columns::new(&table.rows[index].cells),
        // With a list of positions and one of links, the names serve the one that they fit.
        None if !names.is_empty() && (names.iter().any(|name| name == "from") || !looks_like_links(&table, rows)) => {
            Columns::new(names)
        }
        None => {
            let guessed = guess(&table, rows)?;
            survey
                .notes
                .push(format!("It has no header, so its columns were taken for {}.", words::list(guessed, "and")));
            Columns::new(guessed)
        }
    };
    let layout = columns
        .layout()
        .ok_or("needs network.columns to hold id, x and y; or id, latitude and longitude; or from and to")?;
    if let Some((field, _)) =
        HEADINGS.iter().find(|(field, _)| columns.0.iter().filter(|column| column.0 == Some(field)).count() > 1)
    {
        return Err(format!("has two columns for {field}; keep one of them"));
    }
    survey.format = if layout[0] == "id" { "a list of positions" } else { "a list of links" };
    let (mut unrated, mut dead) = (Vec::new(), Vec::new());
    for row in rows {
        let cells = Cells { table: &table, columns: &columns, row };
        if row.cells.len() > columns.0.len() {
            return Err(on_line(
                row.line,
                format!("has {} cells, and there are {} columns", row.cells.len(), columns.0.len()),
            ));
        }
        let is_total = |(id, _): (&str, &str)| ["total", "sum", "mean", "average"].contains(&&*id.to_lowercase());
        if cells.get(layout[0]).is_some_and(is_total) && rows.last() == Some(row) {
            survey.skipped(&[row.line], "row", "of totals");
            continue;
        }
        if layout[0] == "id" {
            survey.nodes.push(cells.node(layout).map_err(|cause| on_line(row.line, cause))?);
            continue;
        }
        let link = cells.link().map_err(|cause| on_line(row.line, cause))?;
        match link.stated.delivery {
            None if columns.index("delivery").is_some() => unrated.push(row.line),
            Some(0.0) => dead.push(link),
            _ => survey.links.push(link),
        }
    }
    survey.skipped(&unrated, "link", "with no delivery");
    survey.skipped(&dead.iter().map(|link| link.line).collect::<Vec<_>>(), "link", "with a delivery of 0");
    if columns.index("delivery").is_some() && layout[0] == "from" {
        decide_directions(&mut survey, &dead);
    }
    Ok(survey)
}

/// A list that gives some pair in both directions measures each direction by itself.
fn decide_directions(survey: &mut Survey, dead: &[FoundLink]) {
    let mut pairs: Vec<[&String; 2]> = survey.links.iter().chain(dead).map(|link| link.ends.each_ref()).collect();
    pairs.order();
    let is_directed = pairs.iter().any(|&[from, to]| from != to && pairs.binary_search(&[to, from]).is_ok());
    survey.links.iter_mut().for_each(|link| link.one_way = is_directed);
    let note = if is_directed {
        "Each row is one direction of a link."
    } else {
        "No pair is listed both ways, so each row holds in both directions."
    };
    survey.notes.push(note.to_owned());
}

fn numbers(table: &Table, rows: &[Row], index: usize) -> Option<Vec<f64>> {
    rows.iter().filter_map(|row| row.cells.get(index)).map(|cell| table.with_decimal_point(cell).parse().ok()).collect()
}

/// Whether a node starts several rows, and any third cell could be a chance.
fn looks_like_links(table: &Table, rows: &[Row]) -> bool {
    let mut firsts: Vec<&String> = rows.iter().map(|row| &row.cells[0]).collect();
    firsts.order();
    firsts.windows(2).any(|pair| pair[0] == pair[1]) && could_be_chances(table, rows)
}

fn could_be_chances(table: &Table, rows: &[Row]) -> bool {
    numbers(table, rows, 2).is_some_and(|thirds| thirds.into_iter().all(|third| Range::FRACTION.contains(third)))
}

/// The columns of a list that has no header, if there can be no doubt about them.
fn guess(table: &Table, rows: &[Row]) -> Result<&'static [&'static str], String> {
    let first = rows.first().ok_or("has no rows")?;
    let doubt =
        |cause: &str| Err(on_line(first.line, format!("{cause}; add a header, or name the fields in network.columns")));
    let is_small = |values: &[f64], range: Range| {
        values.iter().all(|&value| range.contains(value) && (value - values[0]).abs() < 2.0)
    };
    let has_words = |row: &Row| row.cells.iter().all(|cell| cell.chars().all(char::is_alphabetic));
    let is_header = has_words(first) && rows.len() > 1 && !rows[1..].iter().any(has_words);
    match (rows.iter().map(|row| row.cells.len()).max(), numbers(table, rows, 1), numbers(table, rows, 2)) {
        _ if is_header => doubt("the header has neither id, x and y, nor id, latitude and longitude, nor from and to"),
        (Some(2), Some(seconds), _) if seconds.iter().any(|second| second.fract() != 0.0) => {
            doubt("the rows could be x and y without ids, or links")
        }
        (Some(2), ..) => Ok(&["from", "to"]),
        (Some(3), ..) if looks_like_links(table, rows) => Ok(&["from", "to", "delivery"]),
        (Some(3), Some(seconds), Some(thirds))
            if thirds.iter().any(|third| third.fract() != 0.0)
                && could_be_chances(table, rows)
                && seconds.iter().all(|second| second.fract() == 0.0) =>
        {
            doubt("the rows could be id, x and y, or from, to and delivery")
        }
        (Some(3), Some(seconds), Some(thirds))
            if is_small(&seconds, LATITUDE)
                && is_small(&thirds, LONGITUDE)
                && seconds.iter().any(|second| (second * 100.0).fract() != 0.0) =>
        {
            doubt("the rows could be id, x and y, or id, latitude and longitude")
        }
        (Some(3), Some(_), Some(_)) => Ok(&["id", "x", "y"]),
        _ => doubt("this is not a format that Headwater knows, or a list whose columns it can tell"),
    }
}

struct Cells<'a> {
    table: &'a Table,
    columns: &'a Columns,
    row: &'a Row,
}

impl Cells<'_> {
    /// A field's text, and the unit that its heading gives.
    fn get(&self, field: &str) -> Option<(&str, &str)> {
        let index = self.columns.index(field)?;
        Some((self.row.cells.get(index).filter(|cell| !cell.is_empty())?, &self.columns.0[index].1.unit))
    }

    fn needed(&self, field: &str) -> Result<&str, String> {
        self.get(field).map(|(text, _)| text).ok_or_else(|| format!("has no {field}"))
    }

    fn quantity(&self, field: &str, dimension: Dimension, range: Range) -> Result<f64, String> {
        let (text, unit) = self.get(field).ok_or_else(|| format!("has no {field}"))?;
        let number = self.table.with_decimal_point(text);
        let unit = if number.parse::<f64>().is_err() {
            String::new()
        } else if dimension == Dimension::Length {
            unit.to_lowercase()
        } else {
            unit.to_owned()
        };
        let value = dimension
            .parse(&format!("{number}{unit}"))
            .and_then(|value| if range.contains(value) { Ok(value) } else { Err("is out of range".into()) });
        value.map_err(|cause| format!("{field} = {:?} {cause}", words::shorten(text, 30)))
    }

    fn node(&self, layout: &[&str]) -> Result<FoundNode, String> {
        let degrees = |field, range| {
            number(field, self.table.with_decimal_point(self.needed(field)?).trim_end_matches('°'), range)
        };
        let metres = |field| self.quantity(field, Dimension::Length, Range::ANY);
        let place = if layout[1] == "x" {
            Place::Metres([metres("x")?, metres("y")?])
        } else {
            Place::Degrees([degrees("latitude", LATITUDE)?, degrees("longitude", LONGITUDE)?])
        };
        let others = self.columns.0.iter().zip(&self.row.cells).filter(|((field, heading), cell)| {
            !field.is_some_and(|field| layout.contains(&field)) && !heading.name.is_empty() && !cell.is_empty()
        });
        let attributes = others.map(|((_, heading), cell)| {
            let number = Some(self.table.with_decimal_point(cell)).filter(|cell| cell.parse::<f64>().is_ok());
            (heading.name.clone(), number.unwrap_or_else(|| cell.clone()))
        });
        Ok(FoundNode {
            line: self.row.line,
            id: self.needed("id")?.to_owned(),
            place: Some(place),
            attributes: attributes.collect(),
            track: Vec::new(),
        })
    }

    fn link(&self) -> Result<FoundLink, String> {
        let delivery = self.get("delivery").map(|(text, unit)| {
            let whole = if unit == "%" || text.ends_with('%') { 100.0 } else { 1.0 };
            number("delivery", self.table.with_decimal_point(text).trim_end_matches('%'), Range::new(0.0, whole))
                .map(|part| part / whole)
        });
        let rate = self.get("rate").map(|_| self.quantity("rate", Dimension::BitRate, Range::POSITIVE));
        let (ends, stated) = (
            [self.needed("from")?.to_owned(), self.needed("to")?.to_owned()],
            Stated { rate: rate.transpose()?, delivery: delivery.transpose()? },
        );
        Ok(FoundLink { line: self.row.line, ends, one_way: false, stated })
    }
}
