//! A rated answer and the question before it.

use std::num::NonZeroUsize;

use serde::Serialize;
use ts_rs::TS;

use crate::host::{Conversation, Unavailable};
use crate::journal::{Entry, Role};
use crate::model::Record;

/// The rated answer and the question before it, read from the session's log.
#[derive(Debug, Serialize, TS)]
#[serde(untagged)]
pub enum Exchange {
    Available {
        #[ts(type = "true")]
        available: bool,
        question: String,
        answer: String,
        /// The answer's place in the log as it is stored now.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        seq: Option<u64>,
    },
    Unavailable {
        #[ts(type = "false")]
        available: bool,
        #[serde(flatten)]
        why: Unavailable,
    },
}

impl Exchange {
    pub(super) fn of(conversation: &Conversation, record: &Record, max_chars: Option<NonZeroUsize>) -> Self {
        let text = |entry: Option<&Entry>| {
            let text = entry.map_or("", |entry| &entry.text);
            match max_chars.and_then(|max| text.char_indices().nth(max.get())) {
                Some((cut, _)) => format!("{}…", &text[..cut]),
                None => text.to_owned(),
            }
        };
        let entries = match conversation.through(record) {
            Ok(entries) => entries,
            Err(why) => return Self::Unavailable { available: false, why },
        };
        let users = || entries.iter().rev().filter(|entry| entry.role == Role::User);
        let (question, answer) =
            (users().find(|entry| entry.typed).or_else(|| users().next()), entries.last());
        Self::Available {
            available: true,
            question: text(question),
            answer: text(answer),
            seq: answer.and_then(|answer| answer.seq),
        }
    }
}
