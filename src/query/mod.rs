//! The one query layer, behind the command line, the JavaScript API and the Remote alike.
//! Reads block, on a connection of their own: they never hold up a put.

mod conversation;
mod filter;
mod stats;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;
use tokio::time::timeout;

pub use self::conversation::{Exchange, Unavailable, UnavailableReason};
pub use self::filter::{Filter, absolute_workspace};
pub use self::stats::{Group, Grouping, StatsRequest};
use crate::feedback::{Author, Millis, Outcome, Record, Refusal, WholeRating};
use crate::host::{Host, Notice};
use crate::journal::Folder;
use crate::queue::Queue;
use crate::store::page::{self, Place};
use crate::store::{Database, Store, queries, ratings};
use crate::text::{Id, Text};
use crate::{Fault, Result};

pub const MAX_PAGE: u32 = 1000;
pub const DEFAULT_PAGE: u32 = 50;
/// Beyond this many changes it is cheaper for a watcher to refresh everything.
const MAX_NAMED_CHANGES: i64 = 1000;

/// The host cuts a plugin's disposal off after five seconds.
const DRAIN_TIME: Duration = Duration::from_secs(3);
const WIND_DOWN_STEP: Duration = Duration::from_millis(500);

/// All the ratings in one database, and the logs that they refer to.
pub struct Library {
    pub(crate) store: Store,
    pub(crate) queue: Queue,
    pub(crate) logs: Option<Folder>,
    pub(crate) host: Option<Arc<Host>>,
    pub(crate) actor: Text,
    closed: OnceCell<()>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PageRequest {
    pub filter: Filter,
    pub limit: Option<u32>,
    pub cursor: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Page {
    pub ratings: Vec<Record>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub rating: WholeRating,
    pub exchange: Exchange,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ExchangesRequest {
    pub ids: Vec<i64>,
    pub max_chars: Option<NonZeroUsize>,
}

#[derive(Debug, Serialize)]
pub struct RatedExchange {
    pub id: i64,
    pub exchange: Exchange,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RemoveRequest {
    pub id: i64,
    pub if_version: Option<Text>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Changes {
    pub cursor: i64,
    /// `None` when they are too many to name.
    pub session_ids: Option<Vec<Id>>,
}

impl Library {
    /// Without a host: conversations come from the log files alone.
    pub fn new(database: Database, logs: Folder, actor: Text) -> Arc<Self> {
        Self::hosted(database, Some(logs), actor, None)
    }

    pub(crate) fn hosted(
        database: Database,
        logs: Option<Folder>,
        actor: Text,
        host: Option<Arc<Host>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            store: Store::new(database),
            queue: Queue::default(),
            logs,
            host,
            actor,
            closed: OnceCell::new(),
        })
    }

    /// Admits a read at once, and runs it on a thread that may block.
    pub fn run<T, F>(self: &Arc<Self>, read: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        F: FnOnce(&Self) -> Result<T> + Send + 'static,
        T: Send + 'static,
    {
        let (this, admitted) = (self.clone(), self.queue.admit());
        async move {
            let task = tokio::task::spawn_blocking(move || admitted.and_then(|_admitted| read(&this)));
            task.await.unwrap_or_else(|failed| Err(Fault::io("a query")(failed.into())))
        }
    }

    pub fn page(&self, request: &PageRequest) -> Result<Page> {
        let limit = request.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Fault::Invalid(format!("limit: {limit} is not between 1 and {MAX_PAGE}")));
        }
        let after = request.cursor.as_deref().map(parse_cursor).transpose()?;
        let selection = request.filter.selection()?;
        let mut ratings = self.store.read(|db| page::newest_first(db, &selection, after, limit + 1))?;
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
        let exchange = self.conversation(&rating.record)?.exchange(&rating.record, None);
        Ok(Ok(Detail { rating, exchange }))
    }

    pub fn exchanges(&self, request: &ExchangesRequest) -> Result<Vec<RatedExchange>> {
        if request.ids.len() > MAX_PAGE as usize {
            return Err(Fault::Invalid(format!("ids: more than {MAX_PAGE}")));
        }
        let by_id = |db: &Connection| {
            request.ids.iter().filter_map(|id| ratings::by_id(db, *id).transpose()).collect()
        };
        let mut exchanges = Vec::new();
        self.each_conversation(
            [self.store.read(by_id)],
            |_| true,
            |records, conversation| {
                let exchange = |record: &Record| conversation.exchange(record, request.max_chars);
                exchanges.extend(
                    records.iter().map(|record| RatedExchange { id: record.id, exchange: exchange(record) }),
                );
                Ok(())
            },
        )?;
        Ok(exchanges)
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

    /// Erases a rating by its id, whether or not its session exists.
    pub fn remove(
        self: &Arc<Self>,
        request: RemoveRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<()>>> + use<> {
        let (this, admitted) = (self.clone(), self.queue.admit());
        async move {
            let (_admitted, RemoveRequest { id, if_version }) = (admitted?, request);
            let erased = this.erase(move |db| ratings::by_id(db, id), if_version, now).await?;
            Ok(erased.and_then(|existed| existed.then_some(()).ok_or(Refusal::RatingNotFound { id })))
        }
    }

    /// Erases the rating that `find` gives, and says whether there was one.
    pub(crate) async fn erase(
        &self,
        find: impl FnOnce(&Connection) -> rusqlite::Result<Option<Record>> + Send + 'static,
        if_version: Option<Text>,
        now: Millis,
    ) -> Result<Outcome<bool>> {
        let author = self.author(now);
        let outcome = self.store.write(move |tx| match find(tx)? {
            Some(record) if if_version.is_some_and(|version| version != record.item.version) => {
                Ok(Err(Refusal::VersionConflict { current: Some(record.item.into()) }))
            }
            Some(record) => ratings::erase(tx, &record, &author).map(|()| Ok(Some(record))),
            None => Ok(Ok(None)),
        });
        let outcome = outcome.await?;
        if let Ok(Some(Record { session, item, .. })) = &outcome {
            self.tell(Notice::Delete { session_id: &session.id, message_id: &item.message_id }).await;
        }
        Ok(outcome.map(|erased| erased.is_some()))
    }

    pub(crate) fn author(&self, now: Millis) -> Author {
        Author { actor: self.actor.clone(), now }
    }

    pub(crate) async fn tell(&self, notice: Notice<'_>) {
        if let Some(host) = &self.host {
            host.tell(notice).await;
        }
    }

    /// Stops admission at once; the future drains what was admitted and closes the database.
    pub fn close(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let this = self.clone();
        self.queue.close();
        async move { this.close_after(async {}).await }
    }

    pub(crate) async fn close_after(&self, last_write: impl Future<Output = ()>) {
        let close = async || {
            let _ = timeout(DRAIN_TIME, self.queue.drained()).await;
            self.host.iter().for_each(|host| host.release());
            self.store.abandon();
            let _ = timeout(WIND_DOWN_STEP, self.queue.drained()).await;
            let _ = timeout(WIND_DOWN_STEP, last_write).await;
            let _ = timeout(WIND_DOWN_STEP, self.store.close()).await;
        };
        self.closed.get_or_init(close).await;
    }
}

fn parse_cursor(cursor: &str) -> Result<Place> {
    let place = || {
        let (created_at, id) = cursor.rsplit_once('-')?;
        Some(Place { created_at: created_at.parse().ok()?, id: id.parse().ok()? })
    };
    place().ok_or_else(|| Fault::Invalid(format!("cursor: {cursor:?} did not come from a page")))
}

/// Groups ratings by the log that they refer to, keeping their order.
pub(crate) fn by_lifecycle(records: Vec<Record>) -> impl Iterator<Item = Vec<Record>> {
    let mut groups = indexmap::IndexMap::<_, Vec<_>>::new();
    records.into_iter().for_each(|record| groups.entry(record.session.clone()).or_default().push(record));
    groups.into_values()
}
