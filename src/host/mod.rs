//! What we ask of a host. Every question has a deadline, and every answer is checked.

mod barrier;
mod log;
mod logs;

use std::collections::HashMap;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

pub use self::{barrier::*, log::*, logs::*};
use crate::journal::Event;
use crate::model::{Id, Item, Origin, Session, Text, Thrown, wire};
use crate::{Fault, Result};

pub type Answer = Pin<Box<dyn Future<Output = Result<String, Thrown>> + Send>>;

/// A host's callbacks, by name, with JSON in and out. `js/api/host.ts` documents each.
pub trait Callbacks: Send + Sync {
    fn call(self: Arc<Self>, name: &'static str, request: String) -> Answer;
}

#[derive(Debug, Deserialize)]
pub struct Location {
    pub header: Session,
    pub live: bool,
    pub revision: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flush {
    Flushed,
    NoListener,
    NotLive,
}

#[derive(Deserialize)]
pub struct Stored {
    pub header: Session,
    #[serde(default)]
    pub subagent: bool,
    events: Vec<Box<RawValue>>,
}

impl Stored {
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.events.iter().map(|event| event.get().as_bytes())
    }

    pub fn events(&self) -> impl Iterator<Item = Result<Event<'_>>> {
        self.events.iter().map(|event| {
            Event::parse(event.get().as_bytes()).map_err(|error| nonsense("read", format!("events: {error}")))
        })
    }

    /// Where each answer among the events came from. Of two with one id, the first counts.
    pub fn answers(&self) -> Result<HashMap<Id, Origin>> {
        let answer = |event: Event| event.answer().map(|answer| (answer.id.clone(), answer.origin()));
        let answers: Vec<_> = self.events().filter_map_ok(answer).try_collect()?;
        Ok(answers.into_iter().rev().collect())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sidecar {
    File(PathBuf),
    Tables(Box<RawValue>),
}

/// One commit by this service. It is also the payload of the host event `local-feedback/changed`.
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Change<'a> {
    Put {
        session_id: &'a Id,
        item: &'a Item,
    },
    Delete {
        session_id: &'a Id,
        message_id: &'a Id,
    },
    /// Another rater's rating was made, changed or erased.
    Rater {
        session_id: &'a Id,
        message_id: &'a Id,
        rater: &'a Id,
    },
    Import {
        changed: u64,
    },
}

#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Question<'a> {
    session_id: &'a Id,
    live_only: Option<bool>,
    types: Option<&'a [&'a str]>,
    message_id: Option<&'a Id>,
}

fn about(session_id: &Id) -> Question<'_> {
    Question { session_id, live_only: None, types: None, message_id: None }
}

pub struct Host {
    callbacks: Mutex<Option<Arc<dyn Callbacks>>>,
    deadline: Duration,
    released: CancellationToken,
    /// Whether the stock plugin may have written ratings into this host's logs.
    pub ratings_in_logs: bool,
}

impl Host {
    pub fn new(callbacks: Arc<dyn Callbacks>, deadline: Duration, ratings_in_logs: bool) -> Self {
        Self {
            callbacks: Mutex::new(Some(callbacks)),
            deadline,
            released: CancellationToken::new(),
            ratings_in_logs,
        }
    }

    pub async fn locate(&self, session: &Id, live_only: bool) -> Result<Option<Location>> {
        let question = Question { live_only: Some(live_only), ..about(session) };
        let location: Option<Location> = self.ask("locate", &question).await?;
        location.iter().try_for_each(|found| same_session("locate", session, &found.header))?;
        Ok(location)
    }

    pub async fn flush(&self, session: &Id) -> Result<Flush> {
        self.ask("flush", &about(session)).await
    }

    pub async fn read(
        &self,
        session: &Id,
        types: &[&str],
        message_id: Option<&Id>,
    ) -> Result<Option<Stored>> {
        let question = Question { types: Some(types), message_id, ..about(session) };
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
    pub async fn tell(&self, change: Change<'_>) {
        let _ = self.ask::<()>("notify", &change).await;
    }

    pub async fn complain(&self, import_problem: &impl Serialize) {
        let _ = self.ask::<()>("complain", import_problem).await;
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

fn same_session(callback: &'static str, asked: &Id, header: &Session) -> Result<()> {
    if header.id == *asked {
        return Ok(());
    }
    Err(nonsense(callback, format!("header.id is {:?}, not {asked:?}", header.id)))
}
