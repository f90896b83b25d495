//! Unwraps a gzip file (RFC 1952).

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use crate::base::limits;

/// `crc32fast` would add 15 kB of tables to the page's download.
const CHECKSUM: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

pub const MAGIC: [u8; 3] = [0x1f, 0x8b, 8];

pub fn inflate(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = || "is compressed with gzip, but is damaged or cut off".to_owned();
    let (body, trailer) = body(bytes).and_then(<[u8]>::split_last_chunk::<8>).ok_or_else(damaged)?;
    let inflated = decompress_to_vec_with_limit(body, limits::FILE_BYTES).map_err(|error| {
        if error.status == TINFLStatus::HasMoreOutput {
            limits::too_many_bytes("once inflated, the file")
        } else {
            damaged()
        }
    })?;
    let wanted = [CHECKSUM.checksum(&inflated), inflated.len() as u32].map(u32::to_le_bytes);
    if wanted.as_flattened() == trailer { Ok(inflated) } else { Err(damaged()) }
}

/// What follows the header, whose flags announce an extra field, a name, a comment and a checksum.
fn body(bytes: &[u8]) -> Option<&[u8]> {
    let (flags, mut rest) = (*bytes.get(3)?, bytes.get(10..)?);
    if flags & 4 != 0 {
        let (length, after) = rest.split_first_chunk()?;
        rest = after.get(usize::from(u16::from_le_bytes(*length))..)?;
    }
    for _ in [8, 16].iter().filter(|&flag| flags & flag != 0) {
        rest = &rest[rest.iter().position(|&byte| byte == 0)? + 1..];
    }
    rest.get(if flags & 2 != 0 { 2 } else { 0 }..)
}
