//! The thread that makes every change. Jobs that are waiting together share one commit.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use rusqlite::Connection;
use tokio::sync::oneshot;

use super::connection::{Database, Handle};
use super::schema;
use crate::Result;

const MAX_BATCH: usize = 256;
/// A millisecond apart: long enough for the short reads of other connections to end.
const SCRUB_ATTEMPTS: usize = 50;
/// How often a scrub is tried again while a long read holds it up.
const SCRUB_RETRY: Duration = Duration::from_millis(100);

/// A connection inside `BEGIN IMMEDIATE`.
pub struct Tx<'a> {
    db: &'a Connection,
    pub(super) erased: Cell<bool>,
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db
    }
}

pub(super) type Work = Box<dyn FnOnce(&Tx) -> rusqlite::Result<()> + Send>;

pub(super) enum Job {
    /// The sender is told once the commit is durable.
    Write(Work, oneshot::Sender<Result<()>>),
    Scrub,
    /// The sender is dropped once the connection is closed.
    Close(oneshot::Sender<()>),
}

pub(super) struct Writer {
    database: Database,
    handle: Option<Handle>,
    /// The WAL may still hold erased text.
    scrub_due: bool,
    on_moved: Box<dyn Fn() + Send>,
}

impl Writer {
    pub fn new(database: Database, on_moved: impl Fn() + Send + 'static) -> Self {
        Self { database, handle: None, scrub_due: false, on_moved: Box::new(on_moved) }
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        let mut closed = None;
        while closed.is_none() {
            let first = match jobs.recv_timeout(if self.scrub_due { SCRUB_RETRY } else { Duration::MAX }) {
                Err(RecvTimeoutError::Disconnected) => break,
                received => received.ok(),
            };
            let (mut works, mut callers) = (Vec::new(), Vec::new());
            for job in first.into_iter().chain(jobs.try_iter()).take(MAX_BATCH) {
                match job {
                    Job::Write(work, caller) => {
                        works.push(work);
                        callers.push(caller);
                    }
                    Job::Scrub => self.scrub_due = true,
                    Job::Close(closer) => closed = Some(closer),
                }
            }
            if works.is_empty() {
                self.scrub();
                continue;
            }
            let committed = self.commit(works);
            if matches!(committed, Ok(true)) {
                self.scrub_before_reply();
            }
            for caller in callers {
                let _ = caller.send(committed.clone().map(drop));
            }
        }
        self.scrub();
        drop(self);
    }

    /// Says whether anything was erased. After a fault the connection is dropped, which rolls back,
    /// and the next batch starts afresh.
    fn commit(&mut self, works: Vec<Work>) -> Result<bool> {
        let handle = self.take_handle()?;
        let database = &self.database;
        let run = |sql| database.patiently(|| Ok(handle.prepare_cached(sql)?.execute([])?));

        run("BEGIN IMMEDIATE")?;
        schema::still_supported(&handle).map_err(|failure| database.fault(failure))?;
        let tx = Tx { db: &handle, erased: Cell::new(false) };
        works.into_iter().try_for_each(|work| work(&tx)).map_err(|error| database.fault(error))?;
        run("COMMIT")?;

        let erased = tx.erased.get();
        self.handle = Some(handle);
        Ok(erased)
    }

    fn take_handle(&mut self) -> Result<Handle> {
        match self.handle.take() {
            Some(handle) if Some(handle.file) == self.database.file() => Ok(handle),
            stale => {
                drop(stale);
                (self.on_moved)();
                self.database.open()
            }
        }
    }

    /// Empties the WAL, unless a reader still needs what is in it or another writer is at work.
    fn scrub(&mut self) {
        if self.scrub_due
            && let Ok(handle) = self.take_handle()
        {
            let blocked = handle.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
            self.scrub_due = blocked.unwrap_or(true);
            self.handle = Some(handle);
        }
    }

    /// Waits out other writers and short reads. Only a long read leaves the scrub for later.
    fn scrub_before_reply(&mut self) {
        self.scrub_due = true;
        for _ in 0..SCRUB_ATTEMPTS {
            self.scrub();
            if !self.scrub_due {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
            // An empty commit returns the moment that the write lock is free.
            if self.commit(Vec::new()).is_err() {
                return;
            }
        }
    }
}
