//! The stock plugin's contract, `list`, `put`, `delete` and `close`, and `rate`, of which `put` is a case.
//!
//! The futures need a multi-threaded tokio runtime, and do no I/O at their first poll.
//! A brief read, such as of a header or an index, runs on a worker, since a hand-off would cost more.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{Editor, background};
use crate::Result;
use crate::host::{Barrier, Callbacks, Host, Logs, Need};
use crate::journal::Folder;
use crate::model::{
    DEFAULT_MAX_NOTE_BYTES, DeleteRequest, Id, Item, ListRequest, Millis, Outcome, PutRequest, RateRequest,
    Record, Refusal, Session, Text,
};
use crate::store::put::{Put, put};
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
        let Options { database, actor, logs: folder, max_note_bytes, .. } = options;
        Self::of(database, actor, Logs { folder, host: Some(host) }, None, max_note_bytes)
    }

    /// For a program other than the host. It proves an answer from the log file alone.
    pub fn without_host(database: Database, actor: Text, logs: Folder, sidecar: PathBuf) -> Arc<Self> {
        Self::of(
            database,
            actor,
            Logs { folder: Some(logs), host: None },
            Some(sidecar),
            DEFAULT_MAX_NOTE_BYTES,
        )
    }

    fn of(
        database: Database,
        actor: Text,
        logs: Logs,
        sidecar: Option<PathBuf>,
        max_note_bytes: u64,
    ) -> Arc<Self> {
        let (barrier, catch_up) = (Barrier::new(logs.clone()), CatchUp::new(logs.clone(), sidecar));
        let editor = Editor::new(database, logs.host.clone(), actor);
        Arc::new(Self { editor, logs, barrier, catch_up, max_note_bytes })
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

    pub fn put(
        self: &Arc<Self>,
        request: PutRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<Item>>> + use<> {
        let rate = self.rate(request.into(), now);
        async { Ok(rate.await?.map(|record| record.item)) }
    }

    /// `now` is the caller's clock, so that JavaScript's fake timers work.
    pub fn rate(
        self: &Arc<Self>,
        request: RateRequest,
        now: Millis,
    ) -> impl Future<Output = Result<Outcome<Record>>> + use<> {
        let checked = request.check(self.max_note_bytes);
        // A note that is stored already must not stand in the way of other changes, however long it is.
        let may_be_stored =
            matches!(checked, Err(Refusal::NoteTooLarge { .. })) && request.if_version != Some(None);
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
        RateRequest { session_id, message_id, rater, note, .. }: &RateRequest,
    ) -> Result<bool> {
        tokio::task::yield_now().await;
        let stored = self.editor.store().read(|db| ratings::of_answer(db, session_id, message_id))?;
        Ok(stored
            .iter()
            .any(|stored| stored.rater == *rater && Some(&stored.item.opinion.note) == note.as_ref()))
    }

    async fn prove_and_commit(&self, request: RateRequest, now: Millis) -> Result<Outcome<Record>> {
        let Some(mut found) = self.barrier.find(&request.session_id, Need::Flush).await? else {
            return Ok(Err(Refusal::SessionNotFound { session_id: request.session_id }));
        };
        let origin = match self.barrier.prove(&mut found, &request.message_id).await? {
            Ok(origin) => origin,
            Err(refusal) => return Ok(Err(refusal)),
        };
        self.catch_up.before_call(self.editor.store(), &mut found).await?;

        let change = Put { request, session: found.session, origin, author: self.editor.author(now) };
        self.editor.save(|tx| put(tx, change)).await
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
                Ok(session) => move |db: &_| ratings::find(db, &session, &message_id, &Id::default()),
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
        if let Some(host) = &self.logs.host {
            background::import(&self.editor, host, &self.barrier, &self.catch_up).await;
        }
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
