//! Looks for a text in a note and in a turn, as the user saw them.

use regex::{Regex, RegexBuilder, bytes};
use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::story::Excerpt;
use crate::journal::Turn;
use crate::model::Filter;
use crate::{Fault, Result};

const CHARS_BEFORE: usize = 24;
const CHARS_AFTER: usize = 120;

/// In the order that they are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum MatchPlace {
    Note,
    Request,
    Answer,
    Arguments,
}

/// The first place at which a rating mentions the text.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Match {
    pub place: MatchPlace,
    /// Whose arguments matched.
    pub tool: Option<String>,
    /// A little of what comes before, with `…` if there is more.
    pub before: String,
    /// What matched, in its own case.
    pub text: String,
    /// A little of what comes after, with `…` if there is more.
    pub after: String,
}

pub struct Mentions {
    text: Regex,
    in_json: bytes::Regex,
}

impl Mentions {
    pub fn of(filter: &Filter) -> Result<Option<Self>> {
        filter.mentions.as_deref().filter(|text| !text.is_empty()).map(Self::new).transpose()
    }

    fn new(text: &str) -> Result<Self> {
        // JSON may escape these, and they frame the stand-in for an attachment. Any other character is in
        // the log as it is, or else as a `\u` escape.
        let is_unsure =
            |c: char| c.is_control() || r#""\/[]:"#.contains(c) || c == char::REPLACEMENT_CHARACTER;
        let sure = text.split(is_unsure).map(str::trim).max_by_key(|piece| piece.len()).unwrap_or_default();
        let invalid = |error| Fault::Invalid(format!("mentions: {error}"));
        Ok(Self {
            text: RegexBuilder::new(&regex::escape(text)).case_insensitive(true).build().map_err(invalid)?,
            in_json: bytes::Regex::new(&format!(r"(?i:{})|\\u", regex::escape(sure))).map_err(invalid)?,
        })
    }

    /// False only if no text that the event holds can match.
    pub fn may_be_in(&self, event: &[u8]) -> bool {
        self.in_json.is_match(event)
    }

    pub fn in_note(&self, note: &str) -> Option<Match> {
        self.find(MatchPlace::Note, note)
    }

    pub fn in_turn(&self, turn: &Turn) -> Option<Match> {
        let in_calls = || {
            turn.actions().find_map(|action| {
                let found =
                    action.call.values().find_map(|value| self.find(MatchPlace::Arguments, &value))?;
                Some(Match { tool: Some(action.call.name.clone()), ..found })
            })
        };
        (turn.requests().find_map(|request| self.find(MatchPlace::Request, &request.text())))
            .or_else(|| self.find(MatchPlace::Answer, &turn.last_step().message.text()))
            .or_else(in_calls)
    }

    fn find(&self, place: MatchPlace, text: &str) -> Option<Match> {
        let found = self.text.find(text)?;
        let before = &text[..found.start()];
        let before = match before.char_indices().nth_back(CHARS_BEFORE - 1) {
            Some((cut, _)) if cut > 0 => format!("…{}", &before[cut..]),
            _ => before.into(),
        };
        let after = Excerpt::of(text[found.end()..].into(), CHARS_AFTER).with_ellipsis();
        Some(Match { place, tool: None, before, text: found.as_str().into(), after })
    }
}
