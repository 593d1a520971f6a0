use dsh_local_feedback::model::Tag;
use proptest::prelude::*;

#[test]
fn tags_are_words_in_any_script_and_case() {
    let cases: &[(&str, &[&str])] = &[
        ("#Verbose, (#too-long) and #VERBOSE- again.\r\n#no_tests", &["verbose", "too-long", "no_tests"]),
        ("太长了#啰嗦，＃没测试。#Ошибка #ΛΆΘΟΣ #ग़लत", &["啰嗦", "没测试", "ошибка", "λάθος", "ग\u{93c}लत"]),
        ("#caf\u{e9} #cafe\u{301} #ＡＢＣ #2fa #one#two", &["café", "abc", "2fa", "one", "two"]),
        ("#12 #1-2 见#12的问题 # heading ##two #-x #_", &[]),
        ("C# a#b &#x27; /#route https://example.org/文档#节?q=#x", &[]),
        ("`#a` #b ``x ` #c`` #d\n```c\n#include\n```\n#e", &["b", "d", "e"]),
        ("an open ` hides #nothing `` #here", &["nothing", "here"]),
    ];
    for (note, expected) in cases {
        assert_eq!(Tag::all_in(note).iter().map(Tag::as_str).collect::<Vec<_>>(), *expected, "{note}");
    }
}

#[test]
fn a_request_names_one_whole_tag() {
    assert_eq!(Tag::try_from("#Too-Long".to_owned()).unwrap().as_str(), "too-long");
    for text in ["", "#", "12", "two words", "a,b", "a-->", "##a"] {
        assert!(Tag::try_from(text.to_owned()).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn a_tag_that_is_shown_can_be_asked_for_and_written_again(word in "\\PC{1,4}") {
        for tag in Tag::all_in(&format!("#{word}")) {
            prop_assert_eq!(Tag::all_in(&tag.to_string()), [tag.clone()]);
            prop_assert_eq!(Tag::try_from(tag.as_str().to_owned()), Ok(tag));
        }
    }
}
