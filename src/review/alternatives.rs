//! The other answers to the prompt that one answer had, to be shown beside it.

use std::cmp::Reverse;
use std::collections::HashSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Review;
use super::prompts::prompt_of;
use crate::host::SessionLog;
use crate::journal::{Body, Contexts, Prompt, Turn};
use crate::model::{Filter, Id, Millis, Record, Selection};
use crate::store::ratings;
use crate::{Fault, Result};

/// Of sessions asked about, and of answers given.
const MOST: usize = 20;

/// Asks for the other answers to the prompt of this one, which need not be rated.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AlternativesRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// Up to 20 sessions in which unrated answers count too, as they do in the session's parent.
    #[serde(default)]
    #[ts(as = "Option<_>", optional = nullable)]
    pub sessions: Vec<Id>,
}

/// An answer in a session.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Alternative {
    pub session_id: Id,
    pub message_id: Id,
}

/// One answer for each other turn that began from the same prompt.
#[derive(Debug, Default, Serialize, TS)]
pub struct Alternatives {
    /// Newest first, and at most 20. Of a fork's copies one is given, and a rated one if there is any.
    pub answers: Vec<Alternative>,
}

struct Candidate {
    /// The id of the turn's first step, which its copies share.
    attempt: Id,
    is_rated: bool,
    time: Option<Millis>,
    answer: Alternative,
}

impl Review<'_> {
    pub fn alternatives(&self, request: &AlternativesRequest) -> Result<Alternatives> {
        if request.sessions.len() > MOST {
            return Err(Fault::Invalid(format!("sessions: more than {MOST}")));
        }
        request.sessions.iter().chain([&request.session_id]).try_for_each(|id| self.logs.flush(id))?;
        let Some(log) = self.logs.read_by_id(&request.session_id)? else {
            return Ok(Alternatives::default());
        };
        let turn = log.place_of(&request.message_id).ok().and_then(|place| Turn::at(&log.entries, place));
        let prompt = turn.as_ref().and_then(|turn| prompt_of(turn, &log, &Contexts::of(&log.entries)));
        let Some((turn, prompt)) = turn.zip(prompt) else { return Ok(Alternatives::default()) };

        let rated = self.rated_answers(&prompt)?;
        let parent = self.logs.parent_of(&log.session.id, &log.session.workspace);
        let named: HashSet<_> = request.sessions.iter().chain(&parent).collect();
        let mut candidates = Vec::new();
        for session in rated.iter().map(|it| &it.session_id).chain(named.iter().copied()).sorted().dedup() {
            self.turns.check_cancelled()?;
            let Some(other) = self.logs.read_by_id(session)? else { continue };
            let rated = rated.iter().filter(|it| it.session_id == *session);
            let rated: Vec<_> = rated.filter_map(|it| other.place_of(&it.message_id).ok()).collect();
            let closing = named.contains(session).then(|| closing_answers(&other)).into_iter().flatten();
            let contexts = Contexts::of(&other.entries);
            candidates.extend(rated.iter().copied().chain(closing).filter_map(|place| {
                // The request is much cheaper to compare than the prompt.
                let opening = |turn: &Turn| turn.steps[0].requests.iter().map(|it| it.text()).collect_vec();
                let found =
                    Turn::at(&other.entries, place).filter(|found| opening(found) == opening(&turn))?;
                (prompt_of(&found, &other, &contexts)? == prompt).then(|| Candidate {
                    attempt: found.steps[0].message.id.clone(),
                    is_rated: rated.contains(&place),
                    time: found.answer.time,
                    answer: Alternative {
                        session_id: session.clone(),
                        message_id: found.last_step().message.id.clone(),
                    },
                })
            }));
        }

        candidates.retain(|candidate| candidate.attempt != turn.steps[0].message.id);
        candidates.sort_by_key(|candidate| Reverse((candidate.is_rated, candidate.time)));
        let distinct = candidates.into_iter().unique_by(|candidate| candidate.attempt.clone());
        let newest = distinct.sorted_by_key(|candidate| Reverse(candidate.time)).take(MOST);
        Ok(Alternatives { answers: newest.map(|candidate| candidate.answer).collect() })
    }

    /// The latest that were rated. Twice as many as are given, since some may be copies.
    fn rated_answers(&self, prompt: &Prompt) -> Result<Vec<Alternative>> {
        let filter = Filter { workspace: Some(prompt.workspace.clone()), ..Filter::default() };
        let prompts = self.prompts(&Selection { filter, ..Selection::default() }, |_| true)?;
        let ids = prompts.iter().filter(|(_, other)| *other == prompt).map(|(id, _)| *id).k_largest(2 * MOST);
        let answer = |it: Record| Alternative { session_id: it.session.id, message_id: it.item.message_id };
        Ok(self.store.read(|db| ratings::by_ids(db, ids))?.into_iter().map(answer).collect())
    }
}

/// The place of the last answer of each turn that has ended.
fn closing_answers(log: &SessionLog) -> impl Iterator<Item = usize> {
    let mut last = None;
    log.entries.iter().enumerate().filter_map(move |(place, entry)| {
        last = entry.answer_id().map(|_| place).or(last);
        last.take_if(|_| matches!(entry.body, Body::TurnStart | Body::TurnEnd(_)))
    })
}
