//! The stock plugin's contract: `list`, `put`, `delete` and `close`.
//!
//! Each method admits its call before it returns, and the future does the rest. An `async fn` would
//! admit at its first poll, which may reorder two puts, or a put and a close.
//!
//! The futures need a multi-threaded tokio runtime. A brief read, such as of a header or an index,
//! runs on its worker, since a hand-off would cost more. Whatever can take long steps aside first.

use std::sync::Arc;
use std::time::Duration;

use async_task::Task;
use tokio::runtime::Handle;

use crate::barrier::{Barrier, Need, Session, Sighting};
use crate::feedback::{
    DeleteRequest, Item, ListRequest, Millis, Opinion, Outcome, PutRequest, Refusal, check_note,
};
use crate::host::{Callbacks, Host, Notice};
use crate::import::Importer;
use crate::journal::{Folder, Reader};
use crate::query::Library;
use crate::queue::Turn;
use crate::store::{Database, ratings};
use crate::text::{Id, Text};
use crate::{Result, eager};

/// The host's own start-up gets this long to itself before the background import begins.
const BACKGROUND_DELAY: Duration = Duration::from_secs(2);

pub struct Options {
    pub database: Database,
    pub max_note_bytes: u64,
    pub actor: Text,
    /// Turns the direct reader on.
    pub logs: Option<Folder>,
    /// Whether the stock plugin may have written ratings into this host's logs.
    pub ratings_in_logs: bool,
    pub host_deadline: Duration,
}

pub struct Service {
    library: Arc<Library>,
    barrier: Barrier,
    importer: Importer,
    max_note_bytes: u64,
    runtime: Handle,
}

impl Service {
    /// Must be called within a tokio runtime. Does no I/O: the database opens on first use, and again after any fault.
    pub fn new(options: Options, callbacks: Arc<dyn Callbacks>) -> Arc<Self> {
        let host = Arc::new(Host::new(callbacks, options.host_deadline));
        let reader = options.logs.clone().map(|folder| Arc::new(Reader::new(folder)));
        let library = Library::hosted(options.database, options.logs, options.actor, Some(host.clone()));
        Arc::new(Self {
            importer: Importer::hosted(library.clone(), reader.clone(), options.ratings_in_logs),
            barrier: Barrier { host, reader },
            max_note_bytes: options.max_note_bytes,
            library,
            runtime: Handle::current(),
        })
    }

    /// Queries and exports over the same database.
    pub fn library(&self) -> &Arc<Library> {
        &self.library
    }

    pub fn list(
        self: &Arc<Self>,
        request: ListRequest,
    ) -> impl Future<Output = Result<Outcome<Vec<Item>>>> + use<> {
        let (this, begun) = (self.clone(), self.begin(&request.session_id, Need::Identity));
        async move {
            let (_turn, sighting) = begun?.await;
            let Some(session) = this.current(&request.session_id, sighting?).await? else {
                return Ok(Err(Refusal::SessionNotFound { session_id: request.session_id }));
            };
            this.library.store.read(|db| ratings::items(db, &session.lifecycle)).map(Ok)
        }
    }

