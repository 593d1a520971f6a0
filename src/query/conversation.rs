//! Conversation text, read from the logs when asked for and never stored.

use std::num::NonZeroUsize;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::Library;
use crate::feedback::{Lifecycle, Record};
use crate::journal::{Entry, LogFile, Role, TRANSCRIPT_EVENTS, Transcript};
use crate::{Fault, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UnavailableReason {
    LogMissing,
    LogUnreadable,
    MessageMissing,
}

#[derive(Clone, Debug)]
pub struct Unavailable {
    pub reason: UnavailableReason,
    pub detail: String,
}

/// A rated answer and the question before it.
#[derive(Debug)]
pub enum Exchange {
    Available { question: String, answer: String, seq: Option<u64> },
    Unavailable(Unavailable),
}

impl Serialize for Exchange {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("available", &matches!(self, Self::Available { .. }))?;
        match self {
            Self::Available { question, answer, seq } => {
                map.serialize_entry("question", question)?;
                map.serialize_entry("answer", answer)?;
                seq.iter().try_for_each(|seq| map.serialize_entry("seq", seq))?;
            }
            Self::Unavailable(Unavailable { reason, detail }) => {
                map.serialize_entry("reason", reason)?;
                map.serialize_entry("detail", detail)?;
            }
        }
        map.end()
    }
}

/// One log, read as far as the rated answers that it was read for.
pub(crate) struct Conversation(Result<Transcript, Unavailable>);

impl Conversation {
    /// The conversation up to and including the rated answer.
    pub fn through(&self, record: &Record) -> Result<&[Entry], Unavailable> {
        let transcript = self.0.as_ref().map_err(Clone::clone)?;
        transcript.through(&record.item.message_id).ok_or_else(|| {
            if transcript.torn {
                return unreadable(&record.session, "it is cut off before this answer");
            }
            let detail =
                format!("the log of session {} has no answer {}", record.session.id, record.item.message_id);
            Unavailable { reason: UnavailableReason::MessageMissing, detail }
        })
    }

    pub(super) fn exchange(&self, record: &Record, max_chars: Option<NonZeroUsize>) -> Exchange {
        let text = |entry: Option<&Entry>| {
            let text = entry.map_or("", |entry| &entry.text);
            match max_chars.and_then(|max| text.char_indices().nth(max.get())) {
                Some((cut, _)) => format!("{}…", &text[..cut]),
                None => text.to_owned(),
            }
        };
        self.through(record).map_or_else(Exchange::Unavailable, |entries| {
            let users = || entries.iter().rev().filter(|entry| entry.role == Role::User);
            let question = text(users().find(|entry| entry.typed).or_else(|| users().next()));
            Exchange::Available {
                question,
                answer: text(entries.last()),
                seq: entries.last().and_then(|answer| answer.seq),
            }
        })
    }
}

fn missing(session: &Lifecycle) -> Unavailable {
    Unavailable {
        reason: UnavailableReason::LogMissing,
        detail: format!("session {} has no log", session.id),
    }
}

fn superseded(session: &Lifecycle) -> Unavailable {
    Unavailable {
        detail: format!("the id {} now belongs to another session", session.id),
        ..missing(session)
    }
}

fn unreadable(session: &Lifecycle, cause: impl ToString) -> Unavailable {
    let detail = format!("the log of session {} cannot be read: {}", session.id, cause.to_string());
    Unavailable { reason: UnavailableReason::LogUnreadable, detail }
}

impl Library {
    /// Decodes the log of `records`, which are all of one session and at least one.
    pub(crate) fn conversation(&self, records: &[&Record]) -> Result<Conversation> {
        let session = &records[0].session;
        let empty = || Transcript::until(records.iter().map(|record| record.item.message_id.clone()));

        let direct = self.logs.as_ref().map_or(Err(missing(session)), |folder| {
            let log = LogFile::open(folder, &session.id, Some(&session.workspace));
            match log.map_err(|cause| unreadable(session, cause))? {
                None => Err(missing(session)),
                Some(log) if log.lifecycle != *session => Err(superseded(session)),
                Some(log) => {
                    let mut transcript = empty();
                    transcript.read_log(&log).map(|()| transcript).map_err(|cause| unreadable(session, cause))
                }
            }
        });
        let (Err(_), Some(host)) = (&direct, &self.host) else { return Ok(Conversation(direct)) };

        let read =
            tokio::runtime::Handle::current().block_on(host.read(&session.id, &TRANSCRIPT_EVENTS, None));
        Ok(Conversation(match read {
            Err(Fault::Closed) => return Err(Fault::Closed),
            Err(fault) => Err(unreadable(session, fault)),
            Ok(None) => Err(missing(session)),
            Ok(Some(stored)) if stored.header != *session => Err(superseded(session)),
            Ok(Some(stored)) => stored.events().try_fold(empty(), |mut transcript, event| {
                let event = event.map_err(|fault| unreadable(session, fault))?;
                transcript.push(&event).map(|()| transcript).map_err(|cause| unreadable(session, cause))
            }),
        }))
    }
}
