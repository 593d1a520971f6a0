//! JavaScript's strings, in and out.

use dsh_local_feedback::model::{Id, MAX_ID_BYTES, PutRequest, Text, is_blank, wire};
use proptest::prelude::*;

fn code_units() -> impl Strategy<Value = Vec<u16>> {
    prop::collection::vec(prop_oneof![0..0x80u16, 0xD800..0xE000u16, any::<u16>()], 0..12)
}

fn literal(units: &[u16]) -> String {
    format!("\"{}\"", units.iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
}

proptest! {
    #![proptest_config(crate::seeded(512))]

    #[test]
    fn an_id_keeps_every_code_unit(units in code_units()) {
        let id: Id = wire::parse(&literal(&units)).unwrap();
        prop_assert_eq!(id.code_units().collect::<Vec<_>>(), units.clone());
        prop_assert_eq!(&Id::from_code_units(units), &id);
        prop_assert_eq!(wire::parse::<Id>(&wire::json(&id)).unwrap(), id);
    }

    #[test]
    fn text_has_a_replacement_character_for_each_lone_surrogate(units in code_units()) {
        prop_assert_eq!(wire::parse::<Text>(&literal(&units)).unwrap().0, String::from_utf16_lossy(&units));
    }
}

#[test]
fn blank_is_what_javascript_trims() {
    for blank in ["", " \t\r\n", "\u{FEFF}", "\u{3000}", "\u{A0}", "\u{2028}"] {
        assert!(is_blank(blank), "{blank:?}");
    }
    for note in ["\u{85}", "\u{200B}", "\u{180E}", "\0", "\u{FEFF}a"] {
        assert!(!is_blank(note), "{note:?}");
    }
}

#[test]
fn a_malformed_request_names_its_field() {
    let long_id = format!("\"{}\"", "x".repeat(MAX_ID_BYTES + 1));
    let sound = [
        ("sessionId", r#""s""#),
        ("messageId", r#""m""#),
        ("rating", r#""positive""#),
        ("ifVersion", "null"),
    ];
    let wrong = [
        ("sessionId", "[115]"),
        ("messageId", &long_id),
        ("rating", r#"{"positive":null}"#),
        ("note", "null"),
        ("category", r#""bugs""#),
        ("ifVersion", "1"),
        ("ifVersion", ""),
    ];
    for (field, value) in wrong {
        let fields = sound.into_iter().filter(|(name, _)| *name != field).chain([(field, value)]);
        let fields: Vec<_> = fields
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| format!("\"{name}\":{value}"))
            .collect();
        let fault = wire::request::<PutRequest>(&format!("{{{}}}", fields.join(","))).unwrap_err();
        assert_eq!(fault.code(), "invalid-request");
        assert!(fault.to_string().contains(field), "{fault}");
    }
}
