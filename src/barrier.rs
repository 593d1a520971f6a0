//! Log first: find the session, flush it, read the message back.
//!
//! The direct reader can only say yes. Every "no" here is the host's.

use std::sync::Arc;

use tokio::task::block_in_place;

use crate::feedback::{Lifecycle, Origin, Outcome, Refusal};
use crate::host::{Flush, Host, Location};
use crate::journal::{ANSWER_EVENT, Log, Reader};
use crate::text::{Id, Text};
use crate::{Fault, Result};

/// How often a session may be unloaded under one put before the put gives up.
const MAX_UNLOADS: usize = 3;

pub struct Barrier {
    pub host: Arc<Host>,
    pub reader: Option<Arc<Reader>>,
}

/// A session that exists.
pub struct Session<'a> {
    pub lifecycle: Lifecycle,
    /// Its log, if the direct reader recognises it.
    pub log: Option<Log<'a>>,
    /// The host's word for the state of its log.
    pub revision: Option<Text>,
    live: bool,
}

impl<'a> From<Log<'a>> for Session<'a> {
    fn from(log: Log<'a>) -> Self {
        Self { lifecycle: log.lifecycle().clone(), log: Some(log), revision: None, live: false }
    }
}

enum Found<'a> {
    OnDisk(Box<Log<'a>>),
    ByHost(Location),
    Nowhere,
}

impl Barrier {
    pub async fn find(&self, id: &Id) -> Result<Option<Session<'_>>> {
        Ok(self.session(self.look(id, self.reader.as_deref()).await?))
    }

    /// Finds a session and, if it is live, flushes it before its log is opened.
    pub async fn find_flushed(&self, id: &Id) -> Result<Option<Session<'_>>> {
        let not_durable = |reason| Fault::NotDurable { session: id.clone(), reason };
        let mut reader = self.reader.as_deref();
        for _ in 0..MAX_UNLOADS {
            let found = self.look(id, reader).await?;
            if !matches!(found, Found::ByHost(Location { live: true, .. })) {
                return Ok(self.session(found));
            }
            match self.host.flush(id).await? {
                Flush::Flushed => return Ok(self.session(found)),
                Flush::NoListener => return Err(not_durable("no listener took part in its flush")),
                // Only the host knows when an unloaded session's last write is done.
                Flush::NotLive => reader = None,
            }
        }
        Err(not_durable("it keeps being unloaded"))
    }

    /// Reads an answer back from storage.
    pub async fn prove(&self, session: &mut Session<'_>, message_id: &Id) -> Result<Outcome<Origin>> {
        if let Some(origin) = session.log.as_mut().and_then(|log| block_in_place(|| log.prove(message_id))) {
            return Ok(Ok(origin));
        }
        let session_id = session.lifecycle.id.clone();
        match self.host.read(&session_id, &[ANSWER_EVENT], Some(message_id)).await? {
            Some(stored) if stored.header == session.lifecycle => {
                if let Some(log) = &mut session.log {
                    log.host_accepted();
                }
                for event in stored.events() {
                    if let Some(answer) = event?.answer().filter(|answer| answer.id == *message_id) {
                        return Ok(Ok(answer.origin()));
                    }
                }
            }
            None if !session.live => return Ok(Err(Refusal::SessionNotFound { session_id })),
            // The session is there, but what is stored under its id is not its log.
            _ => {}
        }
        Ok(Err(Refusal::TargetNotFound { session_id, message_id: message_id.clone() }))
    }

    async fn look<'a>(&self, id: &Id, reader: Option<&'a Reader>) -> Result<Found<'a>> {
        // No session has an empty id, and the hosts throw when asked for one.
        if id.is_empty() {
            return Ok(Found::Nowhere);
        }
        if let Some(reader) = reader {
            if let Some(location) = self.host.locate(id, true).await? {
                return Ok(Found::ByHost(location));
            }
            if let Some(log) = block_in_place(|| reader.open(id, None)) {
                return Ok(Found::OnDisk(Box::new(log)));
            }
        }
        let location = match self.host.locate(id, false).await? {
            // It may have gone live while storage was being searched.
            None => self.host.locate(id, true).await?,
            found => found,
        };
        Ok(location.map_or(Found::Nowhere, Found::ByHost))
    }

    fn session<'a>(&'a self, found: Found<'a>) -> Option<Session<'a>> {
        match found {
            Found::Nowhere => None,
            Found::OnDisk(log) => Some((*log).into()),
            Found::ByHost(Location { header, live, revision }) => {
                let open =
                    |reader: &'a Reader| block_in_place(|| reader.open(&header.id, Some(&header.workspace)));
                let log = self.reader.as_deref().and_then(open).filter(|log| *log.lifecycle() == header);
                Some(Session { lifecycle: header, log, revision, live })
            }
        }
    }
}
