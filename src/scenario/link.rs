//! A scenario as a link: `PAGE#s=1.DATA&e=ENGINE`, where DATA is its JSON, compressed by zlib, in base64url.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::TINFLStatus;

use super::{Document, ENGINE, FORMAT_VERSION};
use crate::base::{Problem, Refusal, limits, words};

/// The longest fragment that the page's address follows.
pub const LONGEST: usize = 64_000;

/// Chat and mail programs often cut or break a link that is longer than this.
pub const LONGEST_FOR_MAIL: usize = 4000;

/// What follows the `#`.
pub fn fragment(document: &Document) -> String {
    let compressed = miniz_oxide::deflate::compress_to_vec_zlib(document.to_json().as_bytes(), 9);
    format!("s={FORMAT_VERSION}.{}&e={ENGINE}", URL_SAFE_NO_PAD.encode(compressed))
}

/// A parameter of a link or of its fragment alone.
pub fn parameter<'a>(link: &'a str, name: &str) -> Option<&'a str> {
    let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment);
    fragment.split('&').find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
}

/// The document in a link, or in its fragment alone.
pub fn open(link: &str) -> Result<Document, Refusal> {
    let refuse = |message: &str| Refusal::from(Problem::new(message));
    let damaged = || refuse("the link is damaged or cut off; ask for it again, or for the scenario as a file");
    let payload = parameter(link, "s").ok_or_else(|| refuse("the link holds no scenario; it should have #s= in it"))?;
    let (version, data) = payload.split_once('.').ok_or_else(damaged)?;
    match version.parse::<u64>() {
        Ok(FORMAT_VERSION) => {}
        Ok(2..) => {
            let version = words::shorten(version, 20);
            return Err(refuse(&format!(
                "the link has version {version}, and this Headwater reads version {FORMAT_VERSION}; use a newer Headwater"
            )));
        }
        _ => return Err(damaged()),
    }
    // Mail programs wrap long lines, and some encoders pad.
    let data: String = data.replace("%20", "").replace("%0A", "").replace("%0D", "").split_whitespace().collect();
    let compressed = URL_SAFE_NO_PAD.decode(data.trim_end_matches('=')).map_err(|_| damaged())?;
    let json =
        miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(&compressed, limits::FILE_BYTES).map_err(|error| {
            if error.status == TINFLStatus::HasMoreOutput {
                refuse(&limits::too_many_bytes("the link's scenario"))
            } else {
                damaged()
            }
        })?;
    Ok(Document::from_bytes(&json)?.without_lines())
}
