//! The turn that someone means who does not give both of its ids.

use std::cmp::Reverse;
use std::env;

use serde::Deserialize;
use ts_rs::TS;

use super::Review;
use super::history::{LogTurns, LoggedTurn};
use super::rated::Rated;
use crate::journal::{RawTurn, Turn};
use crate::model::{Id, Millis, Outcome, Refusal};
use crate::{Fault, Result};

/// Asks for the answer `messageId`, or else the last finished turn of `sessionId`, or else the turn that
/// finished last in a session of `workspace` which no agent started.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct FindTurnRequest {
    pub session_id: Option<Id>,
    pub message_id: Option<Id>,
    /// By default the process's working directory.
    pub workspace: Option<Id>,
    /// Of the copies in forks, one that this rater has rated is chosen, and else the oldest session's.
    pub rater: Option<Id>,
}

impl Review<'_> {
    pub fn find_turn(&self, request: &FindTurnRequest) -> Result<Outcome<LoggedTurn>> {
        let FindTurnRequest { session_id, message_id, .. } = request;
        let workspace = match &request.workspace {
            _ if session_id.is_some() || message_id.is_some() => None,
            Some(workspace) => Some(workspace.clone()),
            None => Some((&*env::current_dir().map_err(Fault::io("this folder"))?.to_string_lossy()).into()),
        };
        let (mut found, mut latest) = (Vec::new(), Millis::MIN);
        for log in self.recent_logs(workspace.as_ref(), session_id.as_ref())? {
            if log.written_by < latest {
                break;
            }
            let wanted = |turn: &RawTurn| match message_id {
                Some(id) => turn.may_hold(id),
                None => turn.finished_at().is_some_and(|at| at >= latest),
            };
            let log = match self.turns_in(log, &wanted)? {
                Ok(log) => log,
                // An id cannot be mistaken, but a later turn could hide in that log.
                Err(_) if message_id.is_some() && session_id.is_none() => continue,
                Err(why) => return Err(Fault::Unsafe(format!("cannot tell which turn is meant: {why}"))),
            };
            if workspace.as_ref().is_none_or(|workspace| *workspace == log.session.workspace && !log.subagent)
            {
                found.extend(
                    last_in(&log, message_id.as_ref())?.inspect(|turn| latest = latest.max(turn.finished_at)),
                );
            }
        }
        found.retain(|turn| turn.finished_at == latest || message_id.is_some());
        found.sort_by_key(|turn| Reverse(turn.session.created_at));
        if found.len() > 1 {
            let rated = Rated::by(self, request.rater.clone().unwrap_or_default())?;
            for (place, turn) in found.iter().enumerate() {
                if rated
                    .ratings_of(&turn.message_id)?
                    .iter()
                    .any(|rating| rating.session.may_be(&turn.session))
                {
                    return Ok(Ok(found.swap_remove(place)));
                }
            }
        }
        Ok(found.pop().ok_or(Refusal::TurnNotFound))
    }
}

/// The last of its turns that has an answer, or that has this one.
fn last_in(log: &LogTurns, answer: Option<&Id>) -> Result<Option<LoggedTurn>> {
    for raw in log.turns.iter().rev() {
        let malformed =
            |cause| Fault::Unsafe(format!("a turn of session {} cannot be read: {cause}", log.session.id));
        let entries = raw.entries().map_err(malformed)?;
        let turn = match answer {
            Some(_) => entries
                .iter()
                .position(|entry| entry.answer_id() == answer)
                .and_then(|at| Turn::at(&entries, at)),
            None => Turn::last(&entries),
        };
        if let Some(turn) = turn {
            return Ok(Some(log.describe(raw, &turn, true)));
        }
    }
    Ok(None)
}
