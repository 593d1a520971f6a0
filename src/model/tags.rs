//! The `#words` in a note. They are read when asked for, so there is no second copy to erase.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use rusqlite::types::{Assign, ToSql};
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use unicode_ident::is_xid_continue;
use unicode_normalization::UnicodeNormalization;

/// Chinese and Japanese keyboards type the second.
const SIGNS: [char; 2] = ['#', '＃'];
/// Thai is the first script in Unicode that puts no spaces between words.
const FIRST_UNSPACED: char = '\u{0E00}';

/// A tag, in lower case and without its `#`. A request may have either case, and the `#`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(try_from = "String")]
pub struct Tag(String);

impl Tag {
    /// The tags of a note, each once, in the order written.
    pub fn all_in(note: &str) -> Vec<Self> {
        if !note.contains(SIGNS) {
            return Vec::new();
        }
        outside_code(note).flat_map(str::split_whitespace).flat_map(Self::in_run).unique().collect()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// In text without spaces, which in Chinese can be a whole sentence.
    fn in_run(run: &str) -> Vec<Self> {
        let before_url = run.split("://").next().unwrap_or_default();
        let mut parts = before_url.split(SIGNS);
        let mut may_start = parts.next().is_some_and(|first| first.is_empty() || invites_tag(first));
        let tags = parts.filter_map(|part| {
            let word = leading_word(part);
            let tag = Self::of_word(word).filter(|_| may_start);
            may_start = invites_tag(part) || (tag.is_some() && word == part);
            tag
        });
        tags.collect()
    }

    /// `#12` names an issue, also with Chinese straight after it. `#2fa` is a tag.
    fn of_word(word: &str) -> Option<Self> {
        let name = word.nfkc().collect::<String>().to_lowercase().nfc().collect::<String>();
        let letter = name.chars().find(|c| c.is_alphabetic())?;
        let is_number = name.starts_with(char::is_numeric) && letter >= FIRST_UNSPACED;
        (!is_number && !name.starts_with('-')).then_some(Self(name))
    }
}

fn leading_word(text: &str) -> &str {
    text.split(|c| !is_xid_continue(c) && c != '-').next().unwrap_or_default().trim_end_matches('-')
}

/// Whether a `#` after this text starts a tag: not in `C#`, `page#part`, `/#route` or `&#x27;`.
fn invites_tag(text: &str) -> bool {
    let joins = |c: char| matches!(c, '/' | '&') || (is_xid_continue(c) && c < FIRST_UNSPACED);
    text.ends_with(|last| !joins(last))
}

/// As in Markdown, a run of backticks opens a code span only if a run of the same length closes it.
fn outside_code(note: &str) -> impl Iterator<Item = &str> {
    let runs: Vec<_> = (note.match_indices('`').map(|(at, _)| at..at + 1))
        .coalesce(|run, next| if run.end == next.start { Ok(run.start..next.end) } else { Err((run, next)) })
        .collect();
    let last_of_length: HashMap<_, _> = runs.iter().map(|run| (run.len(), run.start)).collect();
    let (mut prose, mut start, mut runs) = (Vec::new(), 0, runs.iter());
    while let Some(opening) = runs.find(|run| last_of_length[&run.len()] > run.start) {
        prose.push(&note[start..opening.start]);
        start = runs.find(|run| run.len() == opening.len()).map_or(note.len(), |closing| closing.end);
    }
    prose.into_iter().chain([&note[start..]])
}

impl TryFrom<String> for Tag {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let word = text.strip_prefix(SIGNS).unwrap_or(&text);
        Self::of_word(word).filter(|_| leading_word(word) == word).ok_or_else(|| {
            format!("{text:?} is not a tag, which is one word such as too-long, and no number")
        })
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl ToSql for Tag {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(parameter)
    }
}
