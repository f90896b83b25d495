//! Numbers as people and spreadsheets write them.

use crate::base::words;

/// What loggers and spreadsheets put where there is no value.
const EMPTY: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", "-", "–", "\\n"];

pub fn is_empty(cell: &str) -> bool {
    EMPTY.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// Reads the numbers of one column, and watches which decimal mark they use.
#[derive(Clone, Debug, Default)]
pub struct Numbers {
    /// For a point and for a comma: whether some cell shows that it is the decimal mark.
    is_decimal: [bool; 2],
    /// For each of them: the first line and cell, such as 1,234, where it could also group thousands.
    doubtful: [Option<(usize, String)>; 2],
    pub has_fractions: bool,
}

/// Whether `digits` is like 1,234 or 12,345,678.
fn is_grouped(digits: &str, mark: char) -> bool {
    let mut groups = digits.trim_start_matches(['-', '+']).split(mark);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    leads && digits.contains(mark) && groups.all(|group| group.len() == 3 && group.bytes().all(|c| c.is_ascii_digit()))
}

impl Numbers {
    /// `None` if the cell is not a number.
    pub fn read(&mut self, cell: &str, line: usize) -> Option<f64> {
        let plain = |text: &str| text.parse().ok().filter(|number: &f64| number.is_finite());
        let number = match plain(cell) {
            Some(number) => {
                self.note(cell, 0, line);
                number
            }
            None if !cell.starts_with(|c: char| c.is_ascii_digit() || "+-−,".contains(c)) => return None,
            None => {
                let mut text = cell.replace('−', "-").replace(['\u{a0}', '\u{202f}', '\'', '’'], " ");
                let last = text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
                let whole = &text[..last.unwrap_or(text.len())];
                if let Some(mark) = [' ', '.', ','].into_iter().find(|&mark| is_grouped(whole, mark)) {
                    text = text.replace(mark, "");
                }
                let number = plain(&text.replacen(',', ".", 1))?;
                self.note(&text, usize::from(text.contains(',')), line);
                number
            }
        };
        self.has_fractions |= number.fract() != 0.0;
        Some(number + 0.0)
    }

    fn note(&mut self, cell: &str, kind: usize, line: usize) {
        let mark = ['.', ','][kind];
        if self.is_decimal[kind] || !cell.contains(mark) {
            return;
        }
        if is_grouped(cell, mark) {
            self.doubtful[kind].get_or_insert_with(|| (line, cell.to_owned()));
        } else {
            self.is_decimal[kind] = true;
        }
    }

    /// Fails if a mark that was read as decimal may group thousands. `expects_commas` is what the delimiter suggests.
    pub fn settle(&self, expects_commas: bool) -> Result<(), String> {
        let is_sure = [
            self.is_decimal[0] || !self.is_decimal[1] && !expects_commas,
            self.is_decimal[1] || !self.is_decimal[0] && expects_commas,
        ];
        match (0..2).filter(|&kind| !is_sure[kind]).find_map(|kind| self.doubtful[kind].as_ref()) {
            Some((line, cell)) => Err(format!(
                "line {line}: {:?} could have a decimal mark or a thousands separator; save the numbers without \
                 separators, with decimal points in a file of commas or decimal commas in one of semicolons",
                words::shorten(cell, 30)
            )),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(cells: &[&str], expects_commas: bool) -> Result<Vec<Option<f64>>, String> {
        let mut numbers = Numbers::default();
        let values = (1..).zip(cells).map(|(line, cell)| numbers.read(cell, line)).collect();
        numbers.settle(expects_commas).map(|()| values)
    }

    #[test]
    fn reads_either_decimal_mark_and_grouped_thousands() {
        let cells = ["21,5", "−3,25", "1.234,5", "1 234,5", "1,234", "1.234.567", "1,5E+02", "1,2,3", "inf", "lab"];
        let wanted = [21.5, -3.25, 1234.5, 1234.5, 1.234, 1_234_567.0, 150.0].map(Some);
        assert_eq!(column(&cells, false).unwrap(), [&wanted[..], &[None; 3]].concat());
        assert_eq!(column(&["1,234.5", "1.234"], true).unwrap(), [Some(1234.5), Some(1.234)]);
    }

    #[test]
    fn refuses_a_mark_that_could_be_either() {
        for (cells, expects_commas) in [(["7", "1,234"], false), (["7", "1.234"], true), (["0.5", "1,234"], true)] {
            assert!(column(&cells, expects_commas).unwrap_err().starts_with("line 2"), "{cells:?}");
        }
    }
}
