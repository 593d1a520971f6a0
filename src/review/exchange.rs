//! A rated turn, as a row or a detail shows it.

use std::num::NonZeroUsize;

use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::story::{Excerpt, Story};
use super::summary::{Figures, Summary};
use crate::host::Unavailable;
use crate::journal::Turn;
use crate::model::Session;

/// The rated turn, read from the session's log.
#[derive(Debug, Serialize, TS)]
#[serde(untagged)]
pub enum Exchange {
    Available {
        #[ts(type = "true")]
        available: bool,
        #[serde(flatten)]
        text: Box<TurnText>,
    },
    Unavailable {
        #[ts(type = "false")]
        available: bool,
        #[serde(flatten)]
        why: Unavailable,
    },
}

impl From<Result<TurnText, Unavailable>> for Exchange {
    fn from(read: Result<TurnText, Unavailable>) -> Self {
        match read {
            Ok(text) => Self::Available { available: true, text: text.into() },
            Err(why) => Self::Unavailable { available: false, why },
        }
    }
}

/// A rated answer, what was asked, and what was done in between.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct TurnText {
    /// What began the turn and then its steers, with an empty line between two.
    pub question: String,
    pub answer: String,
    /// The answer's place in the log as it is stored now.
    pub seq: Option<u64>,
    pub summary: Summary,
    pub figures: Figures,
    /// Only `show` gives it.
    pub turn: Option<Story>,
}

impl TurnText {
    pub fn of(session: &Session, turn: &Turn, max_chars: Option<NonZeroUsize>) -> Self {
        let cut = |text| Excerpt::of(text, max_chars.map_or(usize::MAX, NonZeroUsize::get)).with_ellipsis();
        Self {
            question: cut(turn.question()),
            answer: cut(turn.last_step().message.text()),
            seq: turn.answer.seq,
            summary: Summary::of(turn, &session.workspace.to_string()),
            figures: Figures::of(turn),
            turn: None,
        }
    }

    pub fn with_story(session: &Session, turn: &Turn, full: bool) -> Self {
        let story = Story::of(turn, &session.workspace.to_string(), full);
        Self { turn: Some(story), ..Self::of(session, turn, None) }
    }
}
