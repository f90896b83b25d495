//! Turns a file's bytes into text, however it was saved.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16, drops a byte-order mark, and makes every line end a line feed.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let text = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
            let line = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
            format!("line {line} is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    Ok(tidy(&text))
}

/// Drops a byte-order mark, and makes every line end a line feed.
pub fn tidy(text: &str) -> String {
    tidied(text).into_owned()
}

/// The same, with at most one copy of what may be a large file.
pub fn tidied(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.trim_start_matches('\u{feff}').split_once('\r') else {
        return text.trim_start_matches('\u{feff}').into();
    };
    let mut tidy = String::with_capacity(text.len());
    tidy += first;
    for part in rest.split('\r') {
        tidy.push('\n');
        tidy += part.strip_prefix('\n').unwrap_or(part);
    }
    tidy.into()
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, String> {
    let (pairs, rest) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok();
    text.filter(|_| rest.is_empty())
        .ok_or_else(|| "the file starts as UTF-16 text, but is damaged or cut off".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_encoding_gives_the_same_text() {
        let windows = "\u{feff}µ = 1\r\nb\r\n";
        let utf16 = |bytes: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
        for bytes in [windows.into(), "µ = 1\rb\r".into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(decode(&bytes).unwrap(), "µ = 1\nb\n");
        }
    }

    #[test]
    fn other_encodings_are_refused_at_their_line() {
        assert!(decode(b"a\nb\xb5").unwrap_err().starts_with("line 2"));
        assert!(decode(b"\xff\xfea\0b").unwrap_err().contains("cut off"));
    }
}
