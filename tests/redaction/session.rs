//! What holds across the messages of one session.

use std::assert_matches;
use std::borrow::Cow;

use dsh_local_feedback::dataset::redact::Redaction;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::made_up::Maker;
use crate::redactor;

#[test]
fn a_value_that_a_late_message_names_goes_from_the_earlier_ones() {
    let secret = Maker::new().make("[a-z0-9]{6}@\"[a-z0-9]{6}");
    let (early, late) = (format!("试试{secret}吧"), format!("password = '{secret}'"));
    let mut redactor = redactor();
    assert_matches!(redactor.text(&early), Cow::Borrowed(_));
    redactor.learn(&late);
    assert_eq!(redactor.text(&early), "试试<PASSWORD_1>吧");
    assert_eq!(redactor.text(&json!([secret]).to_string()), r#"["<PASSWORD_1>"]"#);
    assert_eq!(redactor.text(&secret.replace('@', "%40").replace('"', "%22")), "<PASSWORD_1>");
}

#[test]
fn a_short_value_or_a_plain_word_goes_only_where_it_is_named() {
    let mut redactor = redactor();
    let named = redactor.text("A_PASSWORD=postgres\nB_PASSWORD=x1y\nC_PASSWORD=123456");
    assert_eq!(named, "A_PASSWORD=<PASSWORD_1>\nB_PASSWORD=<PASSWORD_2>\nC_PASSWORD=<PASSWORD_3>");
    assert_eq!(redactor.text("postgres x1y ab123456cd, 123456"), "postgres x1y ab123456cd, <PASSWORD_3>");
}

#[test]
fn a_line_of_a_private_key_goes_when_it_comes_back_alone() {
    let lines = Maker::new().pem("PRIVATE KEY");
    let mut redactor = redactor();
    redactor.learn(&lines.join("\n"));
    assert_eq!(redactor.text(&format!("3: {}", lines[2])), "3: <PRIVATE_KEY_1>");
}

#[test]
fn placeholders_count_within_a_kind_and_say_nothing_of_the_value() {
    let mut maker = Maker::new();
    for _ in 0..2 {
        let [one, two, unused] = [(); 3].map(|()| maker.make("sk-[0-9a-f]{32}"));
        let token = maker.make("ghp_[A-Za-z0-9]{36}");
        let mut redactor = Redaction::new(&[], Some("/home/ann".as_ref())).redactor();
        let text = format!("{one} TOKEN={token} {two} {one} /home/ann");
        assert_eq!(
            redactor.text(&text),
            "<API_KEY_1> TOKEN=<GITHUB_TOKEN_1> <API_KEY_2> <API_KEY_1> /home/me"
        );
        redactor.learn(&unused);
        assert_eq!(json!(redactor.removed()), json!({ "api_key": 2, "github_token": 1, "home_folder": 1 }));
    }
}

#[test]
fn the_users_own_strings_go_however_short_or_plain() {
    let own = ["Acme", "", "张三", "a.*b", "north", "north star"].map(String::from);
    let mut redactor = Redaction::new(&own, None).redactor();
    assert_eq!(redactor.text("AcmeCorp的张三: a.*b, a-b"), "<CUSTOM_1>Corp的<CUSTOM_2>: <CUSTOM_3>, a-b");
    assert_eq!(redactor.json(r#"{"Acme":"\u5f20\u4e09"}"#), r#"{"<CUSTOM_1>":"<CUSTOM_2>"}"#);
    assert_eq!(redactor.text("north star gate"), "<CUSTOM_5> gate");
}

#[test]
fn arguments_keep_their_order_and_spelling_and_a_key_names_its_value() {
    let arguments = r#"{ "z": 1.50, "password": "a\"b\\c9", "db": {"pwd": 20240101}, "s": "\u00e9\ud800", "token": null }"#;
    assert_eq!(
        redactor().json(arguments),
        r#"{ "z": 1.50, "password": "<PASSWORD_1>", "db": {"pwd": "<PASSWORD_2>"}, "s": "\u00e9\ud800", "token": null }"#
    );
    assert_eq!(
        redactor().json(r#"{"command": "DB_PASSWORD=tiger42 run"#),
        r#"{"command": "DB_PASSWORD=<PASSWORD_1> run"#
    );
}

#[test]
fn any_text_can_be_redacted_and_any_arguments_stay_valid() {
    let piece = r#"password|API_KEY|token|api |密码|是|[=:"'`\\<>/ \n“”é-]|\\n|[a-z0-9]{1,14}|[A-Z0-9]{44}|/home/ann|-----(BEGIN|END) PRIVATE KEY-----|://|@|\u{200b}"#;
    let redaction = Redaction::new(&["é\"".into()], Some("/home/ann".as_ref()));
    let outcome = TestRunner::deterministic().run(&prop::collection::vec(piece, 0..60), |pieces| {
        let (text, mut redactor) = (pieces.concat(), redaction.redactor());
        let redacted = redactor.text(&text).into_owned();
        let arguments = json!({ "text": text }).to_string();
        prop_assert_eq!(
            serde_json::from_str::<Value>(&redactor.json(&arguments))?,
            json!({ "text": redacted })
        );
        Ok(())
    });
    outcome.unwrap();
}
