//! Bounds a text in TOML or JSON before it is parsed, since each token takes far more memory than its bytes.

use crate::base::limits;

/// Fails if the text has too many words, signs and line ends. A quoted text or a comment is one, however long.
pub fn limit(text: &str) -> Result<(), String> {
    if text.len() as u64 > limits::TOKENS && each(text.as_bytes()).nth(limits::TOKENS as usize).is_some() {
        return Err(limits::too_many(limits::TOKENS, "words and signs"));
    }
    Ok(())
}

fn each(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_+-".contains(byte) || !byte.is_ascii();
    std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|byte| !b" \t".contains(byte))?..];
        let length = match rest[0] {
            b'"' | b'\'' => quoted_length(rest),
            b'#' => rest.iter().position(|&byte| byte == b'\n'),
            first if is_word(&first) => rest.iter().position(|byte| !is_word(byte)),
            _ => Some(1),
        };
        rest.split_off(..length.unwrap_or(rest.len()))
    })
}

/// `None` if it has no end. Only a text in three quotation marks passes the end of its line.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let quote = &text[..if text.starts_with(&[text[0]; 3]) { 3 } else { 1 }];
    let mut at = quote.len();
    loop {
        match *text.get(at)? {
            b'\n' if quote.len() == 1 => return Some(at),
            b'\\' if quote[0] == b'"' => at += 2,
            byte if byte == quote[0] && text[at..].starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_text_or_a_comment_is_one_token() {
        let text = "a = [1.5, \"x\\\", y\", 'z\\'] # it's, so\nb = '''1,'\n2''' \"open\n\"\"";
        let tokens: Vec<_> = each(text.as_bytes()).map(String::from_utf8_lossy).collect();
        let wanted = "a|=|[|1|.|5|,|\"x\\\", y\"|,|'z\\'|]|# it's, so|\n|b|=|'''1,'\n2'''|\"open|\n|\"\"";
        assert_eq!(tokens.join("|"), wanted);
    }
}
