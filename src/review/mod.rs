//! Reading across sessions, for the command line, the JavaScript API and the Remote alike.
//! Reads block, on a connection of their own: they never hold up a put.

mod alternatives;
mod attempt;
mod compare;
mod correction;
mod exchange;
mod find;
mod history;
mod mentions;
mod page;
mod prompts;
mod rated;
pub mod rules;
mod sieve;
mod stats;
mod story;
mod summary;
mod turns;
mod unrated;
mod votes;

use std::num::NonZeroUsize;
use std::slice;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

pub use self::attempt::{Attempt, AttemptRequest};
pub use self::correction::{ChangedWords, WordChange};
pub use self::mentions::{Match, MatchPlace};
use self::turns::Turns;
pub use self::{alternatives::*, compare::*, exchange::*, page::*, stats::*, story::*, summary::*};
pub use self::{find::FindTurnRequest, history::LoggedTurn, unrated::*};
use crate::host::{Logs, Unavailable};
use crate::journal::Turn;
use crate::model::{Field, Id, Outcome, Record, Refusal, Text, WholeRating};
use crate::store::{Store, queries, ratings};
use crate::{Fault, Result};

/// Beyond this many changes it is cheaper for a watcher to refresh everything.
const MAX_NAMED_CHANGES: i64 = 1000;

/// Lasts for one query.
pub struct Review<'a> {
    store: &'a Store,
    logs: &'a Logs,
    turns: Turns<'a>,
}

/// Asks for one rating in full.
#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ShowRequest {
    pub id: i64,
    /// Cuts no argument, result or diff.
    #[serde(default)]
    #[ts(as = "Option<_>", optional = nullable)]
    pub full: bool,
    /// Also says what each revision `changed`.
    #[serde(default)]
    #[ts(as = "Option<_>", optional = nullable)]
    pub changed: bool,
}

/// One rating in full.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "RatingDetail")]
pub struct Detail {
    #[serde(flatten)]
    pub rating: WholeRating,
    /// For each revision, what it changed, if that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub changed: Option<Vec<Vec<Field>>>,
    pub exchange: Exchange,
    /// From the answer to its correction, if there are both.
    #[serde(rename = "correctionDiff", skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub correction_diff: Option<Vec<ChangedWords>>,
}

/// Asks for all that is stored of an answer's rating.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RecordRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// By default the owner of the database.
    pub rater: Option<Id>,
    /// Chooses among sessions that have had the same id. By default the latest counts.
    pub version: Option<Text>,
}

/// Asks for the turns of several ratings, in short.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ExchangesRequest {
    /// At most 1,000.
    pub ids: Vec<i64>,
    /// Cuts longer texts, and ends them with `…`.
    pub max_chars: Option<NonZeroUsize>,
}

/// One entry for each id that names a rating.
#[derive(Debug, Serialize, TS)]
pub struct Exchanges {
    pub exchanges: Vec<RatedExchange>,
}

#[derive(Debug, Serialize, TS)]
pub struct RatedExchange {
    pub id: i64,
    pub exchange: Exchange,
}

/// Ratings changed, in this process or another.
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    #[ts(skip)]
    pub cursor: i64,
    /// The sessions concerned, or `null` when they are too many to name.
    pub session_ids: Option<Vec<Id>>,
}

impl<'a> Review<'a> {
    /// Once `cancel` fires, whatever reads logs fails as soon as it can.
    pub fn new(store: &'a Store, logs: &'a Logs, cancel: &'a CancellationToken) -> Self {
        Self { store, logs, turns: Turns::new(store, logs, cancel) }
    }

    pub fn show(&self, &ShowRequest { id, full, changed }: &ShowRequest) -> Result<Outcome<Detail>> {
        let found = self
            .store
            .read(|db| ratings::by_id(db, id)?.map(|record| ratings::whole(db, record)).transpose())?;
        let Some(rating) = found else { return Ok(Err(Refusal::RatingNotFound { id })) };
        let tell = |record: &Record, turn: &Turn| TurnText::with_story(&record.session, turn, full);
        let text = self.turns.read(slice::from_ref(&rating.record), tell)?.remove(0);
        let corrected = text.as_ref().ok().zip(rating.record.correction.as_ref());
        let correction_diff =
            corrected.map(|(text, correction)| correction::difference(&text.answer, correction));
        let changed = changed.then(|| rating.changed());
        Ok(Ok(Detail { changed, rating, exchange: text.into(), correction_diff }))
    }

    pub fn record(&self, request: &RecordRequest) -> Result<Outcome<WholeRating>> {
        self.store.read(|db| {
            let found = ratings::of_answer(db, &request.session_id, &request.message_id)?.into_iter();
            let found = found.filter(|record| record.rater == request.rater.clone().unwrap_or_default());
            let chosen = found.max_by_key(|record| Some(&record.item.version) == request.version.as_ref());
            Ok(chosen.map(|record| ratings::whole(db, record)).transpose()?.ok_or(Refusal::NotRated))
        })
    }

    pub fn exchanges(&self, ExchangesRequest { ids, max_chars }: &ExchangesRequest) -> Result<Exchanges> {
        if ids.len() > MAX_PAGE as usize {
            return Err(Fault::Invalid(format!("ids: more than {MAX_PAGE}")));
        }
        let records = self.store.read(|db| ratings::by_ids(db, ids.iter().copied().unique()))?;
        let texts = records.iter().zip(self.texts(&records, *max_chars)?);
        Ok(Exchanges {
            exchanges: texts
                .map(|(record, text)| RatedExchange { id: record.id, exchange: text.into() })
                .collect(),
        })
    }

    /// The text of each rating's turn, in the order given.
    pub fn texts(
        &self,
        records: &[Record],
        max_chars: Option<NonZeroUsize>,
    ) -> Result<Vec<Result<TurnText, Unavailable>>> {
        self.turns.read(records, |record, turn| TurnText::of(&record.session, turn, max_chars))
    }

    /// The sessions whose ratings any process has changed since `after`, a cursor given earlier.
    pub fn changes(&self, after: Option<i64>) -> Result<Changes> {
        self.store.read(|db| {
            let cursor = queries::head(db)?;
            let session_ids = match after.map(|after| (after, cursor.saturating_sub(after))) {
                None | Some((_, 0)) => Some(Vec::new()),
                Some((after, 1..=MAX_NAMED_CHANGES)) => Some(queries::sessions_changed(db, after, cursor)?),
                // A cursor from the future is one into a database that has been replaced.
                Some(_) => None,
            };
            Ok(Changes { cursor, session_ids })
        })
    }
}
