//! The stock plugin's contract: `list`, `put`, `delete` and `close`.
//!
//! The futures need a multi-threaded tokio runtime, and do no I/O at their first poll.
//! A brief read, such as of a header or an index, runs on a worker, since a hand-off would cost more.

use std::sync::Arc;
use std::time::Duration;

use super::{Editor, background};
use crate::Result;
use crate::host::{Barrier, Callbacks, Change, Host, Logs, Need};
use crate::journal::Folder;
use crate::model::{
    DeleteRequest, Id, Item, ListRequest, Millis, Opinion, Outcome, PutRequest, Refusal, Session, Text,
    check_note,
};
use crate::store::{Database, ratings};
use crate::transfer::import::CatchUp;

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
    pub editor: Arc<Editor>,
    pub logs: Logs,
    barrier: Barrier,
    catch_up: CatchUp,
    max_note_bytes: u64,
}

impl Service {
    /// Does no I/O: the database opens on first use, and again after any fault.
    pub fn new(options: Options, callbacks: Arc<dyn Callbacks>) -> Arc<Self> {
        let host = Arc::new(Host::new(callbacks, options.host_deadline, options.ratings_in_logs));
        let logs = Logs { folder: options.logs.clone(), host: Some(host.clone()) };
        Arc::new(Self {
            editor: Editor::new(options.database, Some(host.clone()), options.actor),
            barrier: Barrier::new(host, options.logs),
            catch_up: CatchUp::new(logs.clone()),
            max_note_bytes: options.max_note_bytes,
            logs,
        })
    }

    pub fn list(
        self: &Arc<Self>,
        request: ListRequest,
    ) -> impl Future<Output = Result<Outcome<Vec<Item>>>> + use<> {
        let (this, ticket) = (self.clone(), self.editor.queue().join(&request.session_id));
        async move {
            let _ticket = ticket?.wait().await;
            match this.current(request.session_id).await? {
                Ok(session) => this.editor.store().read(|db| ratings::items(db, &session)).map(Ok),
                Err(refusal) => Ok(Err(refusal)),
            }
        }
    }

    /// `now` is the caller's clock, so that JavaScript's fake timers work.
    pub fn put(
        self: &Arc<Self>,
        request: PutRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<Item>>> + use<> {
        let checked = request.note.as_ref().map_or(Ok(()), |note| check_note(note, self.max_note_bytes));
        // A note that is stored already must not stand in the way of other changes, however long it is.
        let may_be_stored =
            matches!(checked, Err(Refusal::NoteTooLarge { .. })) && request.if_version.is_some();
        let admissible = if may_be_stored { Ok(()) } else { checked.clone() };
        let (this, ticket) =
            (self.clone(), admissible.map(|()| self.editor.queue().join(&request.session_id)));
        async move {
            let _ticket = match ticket {
                Ok(ticket) => ticket?.wait().await,
                Err(refusal) => return Ok(Err(refusal)),
            };
            match checked {
                Err(refusal) if !this.has_note_already(&request).await? => Ok(Err(refusal)),
                _ => this.prove_and_commit(request, now).await,
            }
        }
    }

    async fn has_note_already(
        &self,
        PutRequest { session_id, message_id, note, .. }: &PutRequest,
    ) -> Result<bool> {
        tokio::task::yield_now().await;
        let stored = self.editor.store().read(|db| ratings::of_answer(db, session_id, message_id))?;
        Ok(stored.iter().any(|stored| stored.item.opinion.note == *note))
    }

    async fn prove_and_commit(&self, request: PutRequest, now: Millis) -> Result<Outcome<Item>> {
        let PutRequest { session_id, message_id, rating, note, category, if_version } = request;
        let Some(mut found) = self.barrier.find(&session_id, Need::Flush).await? else {
            return Ok(Err(Refusal::SessionNotFound { session_id }));
        };
        let origin = match self.barrier.prove(&mut found, &message_id).await? {
            Ok(origin) => origin,
            Err(refusal) => return Ok(Err(refusal)),
        };
        self.catch_up.before_call(self.editor.store(), &mut found).await?;

        let (opinion, author) = (Opinion { rating, note, category }, self.editor.author(now));
        let put = ratings::Put { session: found.session, message_id, opinion, origin, if_version, author };
        let outcome = self.editor.store().write(|tx| ratings::put(tx, put)).await?;
        if let Ok(ratings::Saved { item, changed: true }) = &outcome {
            self.barrier.host.tell(Change::Put { session_id: &session_id, item }).await;
        }
        Ok(outcome.map(|saved| saved.item))
    }

    pub fn delete(
        self: &Arc<Self>,
        request: DeleteRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<()>>> + use<> {
        let (this, ticket) = (self.clone(), self.editor.queue().join(&request.session_id));
        async move {
            let (_ticket, DeleteRequest { session_id, message_id, if_version }) =
                (ticket?.wait().await, request);
            let find = match this.current(session_id).await? {
                Ok(session) => move |db: &_| ratings::find(db, &session, &message_id),
                Err(refusal) => return Ok(Err(refusal)),
            };
            Ok(this.editor.erase(find, Some(if_version), now).await?.map(drop))
        }
    }

    /// Stops admission at once. The future ends within the host's five seconds.
    pub fn close(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let this = self.clone();
        self.editor.close(async move { this.catch_up.save_marks(this.editor.store()).await })
    }

    pub async fn import_in_background(self: Arc<Self>) {
        background::import(&self.editor, &self.barrier, &self.catch_up).await;
    }

    /// The session, with whatever the stock plugin stored for it imported.
    async fn current(&self, session_id: Id) -> Result<Outcome<Session>> {
        let Some(mut found) = self.barrier.find(&session_id, Need::Identity).await? else {
            return Ok(Err(Refusal::SessionNotFound { session_id }));
        };
        self.catch_up.before_call(self.editor.store(), &mut found).await?;
        Ok(Ok(found.session))
    }
}
