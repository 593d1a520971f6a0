//! The thread that makes every change. Jobs that are waiting together share one commit.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::connection::{Handle, Tx};
use super::fault::DatabaseFault;
use super::pool::Pool;
use super::{files, queries, schema};
use crate::Result;
use crate::model::DatabaseFaultKind;

const MAX_BATCH: usize = 256;
/// A millisecond apart: long enough for the short reads of other connections to end.
const SCRUB_ATTEMPTS: usize = 50;
const UPKEEP_INTERVAL: Duration = Duration::from_secs(1);

pub(super) type Work = Box<dyn FnOnce(&Tx) -> rusqlite::Result<()> + Send>;

pub(super) enum Job {
    /// The sender is told once the commit is durable.
    Write(Work, oneshot::Sender<Result<()>>),
    /// The sender is dropped once the database is closed.
    Close(oneshot::Sender<()>),
}

pub(super) struct Writer {
    pool: Arc<Pool>,
    /// The WAL may still hold erased text.
    scrub_due: Arc<AtomicBool>,
    /// The end of the change feed at the last upkeep.
    head: Option<i64>,
}

impl Writer {
    pub fn new(pool: Arc<Pool>, scrub_due: Arc<AtomicBool>) -> Self {
        Self { pool, scrub_due, head: None }
    }

    pub fn run(mut self, jobs: &Receiver<Job>) {
        let (mut closer, mut last_upkeep) = (None, Instant::now());
        while closer.is_none() {
            let first = match jobs.recv_timeout(UPKEEP_INTERVAL) {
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
                    Job::Close(sender) => closer = Some(sender),
                }
            }
            if !works.is_empty() {
                let committed = self.commit(works).map(|erased| {
                    if erased {
                        self.scrub_before_reply()
                    }
                });
                callers.into_iter().for_each(|caller| drop(caller.send(committed.clone())));
            }
            if closer.is_some() || last_upkeep.elapsed() >= UPKEEP_INTERVAL {
                self.upkeep();
                last_upkeep = Instant::now();
            }
        }
        self.pool.retain(|_| false);
    }

    /// Says whether anything was erased. After a fault the connection is dropped, which rolls back.
    fn commit(&self, works: Vec<Work>) -> Result<bool> {
        let database = &self.pool.database;
        self.pool.retain(Handle::can_commit);
        self.pool.with(|db| {
            if db.is_unwritable {
                return Err(database.fault(DatabaseFault::read_only()));
            }
            let run = |sql| database.patiently(|| Ok(db.prepare_cached(sql)?.execute([])?));
            run("BEGIN IMMEDIATE")?;
            schema::still_supported(db).map_err(|fault| database.fault(fault))?;
            let tx = Tx { db, erased: Cell::new(false) };
            works.into_iter().try_for_each(|work| work(&tx)).map_err(|error| database.fault(error))?;
            // Before, so that a file which was put in its place is not spoilt; after, so that no reply lies.
            let still_ours = || match db.can_commit() {
                true => Ok(()),
                false => Err(database.fault(DatabaseFault::Refused(
                    DatabaseFaultKind::Io,
                    "it was replaced during a write".into(),
                ))),
            };
            still_ours()?;
            run("COMMIT")?;
            still_ours()?;
            Ok(tx.erased.get())
        })
    }

    /// Empties the WAL, unless a reader still needs what is in it or another writer is at work.
    fn scrub(&self) -> bool {
        let done = self.pool.with(|db| Ok(db.checkpoint("TRUNCATE"))).unwrap_or(false);
        self.scrub_due.store(!done, Ordering::Relaxed);
        done
    }

    /// Waits out other writers and short reads. Only a long read leaves the scrub to the upkeep.
    fn scrub_before_reply(&self) {
        for _ in 0..SCRUB_ATTEMPTS {
            if self.scrub() {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
            // An empty commit returns the moment that the write lock is free.
            if self.commit(Vec::new()).is_err() {
                return;
            }
        }
    }

    /// Finishes the scrub after a deletion by any process, since that one may be gone by now. Once
    /// changes have stopped it closes the files, so that the main one is whole, and safe to replace.
    fn upkeep(&mut self) {
        if self.pool.epoch() == 0 || !files::wal_has_frames(&self.pool.database.path) {
            self.scrub_due.store(false, Ordering::Relaxed);
            return self.pool.retain(Handle::is_copy);
        }
        let look = self.pool.with(|db| {
            // What happened before the first look is unknown.
            let erased = || self.head.map_or(Ok(true), |seen| queries::erased_since(db, seen));
            Ok(queries::head(db).ok().zip(erased().ok()))
        });
        let Ok(Some((head, erased))) = look else { return };
        let at_rest = self.head.replace(head) == Some(head);
        if at_rest || erased || self.scrub_due.load(Ordering::Relaxed) {
            self.scrub();
        }
        if at_rest {
            self.pool.retain(Handle::is_copy);
        }
    }
}
