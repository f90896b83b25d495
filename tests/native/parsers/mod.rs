//! Every parser, fed with its seeds and with mutations of them. `.fuzz/` does the same for longer.

mod feeds;

use std::cell::Cell;
use std::fs;

use headwater::scenario;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::TestRunner;

use crate::support::seeded;

/// What formats give a meaning to, and what numbers go wrong with.
const TOKENS: &str = "[ ] { } < > </ ( ) \" ' ` \\ # , ; . : = - -- + * / % & \n \r \t \0 \u{a0} é ２ \u{feff} 0 1 9 e \
                      000 1e308 1e-320 4294967296 NaN inf null true not";

/// The files of a parser's folder of seeds. Those that the fuzzer found are called `found-*`.
fn seed_files(parser: &str) -> Vec<(String, Vec<u8>)> {
    let folder = fs::read_dir(format!("{}/tests/seeds/{parser}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let read = |file: fs::DirEntry| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
    let mut files: Vec<_> = folder.map(|file| read(file.unwrap())).collect();
    files.sort();
    files
}

/// Sound input for a parser.
pub fn seeds(parser: &str) -> Vec<Vec<u8>> {
    let files = seed_files(parser).into_iter().filter(|(name, _)| !name.starts_with("found-")).map(|(_, bytes)| bytes);
    files.chain(scenario::examples().filter(|_| parser == "scenario").map(|example| example.2.into())).collect()
}

/// One of the seeds, with a few stretches cut out, replaced by a token or a byte, or copied from elsewhere in it.
pub fn mutated(seeds: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let tokens: Vec<&[u8]> = TOKENS.split(' ').chain([" "]).map(str::as_bytes).collect();
    let edit = (any::<[Index; 2]>(), 0..8usize, 0..8u8, select(tokens), any::<u8>());
    (select(seeds), prop::collection::vec(edit, 1..4)).prop_map(|(mut bytes, edits)| {
        for (places, length, kind, token, byte) in edits {
            let [start, other] = places.map(|place| place.index(bytes.len() + 1));
            let end = bytes.len().min(start + length);
            match kind {
                0 => bytes.truncate(start),
                1 => drop(bytes.drain(start..end)),
                2 => drop(bytes.splice(start..end, [byte])),
                3 => drop(bytes.splice(start..start, bytes[other..bytes.len().min(other + 8 * length)].to_vec())),
                4 | 5 => drop(bytes.splice(start..start, token.to_vec())),
                _ => drop(bytes.splice(start..end, token.to_vec())),
            }
        }
        bytes
    })
}

#[test]
fn every_seed_is_accepted_and_every_finding_is_handled() {
    for (parser, feed) in feeds::ALL {
        for (name, bytes) in seed_files(parser) {
            let verdict = feed(&bytes);
            assert!(verdict.is_ok() || name.starts_with("found-"), "{parser}/{name}: {verdict:?}");
        }
    }
}

#[test]
fn mutated_input_is_read_soundly_or_refused_with_a_cause() {
    const CASES: u32 = 4000;
    for (parser, feed) in feeds::ALL {
        let accepted = Cell::new(0);
        let outcome = TestRunner::new(seeded(CASES)).run(&mutated(seeds(parser)), |bytes| {
            let verdict = feed(&bytes);
            accepted.set(accepted.get() + u32::from(verdict.is_ok()));
            prop_assert_ne!(verdict, Err(String::new()));
            Ok(())
        });
        match outcome {
            Err(proptest::test_runner::TestError::Fail(cause, bytes)) => {
                panic!("{parser}: {cause}\n{}", bytes.escape_ascii())
            }
            // Mutations that never get past the first check would test little.
            other => assert!(other.is_ok() && (CASES / 200..CASES).contains(&accepted.get()), "{parser}: {accepted:?}"),
        }
    }
}
