//! Reading across sessions, for the command line, the JavaScript API and the Remote alike.
//! Reads block, on a connection of their own: they never hold up a put.

mod exchange;
mod stats;

use std::num::NonZeroUsize;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::{exchange::*, stats::*};
use crate::host::Logs;
use crate::model::{Field, Filter, Id, Outcome, Record, Refusal, Text, WholeRating};
use crate::store::queries::{self, Cursor};
use crate::store::{Store, ratings};
use crate::{Fault, Result};

pub const MAX_PAGE: u32 = 1000;
pub const DEFAULT_PAGE: u32 = 50;
/// Beyond this many changes it is cheaper for a watcher to refresh everything.
const MAX_NAMED_CHANGES: i64 = 1000;

#[derive(Clone, Copy)]
pub struct Review<'a> {
    store: &'a Store,
    logs: &'a Logs,
}

/// Asks for a page of ratings, newest first by `createdAt`.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PageRequest {
    #[ts(as = "Option<_>")]
    pub filter: Filter,
    /// 1 to 1,000; 50 by default.
    pub limit: Option<u32>,
    /// `next` of the page before.
    pub cursor: Option<String>,
}

/// A page of ratings. Changes made between pages neither repeat nor skip a rating.
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct Page {
    pub ratings: Vec<Record>,
    /// Absent on the last page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

/// One rating in full.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "RatingDetail")]
pub struct Detail {
    #[serde(flatten)]
    pub rating: WholeRating,
    /// For each revision, what it changed.
    pub changed: Vec<Vec<Field>>,
    pub exchange: Exchange,
}

/// Asks for all that is stored of an answer's rating.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RecordRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// Chooses among sessions that have had the same id. By default the latest counts.
    pub version: Option<Text>,
}

/// Asks for the conversation text of several ratings. Each log is decoded once.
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
    pub fn new(store: &'a Store, logs: &'a Logs) -> Self {
        Self { store, logs }
    }

    pub fn page(&self, request: &PageRequest) -> Result<Page> {
        let limit = request.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Fault::Invalid(format!("limit: {limit} is not between 1 and {MAX_PAGE}")));
        }
        let after = request.cursor.as_deref().map(parse_cursor).transpose()?;
        let selection = request.filter.selection()?;
        let mut ratings = self.store.read(|db| queries::newest_first(db, &selection, after, limit + 1))?;
        let more = ratings.len() > limit as usize;
        ratings.truncate(limit as usize);
        let next =
            ratings.last().filter(|_| more).map(|last| format!("{}-{}", last.item.created_at, last.id));
        Ok(Page { ratings, next })
    }

    pub fn show(&self, id: i64) -> Result<Outcome<Detail>> {
        let found = self
            .store
            .read(|db| ratings::by_id(db, id)?.map(|record| ratings::whole(db, record)).transpose())?;
        let Some(rating) = found else { return Ok(Err(Refusal::RatingNotFound { id })) };
        let exchange = Exchange::of(&self.logs.conversation(&rating.record)?, &rating.record, None);
        Ok(Ok(Detail { changed: rating.changed(), rating, exchange }))
    }

    pub fn record(&self, request: &RecordRequest) -> Result<Outcome<WholeRating>> {
        self.store.read(|db| {
            let found = ratings::of_answer(db, &request.session_id, &request.message_id)?.into_iter();
            let chosen = found.max_by_key(|record| Some(&record.item.version) == request.version.as_ref());
            Ok(chosen.map(|record| ratings::whole(db, record)).transpose()?.ok_or(Refusal::NotRated))
        })
    }

    pub fn exchanges(&self, ExchangesRequest { ids, max_chars }: &ExchangesRequest) -> Result<Exchanges> {
        if ids.len() > MAX_PAGE as usize {
            return Err(Fault::Invalid(format!("ids: more than {MAX_PAGE}")));
        }
        let by_id =
            |db: &Connection| ids.iter().filter_map(|id| ratings::by_id(db, *id).transpose()).collect();
        let mut exchanges = Vec::new();
        let visit = |records: &[Record], conversation| {
            let exchange = |record| Exchange::of(&conversation, record, *max_chars);
            exchanges.extend(
                records.iter().map(|record| RatedExchange { id: record.id, exchange: exchange(record) }),
            );
            Ok(())
        };
        self.logs.each_conversation([self.store.read(by_id)], |_| true, visit)?;
        Ok(Exchanges { exchanges })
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

fn parse_cursor(text: &str) -> Result<Cursor> {
    let parse = |(created_at, id): (&str, &str)| Some((created_at.parse().ok()?, id.parse().ok()?));
    let cursor = text.rsplit_once('-').and_then(parse);
    cursor.ok_or_else(|| Fault::Invalid(format!("cursor: {text:?} did not come from a page")))
}
