//! Log first: find the session, flush it, read the message back.
//!
//! The direct reader can only say yes. Every "no" here is the host's.

use std::sync::Arc;

use super::{Flush, Host, Location, Logs};
use crate::journal::{ANSWER_EVENT, Folder, Log, Reader};
use crate::model::{Id, Origin, Outcome, Refusal, Session, Text};
use crate::{Fault, Result};

/// Finding a session takes three looks at most, unless it is unloaded again and again meanwhile.
const MAX_LOOKS: usize = 8;

pub struct Barrier {
    /// Without one, the log on disk has the last word.
    host: Option<Arc<Host>>,
    reader: Option<Reader>,
}

pub struct FoundSession<'a> {
    pub session: Session,
    /// Its log, if the direct reader recognises it.
    pub log: Option<Log<'a>>,
    /// The host's word for the state of its log.
    pub revision: Option<Text>,
    live: bool,
}

impl<'a> From<Log<'a>> for FoundSession<'a> {
    fn from(log: Log<'a>) -> Self {
        Self { session: log.session().clone(), log: Some(log), revision: None, live: false }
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
enum Look {
    /// Asked only when the direct reader will look next.
    Live,
    LiveOrStored,
    /// It may have gone live while storage was being searched.
    LiveAgain,
}

impl Barrier {
    pub fn new(Logs { folder, host }: Logs) -> Self {
        Self { host, reader: folder.map(Reader::new) }
    }

    /// Finds a stored session through a listing of the folder, and asks the host nothing.
    pub fn open_directly(&self, listed: &Folder, id: &Id) -> Option<FoundSession<'_>> {
        self.reader.as_ref()?.open_in(listed, id, None).map(Into::into)
    }

    /// A log is opened only after its session's flush.
    pub async fn find(&self, id: &Id, need: Need) -> Result<Option<FoundSession<'_>>> {
        // No session has an empty id, and the hosts throw when asked for one.
        if id.is_empty() {
            return Ok(None);
        }
        let open = |workspace: Option<&Id>| self.reader.as_ref()?.open(id, workspace);
        let Some(host) = &self.host else {
            let log = self.reader.as_ref().map(|reader| reader.open_or_explain(id)).transpose();
            return log.map(|log| log.flatten().map(Into::into)).map_err(|cause| unreadable(id, cause));
        };
        let mut look = if self.reader.is_some() { Look::Live } else { Look::LiveOrStored };
        for _ in 0..MAX_LOOKS {
            look = match (host.locate(id, look != Look::LiveOrStored).await?, look) {
                (Some(Location { header, live, revision }), _) => {
                    match if live && need == Need::Flush { host.flush(id).await? } else { Flush::Flushed } {
                        Flush::Flushed => {
                            let log = open(Some(&header.workspace)).filter(|log| *log.session() == header);
                            return Ok(Some(FoundSession { session: header, log, revision, live }));
                        }
                        // Only the host knows when an unloaded session's last write is done.
                        Flush::NotLive => Look::LiveOrStored,
                        Flush::NoListener => {
                            return Err(not_durable(id, "no listener took part in its flush"));
                        }
                    }
                }
                (None, Look::Live) => match open(None) {
                    Some(log) => return Ok(Some(log.into())),
                    None => Look::LiveOrStored,
                },
                (None, Look::LiveOrStored) => Look::LiveAgain,
                (None, Look::LiveAgain) => return Ok(None),
            };
        }
        Err(not_durable(id, "it keeps being unloaded"))
    }

    /// Reads an answer back from storage.
    pub async fn prove(&self, found: &mut FoundSession<'_>, message_id: &Id) -> Result<Outcome<Origin>> {
        if let Some(origin) = found.log.as_mut().and_then(|log| log.prove(message_id)) {
            return Ok(Ok(origin));
        }
        let session_id = found.session.id.clone();
        let not_found =
            Refusal::TargetNotFound { session_id: session_id.clone(), message_id: message_id.clone() };
        let Some(host) = &self.host else {
            let Some(log) = &mut found.log else { return Ok(Err(not_found)) };
            log.scan().map_err(|damage| unreadable(&session_id, damage))?;
            log.host_accepted();
            return Ok(log.prove(message_id).ok_or(not_found));
        };
        match host.read(&session_id, &[ANSWER_EVENT], Some(message_id)).await? {
            Some(stored) if stored.header == found.session => {
                found.log.iter_mut().for_each(Log::host_accepted);
                if let Some(origin) = stored.answers()?.remove(message_id) {
                    return Ok(Ok(origin));
                }
            }
            // The session is there, but what is stored under its id is not its log.
            Some(_) => {}
            None if found.live => {
                return Err(not_durable(&session_id, "it was flushed, but has no stored log"));
            }
            None => return Ok(Err(Refusal::SessionNotFound { session_id })),
        }
        Ok(Err(not_found))
    }
}

fn not_durable(session: &Id, reason: &'static str) -> Fault {
    Fault::NotDurable { session: session.clone(), reason }
}

fn unreadable(session: &Id, cause: impl ToString) -> Fault {
    Fault::io(format!("the log of session {session} cannot be read"))(std::io::Error::other(
        cause.to_string(),
    ))
}
