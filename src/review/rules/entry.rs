//! One rule as the file has it: `- Text <!-- #tag 2027-01-31T09:30:00.25Z -->`.

use std::fmt;

use itertools::Itertools;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::block::NAME;
use crate::model::{Millis, Tag, days};
use crate::{Fault, Result};

const MAX_BYTES: usize = 4096;
const LINE_BREAKS: [char; 7] = ['\n', '\r', '\x0B', '\x0C', '\u{85}', '\u{2028}', '\u{2029}'];

/// What a rule says. One that was written by hand may have only its text.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RuleEntry", optional_fields)]
pub struct Entry {
    pub text: String,
    /// The complaint that it answers.
    pub tag: Option<Tag>,
    pub added_at: Option<Millis>,
}

/// A rule is one line that starts with a dash, so no text can make it a line that ends the block.
fn one_line(text: &str) -> String {
    text.split(LINE_BREAKS).map(str::trim).filter(|line| !line.is_empty()).join(" ")
}

/// Whoever reviews the file must see what the model reads.
fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn instant(word: &str) -> Option<Millis> {
    let start_of_day = || Some(days(word.parse::<Date>().ok()?, 1, &TimeZone::system()).ok()?.start);
    word.parse().ok().map(Timestamp::as_millisecond).or_else(start_of_day)
}

fn without_bullet(line: &str) -> &str {
    let numbered = || line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(['.', ')']);
    let rest = line.strip_prefix(['-', '*', '+']).or_else(numbered);
    rest.filter(|rest| rest.starts_with([' ', '\t'])).unwrap_or(line)
}

impl Entry {
    pub fn new(text: &str, tag: Option<Tag>, added_at: Millis) -> Result<Self> {
        let text = one_line(text);
        let problem = if text.is_empty() {
            "text: a rule cannot be blank".into()
        } else if text.len() > MAX_BYTES {
            format!("text: longer than {MAX_BYTES} bytes")
        } else if let Some(hidden) = text.chars().find(|c| is_hidden(*c)) {
            format!("text: holds the control character U+{:04X}", u32::from(hidden))
        } else if text.contains(NAME) {
            format!("text: holds `{NAME}`, which marks the block")
        } else if Timestamp::from_millisecond(added_at).is_err() {
            "addedAt: not a time in milliseconds since 1970".into()
        } else {
            return Ok(Self { text, tag, added_at: Some(added_at) });
        };
        Err(Fault::Invalid(problem))
    }

    /// Anything reads as a rule. The last comment is ours if it holds nothing but a tag and a date.
    pub fn read(lines: &str) -> Self {
        let line = one_line(lines);
        let line = without_bullet(&line);
        Self::with_comment(line).unwrap_or_else(|| Self { text: line.trim().into(), ..Self::default() })
    }

    fn with_comment(line: &str) -> Option<Self> {
        let (before, rest) = line.rsplit_once("<!--")?;
        let (comment, after) = rest.split_once("-->")?;
        let mut entry = Self { text: one_line(&format!("{before}\n{after}")), ..Self::default() };
        for word in comment.split_whitespace() {
            if word.starts_with('#') {
                entry.tag = Some(word.to_owned().try_into().ok()?);
            } else {
                entry.added_at = Some(instant(word)?);
            }
        }
        Some(entry)
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let date = self.added_at.and_then(|at| Timestamp::from_millisecond(at).ok());
        let words = [self.tag.as_ref().map(Tag::to_string), date.map(|date| date.to_string())];
        write!(f, "- {} <!-- {} -->", self.text, words.iter().flatten().join(" "))
    }
}
