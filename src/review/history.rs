//! The turns in the logs, rated or not, a log at a time and the latest written first.

use std::num::NonZeroUsize;

use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::turns::wait;
use super::{Exchange, Match, Review, TurnText};
use crate::journal::{ENTRY_EVENTS, RawTurn, RecentLog, Splitter, Turn};
use crate::model::{Id, Millis, Origin, Session};
use crate::{Fault, Result};

const SHORT_TEXT: Option<NonZeroUsize> = NonZeroUsize::new(200);

/// A turn as its log has it, and the answer under which it can be rated.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct LoggedTurn {
    #[serde(flatten)]
    pub session: Session,
    pub message_id: Id,
    #[serde(flatten)]
    pub origin: Origin,
    /// When the turn ended, or else when the answer was given.
    pub finished_at: Millis,
    /// Whether another agent started its session.
    pub subagent: bool,
    pub exchange: Exchange,
    /// Where it has the text that `mentions` asked for.
    #[serde(rename = "match")]
    pub found: Option<Match>,
}

/// Some turns of one log, in its order.
pub(super) struct LogTurns {
    pub session: Session,
    pub subagent: bool,
    pub turns: Vec<RawTurn>,
}

impl LogTurns {
    /// Unless it is to be `whole`, it has only short texts and a summary.
    pub fn describe(&self, raw: &RawTurn, turn: &Turn, whole: bool) -> LoggedTurn {
        let (session, answer) = (self.session.clone(), turn.last_step());
        let text = if whole {
            TurnText::with_story(&session, turn, false)
        } else {
            TurnText::of(&session, turn, SHORT_TEXT)
        };
        LoggedTurn {
            session,
            message_id: answer.message.id.clone(),
            origin: raw.origin(answer.place),
            finished_at: raw.finished_at().or(turn.answer.time).unwrap_or_default(),
            subagent: self.subagent,
            exchange: Ok(text).into(),
            found: None,
        }
    }
}

impl Review<'_> {
    /// The logs that may be of this workspace and this session.
    pub(super) fn recent_logs(&self, workspace: Option<&Id>, session: Option<&Id>) -> Result<Vec<RecentLog>> {
        let ids = match (&self.logs.folder, &self.logs.host, session) {
            (Some(folder), ..) => {
                return folder.recent_logs(workspace, session).map_err(Fault::file(folder.root()));
            }
            (None, Some(host), None) => wait(host.session_ids())?,
            (None, _, session) => session.into_iter().cloned().collect(),
        };
        Ok(ids.into_iter().map(RecentLog::without_file).collect())
    }

    /// The turns that `keep` wants, or why the log cannot be read. The host reads one that we cannot.
    pub(super) fn turns_in(
        &self,
        log: RecentLog,
        keep: &dyn Fn(&RawTurn) -> bool,
    ) -> Result<Result<LogTurns, String>> {
        self.turns.check_cancelled()?;
        let id = log.session_id.clone();
        let unreadable =
            |cause: &dyn ToString| format!("the log of session {id} cannot be read: {}", cause.to_string());
        let direct = self.logs.folder.as_ref().map(|folder| {
            let log = log.open(folder)?;
            let turns = Splitter::new(keep).file(&log);
            turns.map(|turns| LogTurns { subagent: log.is_subagent, session: log.session, turns })
        });
        let host = match (direct, &self.logs.host) {
            (Some(Ok(turns)), _) => return Ok(Ok(turns)),
            (Some(Err(cause)), None) => return Ok(Err(unreadable(&cause))),
            (_, host) => host.as_ref().ok_or(Fault::Closed)?,
        };
        Ok(match wait(host.read(&id, &ENTRY_EVENTS, None)) {
            Err(Fault::Closed) => return Err(Fault::Closed),
            Err(fault) => Err(unreadable(&fault)),
            Ok(None) => Ok(LogTurns { session: Session::default(), subagent: false, turns: Vec::new() }),
            Ok(Some(stored)) => match Splitter::new(keep).events(stored.lines()) {
                Ok(turns) => Ok(LogTurns { subagent: stored.subagent, session: stored.header, turns }),
                Err(cause) => Err(unreadable(&cause)),
            },
        })
    }
}
