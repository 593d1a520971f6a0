//! How a correction differs from its answer, by words.

use itertools::Itertools;
use serde::Serialize;
use similar::{ChangeTag, TextDiff};
use ts_rs::TS;

use super::story::DIFF_TIME;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum WordChange {
    Same,
    Removed,
    Added,
}

/// Without the `added` ones these make up the answer, and without the `removed` ones the correction.
#[derive(Debug, Serialize, TS)]
pub struct ChangedWords {
    pub change: WordChange,
    pub text: String,
}

pub(super) fn difference(answer: &str, correction: &str) -> Vec<ChangedWords> {
    let (old, new) = (words(answer), words(correction));
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    let runs = diff.iter_all_changes().chunk_by(|word| word.tag());
    let change = |tag| match tag {
        ChangeTag::Equal => WordChange::Same,
        ChangeTag::Delete => WordChange::Removed,
        ChangeTag::Insert => WordChange::Added,
    };
    runs.into_iter()
        .map(|(tag, run)| ChangedWords { change: change(tag), text: run.map(|word| word.value()).collect() })
        .collect()
}

/// Scripts that have case put spaces between words. In the others, such as Chinese, each character is one.
fn words(mut text: &str) -> Vec<&str> {
    let is_in_word = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit() || c == '_';
    std::iter::from_fn(|| {
        let first = text.chars().next()?;
        let end = if is_in_word(first) {
            text.find(|c| !is_in_word(c)).unwrap_or(text.len())
        } else {
            first.len_utf8()
        };
        let (word, rest) = text.split_at(end);
        text = rest;
        Some(word)
    })
    .collect()
}
