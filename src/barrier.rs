//! Log first: find the session, flush it, read the message back.
//!
//! The direct reader can only say yes. Every "no" here is the host's.

use std::sync::Arc;

use crate::feedback::{Lifecycle, Origin, Outcome, Refusal};
use crate::host::{Flush, Host, Location};
use crate::journal::{ANSWER_EVENT, Log, Reader};
use crate::text::{Id, Text};
use crate::{Fault, Result};

/// Finding a session takes three looks at most, unless it is unloaded again and again meanwhile.
const MAX_LOOKS: usize = 8;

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

/// What a call needs of a live session.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Identity,
    Flush,
}

/// The questions that establish absence, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Look {
    /// Asked only when the direct reader will look next.
    Live,
    LiveOrStored,
    /// It may have gone live while storage was being searched.
    LiveAgain,
}

/// The host's answer to one look.
pub enum Sighting {
    /// Flushed already, if that was needed.
    Found(Location),
    Missed(Look),
    /// It was live, but gone by its flush.
    Unloaded,
}

impl Barrier {
    /// The first step of finding a session. It only talks to the host, and never blocks.
    pub async fn first_look(&self, id: &Id, need: Need) -> Result<Sighting> {
        // No session has an empty id, and the hosts throw when asked for one.
        if id.is_empty() {
            return Ok(Sighting::Missed(Look::LiveAgain));
        }
        self.look(id, if self.reader.is_some() { Look::Live } else { Look::LiveOrStored }, need).await
    }

    /// Goes on from the first look. A log is opened only after its session's flush.
    pub async fn find(&self, id: &Id, need: Need, mut sighting: Sighting) -> Result<Option<Session<'_>>> {
        let open = |workspace: Option<&Id>| self.reader.as_ref()?.open(id, workspace);
        for _ in 0..MAX_LOOKS {
            let next = match sighting {
                Sighting::Found(Location { header, live, revision }) => {
                    let log = open(Some(&header.workspace)).filter(|log| *log.lifecycle() == header);
                    return Ok(Some(Session { lifecycle: header, log, revision, live }));
                }
                Sighting::Missed(Look::Live) => match open(None) {
                    Some(log) => return Ok(Some(log.into())),
                    None => Look::LiveOrStored,
                },
                Sighting::Missed(Look::LiveOrStored) => Look::LiveAgain,
                Sighting::Missed(Look::LiveAgain) => return Ok(None),
                // Only the host knows when an unloaded session's last write is done.
                Sighting::Unloaded => Look::LiveOrStored,
            };
            sighting = self.look(id, next, need).await?;
        }
        Err(Fault::NotDurable { session: id.clone(), reason: "it keeps being unloaded" })
    }

    async fn look(&self, id: &Id, look: Look, need: Need) -> Result<Sighting> {
        match self.host.locate(id, look != Look::LiveOrStored).await? {
            None => Ok(Sighting::Missed(look)),
            Some(location) if !location.live || need == Need::Identity => Ok(Sighting::Found(location)),
            Some(location) => match self.host.flush(id).await? {
                Flush::Flushed => Ok(Sighting::Found(location)),
                Flush::NotLive => Ok(Sighting::Unloaded),
                Flush::NoListener => Err(Fault::NotDurable {
                    session: id.clone(),
                    reason: "no listener took part in its flush",
                }),
            },
        }
    }

    /// Reads an answer back from storage.
    pub async fn prove(&self, session: &mut Session<'_>, message_id: &Id) -> Result<Outcome<Origin>> {
        if let Some(origin) = session.log.as_mut().and_then(|log| log.prove(message_id)) {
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
            None => {
                return Err(Fault::NotDurable {
                    session: session_id,
                    reason: "it was flushed, but has no stored log",
                });
            }
            // The session is there, but what is stored under its id is not its log.
            Some(_) => {}
        }
        Ok(Err(Refusal::TargetNotFound { session_id, message_id: message_id.clone() }))
    }
}