    /// `now` is the caller's clock, so that JavaScript's fake timers work.
    pub fn put(
        self: &Arc<Self>,
        request: PutRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<Item>>> + use<> {
        let this = self.clone();
        let begun = match request.note.as_ref().map_or(Ok(()), |note| check_note(note, self.max_note_bytes)) {
            Ok(()) => Ok(self.begin(&request.session_id, Need::Flush)),
            // It may be the note that is stored, which must not stand in the way of other changes.
            Err(refusal @ Refusal::NoteTooLarge { .. }) if request.if_version.is_some() => {
                Err((refusal, Some(self.library.queue.join(&request.session_id))))
            }
            Err(refusal) => Err((refusal, None)),
        };
        async move {
            let (_turn, sighting) = match begun {
                Ok(begun) => begun?.await,
                Err((refusal, None)) => return Ok(Err(refusal)),
                Err((refusal, Some(turn))) => {
                    let (turn, PutRequest { session_id, message_id, note, .. }) =
                        (turn?.wait().await, &request);
                    let stored =
                        this.library.store.read(|db| ratings::of_answer(db, session_id, message_id))?;
                    if stored.iter().all(|stored| stored.item.opinion.note != *note) {
                        return Ok(Err(refusal));
                    }
                    (turn, this.barrier.first_look(session_id, Need::Flush).await)
                }
            };
            this.prove_and_commit(request, sighting?, now).await
        }
    }

    async fn prove_and_commit(
        &self,
        request: PutRequest,
        sighting: Sighting,
        now: Millis,
    ) -> Result<Outcome<Item>> {
        let PutRequest { session_id, message_id, rating, note, category, if_version } = request;
        let Some(mut session) = self.barrier.find(&session_id, Need::Flush, sighting).await? else {
            return Ok(Err(Refusal::SessionNotFound { session_id }));
        };
        let origin = match self.barrier.prove(&mut session, &message_id).await? {
            Ok(origin) => origin,
            Err(refusal) => return Ok(Err(refusal)),
        };
        self.importer.catch_up(&mut session).await?;

        let (lifecycle, opinion) = (session.lifecycle, Opinion { rating, note, category });
        let author = self.library.author(now);
        let put = ratings::Put { lifecycle, message_id, opinion, origin, if_version, author };
        let outcome = self.library.store.write(|tx| ratings::put(tx, put)).await?;
        if let Ok(ratings::Saved { item, changed: true }) = &outcome {
            self.barrier.host.tell(Notice::Put { session_id: &session_id, item }).await;
        }
        Ok(outcome.map(|saved| saved.item))
    }

    pub fn delete(
        self: &Arc<Self>,
        request: DeleteRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<()>>> + use<> {
        let (this, begun) = (self.clone(), self.begin(&request.session_id, Need::Identity));
        async move {
            let (_turn, sighting) = begun?.await;
            let DeleteRequest { session_id, message_id, if_version } = request;
            let Some(Session { lifecycle, .. }) = this.current(&session_id, sighting?).await? else {
                return Ok(Err(Refusal::SessionNotFound { session_id }));
            };
            let find = move |db: &_| ratings::find(db, &lifecycle, &message_id);
            Ok(this.library.erase(find, Some(if_version), now).await?.map(drop))
        }
    }

    /// Stops admission at once. The future ends within the host's five seconds.
    pub fn close(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let this = self.clone();
        self.library.queue.close();
        async move { this.library.close_after(this.importer.save_marks()).await }
    }

    /// Imports what the stock plugin stored for sessions that nobody opens, until done or closed.
    pub async fn import_in_background(self: Arc<Self>) {
        let (closing, mut delay) = (self.library.queue.closing(), BACKGROUND_DELAY);
        while closing.run_until_cancelled(tokio::time::sleep(delay)).await.is_some()
            && self.importer.pass(&self.barrier).await
        {
            delay *= 2;
        }
    }

    /// Admits a call and, as soon as its turn comes, asks the host about its session.
    fn begin(self: &Arc<Self>, id: &Id, need: Need) -> Result<Task<(Turn, Result<Sighting>)>> {
        let (this, id, turn) = (self.clone(), id.clone(), self.library.queue.join(id)?);
        Ok(eager::start(self.runtime.clone(), async move {
            let turn = turn.wait().await;
            (turn, this.barrier.first_look(&id, need).await)
        }))
    }

    /// The session, with whatever the stock plugin stored for it imported.
    async fn current(&self, id: &Id, sighting: Sighting) -> Result<Option<Session<'_>>> {
        let Some(mut session) = self.barrier.find(id, Need::Identity, sighting).await? else {
            return Ok(None);
        };
        self.importer.catch_up(&mut session).await?;
        Ok(Some(session))
    }
}
