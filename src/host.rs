//! What we ask of a host. Every question has a deadline, and every answer is checked.

use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;

use crate::error::Thrown;
use crate::feedback::{Item, Lifecycle};
use crate::journal::Event;
use crate::text::{Id, Text};
use crate::{Fault, Result, wire};

pub type Answer = Pin<Box<dyn Future<Output = Result<String, Thrown>> + Send>>;

/// A host's callbacks, by name, with JSON in and out. `js/host.ts` documents each.
pub trait Callbacks: Send + Sync {
    fn call(self: Arc<Self>, name: &'static str, request: String) -> Answer;
}

#[derive(Debug, Deserialize)]
pub(crate) struct Location {
    pub header: Lifecycle,
    pub live: bool,
    pub revision: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Flush {
    Flushed,
    NoListener,
    NotLive,
}

#[derive(Deserialize)]
pub(crate) struct Stored {
    pub header: Lifecycle,
    events: Vec<Box<RawValue>>,
}

impl Stored {
    pub fn events(&self) -> impl Iterator<Item = Result<Event<'_>>> {
        self.events.iter().map(|event| {
            Event::parse(event.get().as_bytes()).map_err(|error| nonsense("read", format!("events: {error}")))
        })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Sidecar {
    File(PathBuf),
    Tables(Box<RawValue>),
}

/// What a host is told.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub(crate) enum Notice<'a> {
    Put { session_id: &'a Id, item: &'a Item },
    Delete { session_id: &'a Id, message_id: &'a Id },
    Import { changed: u64 },
    Problem { source: &'a str, reason: &'a str },
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Question<'a> {
    session_id: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    live_only: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    types: Option<&'a [&'a str]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_id: Option<&'a Id>,
}

impl Question<'_> {
    fn about(session: &Id) -> Self {
        Self { session_id: session.clone(), ..Self::default() }
    }
}

pub(crate) struct Host {
    callbacks: Mutex<Option<Arc<dyn Callbacks>>>,
    deadline: Duration,
    released: CancellationToken,
}

impl Host {
    pub fn new(callbacks: Arc<dyn Callbacks>, deadline: Duration) -> Self {
        Self { callbacks: Mutex::new(Some(callbacks)), deadline, released: CancellationToken::new() }
    }

    pub async fn locate(&self, session: &Id, live_only: bool) -> Result<Option<Location>> {
        let question = Question { live_only: Some(live_only), ..Question::about(session) };
        let location: Option<Location> = self.ask("locate", &question).await?;
        location.iter().try_for_each(|found| same_session("locate", session, &found.header))?;
        Ok(location)
    }

    pub async fn flush(&self, session: &Id) -> Result<Flush> {
        self.ask("flush", &Question::about(session)).await
    }

    pub async fn read(
        &self,
        session: &Id,
        types: &[&str],
        message_id: Option<&Id>,
    ) -> Result<Option<Stored>> {
        let question = Question { types: Some(types), message_id, ..Question::about(session) };
        let stored: Option<Stored> = self.ask("read", &question).await?;
        stored.iter().try_for_each(|found| same_session("read", session, &found.header))?;
        Ok(stored)
    }

    pub async fn sidecar(&self) -> Result<Option<Sidecar>> {
        self.ask("sidecar", &()).await
    }

    pub async fn session_ids(&self) -> Result<Vec<Id>> {
        self.ask("sessionIds", &()).await
    }

    /// Waits, so that listeners hear of commits in order and before the caller does.
    /// The commit stands whatever becomes of the notice.
    pub async fn tell(&self, notice: Notice<'_>) {
        let _ = self.ask::<()>("notify", &notice).await;
    }

    /// Abandons the callbacks in flight, and lets go of the host.
    pub fn release(&self) {
        self.callbacks.lock().take();
        self.released.cancel();
    }

    async fn ask<T: DeserializeOwned>(&self, callback: &'static str, request: &impl Serialize) -> Result<T> {
        let callbacks = self.callbacks.lock().clone().ok_or(Fault::Closed)?;
        let call = tokio::time::timeout(self.deadline, callbacks.call(callback, wire::json(request)));
        let answer = (self.released.run_until_cancelled(call).await.ok_or(Fault::Closed)?)
            .map_err(|_| Fault::HostTimeout { callback, deadline: self.deadline })?
            .map_err(Fault::HostThrew)?;
        wire::parse(&answer).map_err(|problem| nonsense(callback, problem))
    }
}

fn nonsense(callback: &'static str, problem: String) -> Fault {
    Fault::HostAnswer { callback, problem }
}

fn same_session(callback: &'static str, asked: &Id, header: &Lifecycle) -> Result<()> {
    if header.id == *asked {
        return Ok(());
    }
    Err(nonsense(callback, format!("header.id is {:?}, not {asked:?}", header.id)))
}
