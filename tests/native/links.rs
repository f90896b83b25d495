//! Scenarios as links and as text.

use headwater::Scenario;
use headwater::scenario::{self, Document, link};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{example, seeded};

fn fragment(name: &str) -> String {
    link::fragment(&Document::parse(example(name)).unwrap())
}

#[test]
fn every_example_survives_a_link_and_the_text_view_unchanged() {
    for (_, name, text) in scenario::examples() {
        let document = Document::parse(text).unwrap();
        let opened =
            link::open(&format!("https://example.org/a/b/?x=1#{}&later=1", link::fragment(&document))).unwrap();
        assert_eq!(opened.to_json(), document.to_json(), "{name}");
        assert_eq!(Document::parse(&opened.to_toml()).unwrap().value, document.value, "{name}");
    }
}

#[test]
fn a_link_made_by_another_program_opens() {
    // Python's zlib and base64 made this.
    let scenario = Scenario::from_link("#s=1.eJyrViouKU2pVLJSSszJyU9OLMnMz1PSUcovSC1KLMkvUrKKrlbKS8xNBSooBopnZ-algJj5pUXJqUq1OnBJN4RkWmZOSWoRsmQ2ks7MvGyl2thaAGlcJv0").unwrap();
    assert_eq!(scenario.run().points[0].detail["space2"], json!([[], ["F"]]));
}

#[test]
fn a_link_cut_or_changed_anywhere_says_so() {
    let whole = fragment("lindner-movable");
    let end = whole.find("&e=").unwrap();
    let wanted = link::open(&whole).unwrap().to_json();
    for place in 2..end {
        assert!(link::open(&whole[..place]).unwrap_err().to_string().contains("damaged or cut off"), "{place}");
        let changed = format!(
            "{}{}{}",
            &whole[..place],
            if &whole[place..=place] == "A" { "B" } else { "A" },
            &whole[place + 1..]
        );
        assert!(link::open(&changed).map_or(true, |document| document.to_json() == wanted), "{place}");
    }
}

#[test]
fn a_wrapped_link_opens_and_a_newer_one_says_so() {
    let whole = fragment("lindner-movable");
    assert!(link::open(&format!("{}\r\n {}", &whole[..40], &whole[40..])).is_ok());
    assert!(link::open(&whole.replace("s=1.", "s=2.")).unwrap_err().to_string().contains("has version 2"));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_and_any_number_survive_the_text_view(text in r#"(?s)(.|["'\\\n\r]){0,20}"#, number in prop::num::f64::NORMAL, whole: u64) {
        let value = json!({ "notes": text, "load": number, "seed": whole, "files": { &text: { "text": text } }, "list": [{ &text: [text] }] });
        let document = Document::parse(&value.to_string()).unwrap();
        prop_assert_eq!(Document::parse(&document.to_toml()).unwrap().value, value);
    }
}
