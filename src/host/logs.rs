//! Conversations, read from the log files or else through the host when asked for, and never stored.

use std::collections::VecDeque;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use itertools::Itertools;
use serde::Serialize;
use thread_priority::ThreadPriority;
use ts_rs::TS;

use super::{Host, Stored};
use crate::journal::{Entry, Folder, LogFile, TRANSCRIPT_EVENTS, Transcript};
use crate::model::{Record, Session, by_session};
use crate::{Fault, Result};

/// Each holds a conversation in memory, and with more the writing of rows cannot keep up.
const LOGS_AHEAD: usize = 4;

/// Where sessions can be read.
#[derive(Clone)]
pub struct Logs {
    pub folder: Option<Folder>,
    pub host: Option<Arc<Host>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum UnavailableReason {
    LogMissing,
    LogUnreadable,
    MessageMissing,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Unavailable {
    pub reason: UnavailableReason,
    pub detail: String,
}

/// One log, read as far as the rated answers that it was read for.
pub struct Conversation(Result<Transcript, Unavailable>);

impl Conversation {
    /// The conversation up to and including the rated answer.
    pub fn through(&self, record: &Record) -> Result<&[Entry], Unavailable> {
        let transcript = self.0.as_ref().map_err(Clone::clone)?;
        transcript.through(&record.item.message_id).ok_or_else(|| {
            if transcript.torn {
                return Unavailable::unreadable(&record.session, "it is cut off before this answer");
            }
            Unavailable::no_such_answer(record)
        })
    }
}

impl Unavailable {
    pub fn missing(session: &Session) -> Self {
        Self { reason: UnavailableReason::LogMissing, detail: format!("session {} has no log", session.id) }
    }

    fn superseded(session: &Session) -> Self {
        Self {
            detail: format!("the id {} now belongs to another session", session.id),
            ..Self::missing(session)
        }
    }

    pub fn unreadable(session: &Session, cause: impl ToString) -> Self {
        let detail = format!("the log of session {} cannot be read: {}", session.id, cause.to_string());
        Self { reason: UnavailableReason::LogUnreadable, detail }
    }

    pub fn no_such_answer(Record { session, item, .. }: &Record) -> Self {
        let detail = format!("the log of session {} has no answer {}", session.id, item.message_id);
        Self { reason: UnavailableReason::MessageMissing, detail }
    }
}

pub fn open_log(folder: &Folder, session: &Session) -> Result<LogFile, Unavailable> {
    match LogFile::open(folder, &session.id, Some(&session.workspace)) {
        Err(cause) => Err(Unavailable::unreadable(session, cause)),
        Ok(None) => Err(Unavailable::missing(session)),
        // The old workspace was searched first, so a log under another is this session's, moved.
        Ok(Some(log)) if !session.may_be(&log.session) => Err(Unavailable::superseded(session)),
        Ok(Some(log)) => Ok(log),
    }
}

impl Host {
    /// The events of these kinds in a session's log. Only closing is a fault.
    pub async fn stored(&self, session: &Session, kinds: &[&str]) -> Result<Result<Stored, Unavailable>> {
        Ok(match self.read(&session.id, kinds, None).await {
            Err(Fault::Closed) => return Err(Fault::Closed),
            Err(fault) => Err(Unavailable::unreadable(session, fault)),
            Ok(None) => Err(Unavailable::missing(session)),
            Ok(Some(stored)) if !session.may_be(&stored.header) => Err(Unavailable::superseded(session)),
            Ok(Some(stored)) => Ok(stored),
        })
    }
}

/// The transcript that ends with the last of these answers, before anything is read into it.
fn until<'a>(records: impl IntoIterator<Item = &'a Record>) -> Transcript {
    Transcript::until(records.into_iter().map(|record| record.item.message_id.clone()))
}

/// Lowers this thread's priority, so that readers on every core do not keep a put waiting for one.
pub fn give_way() {
    // Below normal on every system: a niceness of 9 on Linux.
    const BELOW_NORMAL: u8 = 23;
    if let Ok(priority) = BELOW_NORMAL.try_into() {
        // It is refused where the process runs lower still.
        let _ = ThreadPriority::Crossplatform(priority).set_for_current();
    }
}

impl Logs {
    /// The session whose log has this one's id now.
    pub fn owner_of_id(&self, session: &Session) -> Option<Session> {
        Some(LogFile::open(self.folder.as_ref()?, &session.id, Some(&session.workspace)).ok()??.session)
    }

    /// Visits the ratings of each batch, a log at a time and in order. A log is decoded once, as far as
    /// the answers that are `wanted`, and the next few are decoded on other cores meanwhile.
    pub fn each_conversation(
        &self,
        batches: impl IntoIterator<Item = Result<Vec<Record>>>,
        wanted: impl Fn(&Record) -> bool,
        mut visit: impl FnMut(&[Record], Conversation) -> Result<()>,
    ) -> Result<()> {
        let unread = |records: &[Record]| until(records.iter().filter(|record| wanted(record)));
        thread::scope(|scope| {
            let mut started = batches.into_iter().map_ok(by_session).flatten_ok().map(|records| {
                let records = records?;
                let (session, transcript) = (records[0].session.clone(), unread(&records));
                let reader = thread::Builder::new().spawn_scoped(scope, move || {
                    give_way();
                    self.read_file(&session, transcript)
                });
                Ok((records, reader.map_err(Fault::io("a thread to read a log"))?))
            });
            let mut ahead: VecDeque<_> = started.by_ref().take(LOGS_AHEAD).collect::<Result<_>>()?;
            while let Some((records, reader)) = ahead.pop_front() {
                let direct = reader.join().unwrap_or_else(|panic| resume_unwind(panic));
                ahead.extend(started.next().transpose()?);
                visit(&records, self.or_from_host(direct, &records[0].session, unread(&records))?)?;
            }
            Ok(())
        })
    }

    fn read_file(&self, session: &Session, mut transcript: Transcript) -> Result<Transcript, Unavailable> {
        if transcript.is_complete() {
            return Ok(transcript);
        }
        let log = open_log(self.folder.as_ref().ok_or_else(|| Unavailable::missing(session))?, session)?;
        transcript
            .read_log(&log)
            .map(|()| transcript)
            .map_err(|cause| Unavailable::unreadable(session, cause))
    }

    /// Asks the host for a log that could not be read directly. It reads on its event loop, so one at a time.
    fn or_from_host(
        &self,
        direct: Result<Transcript, Unavailable>,
        session: &Session,
        unread: Transcript,
    ) -> Result<Conversation> {
        let (Err(_), Some(host)) = (&direct, &self.host) else { return Ok(Conversation(direct)) };
        let stored = tokio::runtime::Handle::current().block_on(host.stored(session, &TRANSCRIPT_EVENTS))?;
        Ok(Conversation(stored.and_then(|stored| {
            stored.events().try_fold(unread, |mut transcript, event| {
                let event = event.map_err(|fault| Unavailable::unreadable(session, fault))?;
                transcript
                    .push(&event)
                    .map(|()| transcript)
                    .map_err(|cause| Unavailable::unreadable(session, cause))
            })
        })))
    }
}
