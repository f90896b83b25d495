//! Splits delimited text into rows of cells.

/// One line that is neither empty nor a comment.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub line: usize,
    /// Trimmed, and without the empty ones at the end.
    pub cells: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub rows: Vec<Row>,
    /// Semicolons are what spreadsheets write where the comma is the decimal mark.
    has_decimal_commas: bool,
}

impl Table {
    /// The delimiter is the first of tab, semicolon and comma that most lines hold, or else runs of spaces.
    pub fn parse(text: &str) -> Result<Self, String> {
        let lines = || {
            (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        };
        let sample: Vec<&str> = lines().take(50).map(|(_, line)| line.trim_matches(' ')).collect();
        let is_common =
            |&mark: &u8| 2 * sample.iter().filter(|line| line.as_bytes().contains(&mark)).count() > sample.len();
        let delimiter = [b'\t', b';', b','].into_iter().find(is_common);
        let mut rows = match delimiter {
            None => lines()
                .map(|(line, text)| Row { line, cells: text.split_whitespace().map(str::to_owned).collect() })
                .collect(),
            Some(delimiter) => delimited(text, delimiter)?,
        };
        for row in &mut rows {
            while row.cells.pop_if(|cell| cell.is_empty()).is_some() {}
        }
        rows.retain(|row| !row.cells.is_empty());
        Ok(Self { rows, has_decimal_commas: delimiter == Some(b';') })
    }

    /// A cell that starts with a number, with its decimal mark as a point.
    pub fn with_decimal_point(&self, cell: &str) -> String {
        if self.has_decimal_commas { cell.replacen(',', ".", 1) } else { cell.to_owned() }
    }
}

fn delimited(text: &str, delimiter: u8) -> Result<Vec<Row>, String> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).comment(Some(b'#')).trim(csv::Trim::All);
    let mut reader = builder.from_reader(text.as_bytes());
    let (mut rows, mut record) = (Vec::new(), csv::StringRecord::new());
    while reader.read_record(&mut record).map_err(|error| error.to_string())? {
        // A record's own position is before the empty lines that precede it, so the line is counted back from its end.
        let ends_line = text.as_bytes()[..reader.position().byte() as usize].ends_with(b"\n");
        let line = reader.position().line() as usize - usize::from(ends_line);
        if record.iter().any(|cell| cell.contains('\n')) {
            return Err(format!("line {line}: a quoted cell runs over several lines; is a quotation mark missing?"));
        }
        rows.push(Row { line, cells: record.iter().map(str::to_owned).collect() });
    }
    Ok(rows)
}
