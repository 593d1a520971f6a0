//! Deleted means erased, however the pages were split and merged before.

use std::collections::HashSet;

use proptest::prelude::*;
use regex::bytes::Regex;
use serde_json::json;

use crate::fake::{Fixture, Session};

const SESSIONS: usize = 120;

/// A session, the length of its next note, and whether to delete instead.
type Step = (usize, usize, bool);

async fn check(steps: Vec<Step>) {
    let f = Fixture::new();
    (0..SESSIONS).for_each(|session| f.host.add(&session.to_string(), Session::cold(&["a"])));
    let mut ratings: Vec<(Option<String>, Vec<usize>)> = vec![Default::default(); SESSIONS];

    for (step, (session, length, delete)) in steps.into_iter().enumerate() {
        let (version, notes) = &mut ratings[session];
        if delete && let Some(version) = version.take() {
            f.delete(&session.to_string(), "a", &version).await.unwrap().unwrap();
            notes.clear();
        } else {
            let note = format!("<<{step}>>").repeat(1 + length / 8);
            let fields = json!({ "sessionId": session.to_string(), "note": note, "ifVersion": version });
            *version = Some(f.saved(fields).await.version.0);
            notes.push(step);
        }
    }
    f.service.close().await;

    let file = std::fs::read(f.database_folder().join("feedback.sqlite3")).unwrap();
    let marker = Regex::new("<<([0-9]+)>>").unwrap();
    let found: HashSet<usize> =
        marker.captures_iter(&file).map(|m| str::from_utf8(&m[1]).unwrap().parse().unwrap()).collect();
    assert_eq!(found, ratings.into_iter().flat_map(|(_, notes)| notes).collect());
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_shrink_iters: 0, ..crate::seeded(2) })]

    #[test]
    fn the_file_holds_the_notes_of_living_ratings_and_no_others(
        steps in prop::collection::vec((0..SESSIONS, prop_oneof![0..200usize, 0..4000usize], prop::bool::weighted(0.3)), 1500),
    ) {
        tokio::runtime::Runtime::new().unwrap().block_on(check(steps));
    }
}
