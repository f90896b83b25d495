//! Lists of positions (id, x, y) and of links (from, to).

use super::table::{Heading, Row, Table};
use crate::base::quantity::Dimension;
use crate::base::schema::Range;
use crate::base::words;
use crate::network::{Listing, Stated};

/// Each field, and the headings that stand for it.
const HEADINGS: [(&str, &[&str]); 5] = [
    ("id", &["id", "node", "nodeid", "mote", "moteid"]),
    ("x", &["x"]),
    ("y", &["y"]),
    ("from", &["from", "source", "src"]),
    ("to", &["to", "target", "dst"]),
];
/// A title and notes may stand above the header, on up to this many lines.
const ABOVE_HEADER: usize = 10;

/// A column's place, and the unit that its heading gives.
type Column = (usize, String);

enum Layout {
    Positions { id: Column, x: Column, y: Column },
    Links { from: Column, to: Column },
}

/// Adds a file's nodes and links to `listing`. `columns` names the fields if the file has no header.
pub fn read(text: &str, columns: &[String], listing: &mut Listing) -> Result<(), String> {
    let table = Table::parse(text)?;
    let header = table
        .rows
        .iter()
        .take(ABOVE_HEADER + 1)
        .enumerate()
        .find_map(|(index, row)| Some((index, layout(&row.cells)?)));
    let (layout, headings, rows) = match header {
        Some((index, layout)) => (layout, &table.rows[index].cells[..], &table.rows[index + 1..]),
        None => {
            let cause =
                "has no header with id, x and y, or with from and to; add one, or name the fields in network.columns";
            (Ok(layout(columns).ok_or(cause)??), columns, &table.rows[..])
        }
    };
    let layout = layout?;
    if rows.is_empty() {
        return Err("has no rows".to_owned());
    }
    rows.iter().try_for_each(|row| {
        add_row(&table, row, &layout, headings, listing).map_err(|cause| format!("line {}: {cause}", row.line))
    })
}

/// `None` if these cells are not a header.
fn layout(cells: &[String]) -> Option<Result<Layout, String>> {
    let headings: Vec<(Option<&str>, String)> = cells.iter().map(|cell| heading(cell)).collect();
    let column = |field| {
        headings.iter().position(|heading| heading.0 == Some(field)).map(|index| (index, headings[index].1.clone()))
    };
    let layout = match (column("id"), column("x"), column("y"), column("from"), column("to")) {
        (Some(id), Some(x), Some(y), ..) => Layout::Positions { id, x, y },
        (.., Some(from), Some(to)) => Layout::Links { from, to },
        _ => return None,
    };
    let repeated =
        HEADINGS.iter().find(|(field, _)| headings.iter().filter(|heading| heading.0 == Some(field)).count() > 1);
    Some(repeated.map_or(Ok(layout), |(field, _)| Err(format!("has two columns for {field}; keep one of them"))))
}

/// The field that a heading such as `X (km)` names, and its unit.
fn heading(cell: &str) -> (Option<&'static str>, String) {
    let (name, unit) = cell.split_once(['(', '[']).unwrap_or((cell, ""));
    let name: String = name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
    let field = HEADINGS.iter().find(|(_, headings)| headings.contains(&name.as_str()));
    (field.map(|field| field.0), unit.trim_end_matches([')', ']']).trim().to_lowercase())
}

fn add_row(
    table: &Table,
    row: &Row,
    layout: &Layout,
    headings: &[String],
    listing: &mut Listing,
) -> Result<(), String> {
    let width = headings.len();
    if row.cells.len() > width {
        return Err(format!("has {} cells, and there are {width} columns", row.cells.len()));
    }
    let cell = |(index, _): &Column, field: &str| {
        row.cells
            .get(*index)
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
            .ok_or_else(|| format!("has no {field}"))
    };
    let coordinate = |column: &Column, field: &str| {
        let text = cell(column, field)?;
        let number = table.with_decimal_point(text).replace('−', "-");
        let unit = if number.parse::<f64>().is_ok() { &column.1 } else { "" };
        let length = Dimension::Length.parse(&format!("{number}{unit}"));
        let length =
            length.and_then(|length| if Range::ANY.contains(length) { Ok(length) } else { Err("is too large".into()) });
        length.map_err(|cause| format!("{field} = {:?} {cause}", words::shorten(text, 30)))
    };
    match layout {
        Layout::Positions { id, .. } if cell(id, "id")?.eq_ignore_ascii_case("total") => {
            Err("is a row of totals, not a node; remove it".to_owned())
        }
        Layout::Positions { id, x, y } => {
            let node = listing.add_node(cell(id, "id")?, Some([coordinate(x, "x")?, coordinate(y, "y")?]))?;
            for (index, (heading, cell)) in headings.iter().zip(&row.cells).enumerate() {
                let name = Heading::of(heading).name;
                if ![id.0, x.0, y.0].contains(&index) && !name.is_empty() && !cell.is_empty() {
                    let number = Some(table.with_decimal_point(cell)).filter(|cell| cell.parse::<f64>().is_ok());
                    listing.set_attribute(node, &name, number.unwrap_or_else(|| cell.clone()));
                }
            }
            Ok(())
        }
        Layout::Links { from, to } => listing.add_link(cell(from, "from")?, cell(to, "to")?, false, Stated::default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listing(text: &str, columns: &[&str]) -> Result<Listing, String> {
        let mut listing = Listing::default();
        read(text, &columns.iter().map(|&name| name.to_owned()).collect::<Vec<_>>(), &mut listing).map(|()| listing)
    }

    #[test]
    fn files_as_people_save_them_give_the_same_positions() {
        let mut wanted = Listing::default();
        wanted.add_node("a", Some([1500.0, 2.0])).unwrap();
        wanted.add_node("b", Some([0.0, -4.5])).unwrap();
        let texts = [
            "id,x,y\na,1500,2\nb,0,-4.5",
            "Site survey\n\nY [m];Node ID;X (km);\n2;a;1,5;\n;;;\n-4,5;\"b\";0;\n",
            "# measured\nid\tx\ty\na\t1.5 km\t2\nb\t0\t-4.5\n",
            "a  1500 2\n b 0 -4.5\n",
        ];
        for text in texts {
            assert_eq!(listing(text, &["id", "x", "y"]).as_ref(), Ok(&wanted), "{text}");
        }
        wanted.set_attribute(0, "room", "lab".into());
        assert_eq!(listing("id,x,Room,y\na,1500,lab,2\nb,0,,-4.5", &[]), Ok(wanted));
    }

    #[test]
    fn what_could_be_misread_is_refused_at_its_line() {
        let cases = [
            ("id,x,y\n\n\na,1,5,2,5\n", "line 4: has 5 cells"),
            ("id,x,y\na,1,2\n# note\nb,1", "line 4: has no y"),
            ("id,x,y\na,1,2\na,3,4\n", "line 3: node a is already at"),
            ("id;x;y\na;1.234,5;2\n", "line 2: x = \"1.234,5\""),
            ("id,x (deg),y\na,1,2\n", "\"deg\" is not a unit"),
            ("id,x,y\na,1,2\nTotal,1,2\n", "line 3: is a row of totals"),
            ("from,to\na,a\n", "line 2: links node a to itself"),
            ("id,x,x,y\na,1,2,3\n", "two columns for x"),
            ("1 2 3\n", "network.columns"),
        ];
        for (text, cause) in cases {
            let error = listing(text, &[]).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
