//! The room that text takes. It is estimated, on the wide side, since the reader's system font is not known.

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(advance).sum::<f64>() * size
}

/// `text`, cut with an ellipsis if it is wider than `room`.
pub fn fit(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let mut left = room / size - advance('…');
    let kept = text.chars().take_while(|&c| {
        left -= advance(c);
        left >= 0.0
    });
    kept.chain(['…']).collect()
}

/// In ems.
fn advance(c: char) -> f64 {
    match c {
        'i' | 'l' | 'j' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '′' | '·' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' => 0.4,
        'm' | 'w' | 'M' | 'W' | '%' | '…' | '=' | '×' => 0.9,
        'A'..='Z' => 0.7,
        _ if c < '\u{2e80}' => 0.61,
        _ => 1.05,
    }
}
