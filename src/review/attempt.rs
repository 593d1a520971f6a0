//! An answer's turn whether or not it is rated, with what it takes to try that turn again.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use tokio::runtime::Handle;
use ts_rs::TS;

use super::exchange::TurnText;
use super::summary::within;
use crate::host::{Logs, Stored};
use crate::journal::{ActionKind, Block, Body, ENTRY_EVENTS, Entry, Requester, Turn};
use crate::model::{Id, Millis, Origin, Outcome, Refusal, Session};
use crate::{Fault, Result};

/// Asks for an answer's turn.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AttemptRequest {
    pub session_id: Id,
    pub message_id: Id,
}

/// One model's attempt at a request.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Attempt {
    #[serde(flatten)]
    pub origin: Origin,
    pub answered_at: Option<Millis>,
    pub exchange: TurnText,
    /// By the whole turn, also after this answer. What a command changed is not in the log.
    pub changed_files: Vec<String>,
    pub ran_commands: bool,
    pub replay: Replay,
}

/// How to send a turn's request again, or why that cannot be done.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Replay {
    Possible {
        /// What began the turn, as it was sent.
        request: Vec<RequestPart>,
        /// The turn's first event.
        start_seq: u64,
        /// The end of the turn before, if there is one.
        #[ts(optional)]
        previous_end_seq: Option<u64>,
        /// How many requests came while the agent was at work. They are not sent again.
        steers: usize,
    },
    /// Something other than the user's message began the turn, such as a goal or a schedule.
    NotAsked,
    /// The request has an attachment that the host does not give back.
    Attachment,
    /// The host gives the turn's start no `seq` to fork at.
    Unnumbered,
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum RequestPart {
    Text { text: String },
    Image { attachment_id: String },
}

impl Attempt {
    /// The host reads the log: a fork is asked for by the host's numbering, and an older file has another.
    pub fn read(logs: &Logs, request: &AttemptRequest) -> Result<Outcome<Self>> {
        let AttemptRequest { session_id, message_id } = request;
        let host = logs.host.as_ref().ok_or(Fault::Closed)?;
        logs.flush(session_id)?;
        let stored = Handle::current().block_on(host.read(session_id, &ENTRY_EVENTS, None));
        let Some(stored) = stored? else {
            return Ok(Err(Refusal::SessionNotFound { session_id: session_id.clone() }));
        };
        let absent =
            Refusal::TargetNotFound { session_id: session_id.clone(), message_id: message_id.clone() };
        Ok(Self::find(&stored, message_id)?.ok_or(absent))
    }

    fn find(stored: &Stored, answer: &Id) -> Result<Option<Self>> {
        let entries: Vec<_> =
            (stored.lines().filter_map(|line| Entry::parse(line).transpose()).try_collect()).map_err(
                |error| Fault::HostAnswer { callback: "read", problem: format!("events: {error}") },
            )?;
        let origin = stored.answers()?.remove(answer).unwrap_or_default();
        let place = entries.iter().position(|entry| entry.answer_id() == Some(answer));
        Ok(place.and_then(|place| Self::at(&entries, place, origin, &stored.header)))
    }

    fn at(entries: &[Entry], place: usize, origin: Origin, session: &Session) -> Option<Self> {
        let workspace = session.workspace.to_string();
        let turn = Turn::at(entries, place)?;
        let rest = (place..entries.len()).take_while(|&at| !entries[at].is_boundary());
        let whole = Turn::at(entries, rest.filter(|&at| entries[at].answer_id().is_some()).last()?)?;
        let paths = whole.actions().flat_map(|action| action.hunks().into_owned()).map(|hunk| hunk.path);
        Some(Self {
            origin,
            answered_at: turn.answer.time,
            exchange: TurnText::with_story(session, &turn, false),
            changed_files: paths.map(|path| within(&workspace, &path).to_owned()).unique().collect(),
            ran_commands: whole.actions().any(|action| action.call.kind() == ActionKind::Run),
            replay: Replay::of(&whole, &entries[..place]),
        })
    }
}

impl Replay {
    fn of(turn: &Turn, before: &[Entry]) -> Self {
        let opening = &turn.steps[0].requests;
        let is_typed = !opening.is_empty() && opening.iter().all(|request| request.from == Requester::User);
        let last = |wanted: fn(&Body) -> bool| before.iter().rfind(|entry| wanted(&entry.body))?.seq;
        if !is_typed {
            return Self::NotAsked;
        }
        let Some(start_seq) = last(|body| matches!(body, Body::TurnStart)) else { return Self::Unnumbered };
        let blocks = opening.iter().flat_map(|request| &request.message.blocks);
        blocks.map(RequestPart::of).collect::<Option<_>>().map_or(Self::Attachment, |request| {
            Self::Possible {
                request,
                start_seq,
                previous_end_seq: last(|body| matches!(body, Body::TurnEnd(_))),
                steers: turn.requests().count() - opening.len(),
            }
        })
    }
}

impl RequestPart {
    fn of(block: &Block) -> Option<Self> {
        match block {
            Block::Text(text) => Some(Self::Text { text: text.clone() }),
            Block::Image { id, .. } => Some(Self::Image { attachment_id: id.clone()? }),
            _ => None,
        }
    }
}
