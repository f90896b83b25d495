//! Opens XML, and tells the lines of its elements.

use roxmltree::{Document, Node, ParsingOptions};

use crate::base::limits;

pub struct Xml<'a> {
    pub document: Document<'a>,
    line_ends: Vec<usize>,
}

impl<'a> Xml<'a> {
    /// A DOCTYPE is read past, and never fetched.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        if text.bytes().filter(|byte| b"<>=\n".contains(byte)).count() as u64 > limits::TOKENS {
            return Err(limits::too_many(limits::TOKENS, "words and signs"));
        }
        if depth(text) > limits::NESTING {
            return Err(limits::too_deep());
        }
        if text.contains("<!ENTITY") {
            return Err("declares XML entities, which are not read; write their text in place".to_owned());
        }
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect::<Vec<_>>();
        let (body, options) = (text.trim_start(), ParsingOptions { allow_dtd: true, ..ParsingOptions::default() });
        let blank = text.len() - body.len();
        let document =
            Document::parse_with_options(body, options).map_err(|error| format!("is not valid XML: {error}"))?;
        Ok(Self { document, line_ends: line_ends.into_iter().map(|end| end.saturating_sub(blank)).collect() })
    }

    pub fn line(&self, node: Node) -> usize {
        self.line_ends.partition_point(|&end| end <= node.range().start) + 1
    }

    /// Every element with this name, in any namespace.
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = Node<'_, 'a>> {
        self.document.descendants().filter(move |node| node.tag_name().name() == name)
    }
}

/// At least the depth of the elements. The parser recurses, so this is found first.
fn depth(text: &str) -> usize {
    let levels = text.split('<').skip(1).scan(0usize, |depth, tag| {
        let is_empty = tag
            .split('>')
            .next()
            .is_some_and(|inside| inside.ends_with('/') && inside.matches('"').count().is_multiple_of(2));
        match tag.as_bytes().first() {
            Some(b'/') => *depth = depth.saturating_sub(1),
            Some(b'!' | b'?') => {}
            _ => *depth += usize::from(!is_empty),
        }
        Some(*depth)
    });
    levels.max().unwrap_or(0)
}
