//! Conversations, read from the log files or else through the host when asked for, and never stored.

use std::collections::{HashSet, VecDeque};
use std::mem;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use itertools::Itertools;
use serde::Serialize;
use thread_priority::ThreadPriority;
use tokio::runtime::Handle;
use ts_rs::TS;

use super::{Host, SessionLog, Stored};
use crate::journal::{ENTRY_EVENTS, Entry, Folder, LogFile};
use crate::model::{Id, Record, Session, by_session};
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

/// How much of a log to read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    /// As far as the first answer, rated or not.
    FirstAnswer,
    /// As far as the last rated answer.
    Answers,
    End,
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

    pub fn no_such_answer(session: &Session, answer: &Id) -> Self {
        let detail = format!("the log of session {} has no answer {answer}", session.id);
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
    /// Has the host store a live session. An answer shows in the app before that.
    pub fn flush(&self, session: &Id) -> Result<()> {
        let Some(host) = &self.host else { return Ok(()) };
        Handle::current().block_on(host.flush(session)).map(drop)
    }

    /// The session whose log has this one's id now.
    pub fn owner_of_id(&self, session: &Session) -> Option<Session> {
        Some(self.open(&session.id, Some(&session.workspace))?.session)
    }

    pub fn open(&self, session: &Id, workspace: Option<&Id>) -> Option<LogFile> {
        LogFile::open(self.folder.as_ref()?, session, workspace).ok()?
    }

    /// Only a log file tells.
    pub fn parent_of(&self, session: &Id, workspace: &Id) -> Option<Id> {
        self.open(session, Some(workspace))?.parent
    }

    /// For a pass over many sessions: a missing log then costs no search of every workspace.
    pub fn listed(&self) -> Self {
        Self { folder: self.folder.as_ref().map(Folder::listed), host: self.host.clone() }
    }

    /// The whole log of these ratings, which are of one session.
    pub fn read(&self, ratings: &[Record]) -> Result<SessionLog> {
        let direct = self.read_file(&ratings[0].session, |_| false);
        Ok(self.ask_host(&direct, ratings)?.unwrap_or(direct))
    }

    /// The log of whichever session has this id now.
    pub fn read_by_id(&self, id: &Id) -> Result<Option<SessionLog>> {
        if let Some(log) = self.open(id, None) {
            return Ok(Some(self.read_file(&log.session, |_| false)));
        }
        let Some(host) = &self.host else { return Ok(None) };
        let found = Handle::current().block_on(host.locate(id, false))?;
        found.map(|found| read_through(host, &found.header)).transpose()
    }

    /// Visits the ratings of each batch, a log at a time and in order. Each log is decoded once, and the
    /// next few are decoded and `prepare`d on other cores meanwhile.
    pub fn each_log<T: Send>(
        &self,
        batches: impl IntoIterator<Item = Result<Vec<Record>>>,
        reach: impl Fn(&[Record]) -> Reach,
        prepare: impl Fn(&SessionLog) -> T + Sync,
        mut visit: impl FnMut(&[Record], &SessionLog, T) -> Result<()>,
    ) -> Result<()> {
        let (prepare, listed) = (&prepare, &self.listed());
        thread::scope(|scope| {
            let mut started = batches.into_iter().map_ok(by_session).flatten_ok().map(|ratings| {
                let ratings = ratings?;
                let reach = reach(&ratings);
                let reader = thread::Builder::new().spawn_scoped(scope, move || {
                    give_way();
                    let session = &ratings[0].session;
                    let log = match reach {
                        Reach::Nothing => SessionLog::new(session, Vec::new(), None),
                        Reach::FirstAnswer => listed.read_file(session, |_| true),
                        Reach::Answers => {
                            let mut awaited: HashSet<_> =
                                ratings.iter().map(|it| &it.item.message_id).collect();
                            listed.read_file(session, |answer| awaited.remove(answer) && awaited.is_empty())
                        }
                        Reach::End => listed.read_file(session, |_| false),
                    };
                    (prepare(&log), log, ratings)
                });
                reader.map_err(Fault::io("a thread to read a log"))
            });
            let mut ahead: VecDeque<_> = started.by_ref().take(LOGS_AHEAD).collect::<Result<_>>()?;
            while let Some(reader) = ahead.pop_front() {
                let (prepared, direct, ratings) = reader.join().unwrap_or_else(|panic| resume_unwind(panic));
                ahead.extend(started.next().transpose()?);
                match self.ask_host(&direct, &ratings)? {
                    Some(log) => visit(&ratings, &log, prepare(&log))?,
                    None => visit(&ratings, &direct, prepared)?,
                }
            }
            Ok(())
        })
    }

    /// Stops after an answer that `is_last`.
    fn read_file(&self, session: &Session, mut is_last: impl FnMut(&Id) -> bool) -> SessionLog {
        let (mut entries, mut checked) = (Vec::new(), 0);
        let enough = |read: &[Entry]| {
            let new = &read[mem::replace(&mut checked, read.len())..];
            new.iter().filter_map(Entry::answer_id).any(&mut is_last)
        };
        let read = match &self.folder {
            None => Err(Unavailable::missing(session)),
            Some(folder) => open_log(folder, session).and_then(|log| {
                log.read_entries(&mut entries, enough)
                    .map_err(|cause| Unavailable::unreadable(session, cause))
            }),
        };
        SessionLog::new(session, entries, read.err())
    }

    /// The host's reading of a log, if the `direct` one falls short and the host's goes as far.
    /// It reads on its event loop, so it is asked for one log at a time.
    fn ask_host(&self, direct: &SessionLog, ratings: &[Record]) -> Result<Option<SessionLog>> {
        let Some(host) = self.host.as_ref().filter(|_| direct.falls_short(ratings)) else { return Ok(None) };
        Ok(Some(read_through(host, &direct.session)?).filter(|log| log.entries.len() >= direct.entries.len()))
    }
}

fn read_through(host: &Host, session: &Session) -> Result<SessionLog> {
    let mut entries = Vec::new();
    let read = Handle::current().block_on(host.stored(session, &ENTRY_EVENTS))?.and_then(|stored| {
        (stored.lines().try_for_each(|line| Entry::parse(line).map(|entry| entries.extend(entry))))
            .map_err(|cause| Unavailable::unreadable(session, cause))
    });
    Ok(SessionLog::new(session, entries, read.err()))
}
