//! Whatever the file holds and the rules say, the user gets their own bytes back.

use std::fs;

use dsh_local_feedback::Fault;
use dsh_local_feedback::model::{Tag, Text};
use dsh_local_feedback::review::rules::{self, AddRuleRequest, Asker, RemoveRuleRequest};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const HOSTILE: &[&str] = &[
    "\n",
    "\r\n",
    "\r",
    "\u{2028}",
    "\u{85}",
    " ",
    "\t",
    "\u{FEFF}",
    "\0",
    "\x1B[2J",
    "- ",
    "1. ",
    "```",
    "<!--",
    "-->",
    "<!-- #other 2020-01-01 -->",
    "<<<<<<< ours",
    "new-file",
    "#tag",
    "规则",
    "word",
    "dsh-local-feedback",
];
const MARKERS: &[&str] = &["\n<!-- dsh-local-feedback:rules -->\n", "\n<!-- /dsh-local-feedback:rules -->\n"];

fn file() -> impl Strategy<Value = Option<Vec<u8>>> {
    let piece = prop_oneof![3 => select(HOSTILE).prop_map(Vec::from), 1 => vec(0..0xFE_u8, 0..6)];
    proptest::option::weighted(0.9, vec(piece, 0..8).prop_map(|pieces| pieces.concat()))
}

fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![
        20 => select(HOSTILE).prop_map(String::from),
        1 => select(MARKERS).prop_map(String::from),
        5 => "\\PC{0,5}",
    ];
    vec(piece, 1..6).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn adding_and_removing_rules_gives_the_file_back(
        original in file(),
        additions in vec((text(), any::<bool>(), any::<Index>()), 1..5),
        appended in proptest::option::weighted(0.3, "[a-z]{1,5}\n?"),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let (path, workspace) = (folder.path().join("AGENTS.local.md"), Some(folder.path().to_owned()));
        let asker = Asker::User { home: folder.path().into() };
        let own = original.clone().unwrap_or_default();
        original.iter().for_each(|bytes| fs::write(&path, bytes).unwrap());

        let mut added = Vec::new();
        for (text, is_tagged, _) in &additions {
            let (before, tag) = (fs::read(&path).ok(), Tag::try_from("tag".to_owned()).ok().filter(|_| *is_tagged));
            let request = AddRuleRequest { text: Text(text.clone()), tag, workspace: workspace.clone(), ..Default::default() };
            match rules::add(&asker, &request, 1_800_000_000_250) {
                Ok(done) => for entry in done.unwrap().changes.into_iter().flat_map(|change| change.rules) {
                    prop_assert!(entry.text.split_whitespace().eq(text.split_whitespace()));
                    prop_assert!(fs::read(&path).unwrap().starts_with(&own));
                    added.push(entry);
                },
                Err(Fault::Invalid(_)) => prop_assert_eq!(fs::read(&path).ok(), before),
                Err(fault) => panic!("{fault}"),
            }
        }

        let mut expected = original;
        if let Some(line) = appended.filter(|_| !added.is_empty()) {
            let written = fs::read(&path).unwrap();
            fs::write(&path, [&written, line.as_bytes()].concat()).unwrap();
            // A line break that the block brought now parts two lines of the user's.
            let block = own.len() + written[own.len()..].iter().position(|byte| *byte == b'<').unwrap();
            expected = Some([&written[..block], line.as_bytes()].concat());
        }
        for (.., choice) in &additions[..added.len()] {
            let place = choice.index(added.len());
            let request = RemoveRuleRequest { number: Some(place + 1), workspace: workspace.clone(), ..Default::default() };
            let done = rules::remove(&asker, &request).unwrap().unwrap();
            prop_assert_eq!(&done.changes[0].rules, &[added.remove(place)]);
        }
        prop_assert_eq!(fs::read_dir(&folder).unwrap().count(), usize::from(expected.is_some()));
        prop_assert_eq!(fs::read(&path).ok(), expected);
    }
}
