//! Erasing a rating and taking that back, and closing once all admitted calls are done.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::OnceCell;
use tokio::time::timeout;
use ts_rs::TS;

use super::queue::Queue;
use crate::host::{Change, Host};
use crate::model::{Author, Millis, Outcome, Record, Refusal, Text, WholeRating};
use crate::store::{Database, Store, Tx, merge, ratings};
use crate::transfer::import::row;
use crate::{Fault, Result};

/// The host cuts a plugin's disposal off after five seconds.
const DRAIN_TIME: Duration = Duration::from_secs(3);
const WIND_DOWN_STEP: Duration = Duration::from_millis(500);

pub struct Editor {
    store: Store,
    queue: Queue,
    /// Hears of each change.
    host: Option<Arc<Host>>,
    actor: Text,
    closed: OnceCell<()>,
}

/// Erases a rating by its id, whether or not its session still exists.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RemoveRequest {
    pub id: i64,
    /// When given, the rating must still have this version.
    pub if_version: Option<Text>,
}

/// Takes a delete back. The database keeps no word of an erased rating, so the caller holds it meanwhile.
#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct UndeleteRequest {
    /// What `record` gave before the delete.
    #[ts(as = "WholeRating")]
    pub rating: Box<RawValue>,
}

impl Editor {
    pub fn new(database: Database, host: Option<Arc<Host>>, actor: Text) -> Arc<Self> {
        Arc::new(Self {
            store: Store::new(database),
            queue: Queue::default(),
            host,
            actor,
            closed: OnceCell::new(),
        })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn queue(&self) -> &Queue {
        &self.queue
    }

    pub fn actor(&self) -> &str {
        &self.actor
    }

    /// Listeners of the stock kinds of change hear of the owner's ratings alone.
    async fn announce(&self, Record { session, rater, item, .. }: &Record, is_erased: bool) {
        let (session_id, message_id) = (&session.id, &item.message_id);
        let Some(host) = &self.host else { return };
        host.tell(match (rater.is_empty(), is_erased) {
            (true, false) => Change::Put { session_id, item },
            (true, true) => Change::Delete { session_id, message_id },
            (false, _) => Change::Rater { session_id, message_id, rater },
        })
        .await;
    }

    /// Makes a write that gives a rating, and whether it changed that.
    pub(super) async fn save(
        &self,
        write: impl FnOnce(&Tx) -> rusqlite::Result<Outcome<(Record, bool)>> + Send + 'static,
    ) -> Result<Outcome<Record>> {
        let outcome = self.store.write(write).await?;
        if let Ok((record, true)) = &outcome {
            self.announce(record, false).await;
        }
        Ok(outcome.map(|(record, _)| record))
    }

    pub fn author(&self, now: Millis) -> Author {
        Author { actor: self.actor.clone(), now }
    }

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
    pub(super) async fn erase(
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
        if let Ok(Some(erased)) = &outcome {
            self.announce(erased, true).await;
        }
        Ok(outcome.map(|erased| erased.is_some()))
    }

    pub fn undelete(
        self: &Arc<Self>,
        request: UndeleteRequest,
    ) -> impl Future<Output = Result<Outcome<Record>>> + use<> {
        let (this, admitted) = (self.clone(), self.queue.admit());
        async move {
            let (_admitted, rating) = (admitted?, row::exported(request.rating.get(), &this.actor));
            let rating = rating.map_err(|problem| Fault::Invalid(format!("rating: {problem}")))?;
            this.save(move |tx| merge::undelete(tx, rating.rating)).await
        }
    }

    /// Stops admission at once. The future drains what was admitted, makes the `last_write` and closes the database.
    pub fn close<W: Future<Output = ()>>(
        self: &Arc<Self>,
        last_write: W,
    ) -> impl Future<Output = ()> + use<W> {
        let this = self.clone();
        self.queue.close();
        async move {
            let close = async || {
                let _ = timeout(DRAIN_TIME, this.queue.drained()).await;
                this.host.iter().for_each(|host| host.release());
                this.store.abandon();
                let _ = timeout(WIND_DOWN_STEP, this.queue.drained()).await;
                let _ = timeout(WIND_DOWN_STEP, last_write).await;
                let _ = timeout(WIND_DOWN_STEP, this.store.close()).await;
            };
            this.closed.get_or_init(close).await;
        }
    }
}
