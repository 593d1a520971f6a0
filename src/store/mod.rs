//! All SQL. Reads run on the caller's thread, each with a connection of its own; writes go to one
//! thread, and are acknowledged only once they are durable. No rating is cached.

pub mod backup;
mod connection;
mod fault;
mod files;
pub mod marks;
pub mod merge;
mod pool;
pub mod prompts;
pub mod put;
pub mod queries;
pub mod ratings;
mod schema;
mod selection;
pub mod tombstones;
pub mod turns;
mod writer;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use file_id::get_file_id;
use itertools::Itertools;
use rusqlite::Connection;
use tokio::sync::oneshot;

use self::connection::Handle;
pub use self::connection::{Database, JournalMode, Tx};
use self::pool::Pool;
use self::writer::{Job, Work, Writer};
use crate::model::{Id, Record, Selection, WholeRating};
use crate::{Fault, Result};

pub struct Store {
    pool: Arc<Pool>,
    jobs: mpsc::Sender<Job>,
    scrub_due: Arc<AtomicBool>,
}

/// Many reads of one state of the database.
pub struct Snapshot<'a> {
    database: &'a Database,
    handle: Handle,
}

impl Store {
    pub fn new(database: Database) -> Self {
        let ((jobs, inbox), pool) = (mpsc::channel(), Arc::new(Pool::new(database)));
        let scrub_due = Arc::<AtomicBool>::default();
        let writer = Writer::new(pool.clone(), scrub_due.clone());
        std::thread::spawn(move || writer.run(&inbox));
        Self { pool, jobs, scrub_due }
    }

    /// Blocks, and sees one state of the database.
    pub fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let database = &self.pool.database;
        self.pool.with(|db| {
            db.begin_reading(database)?;
            let value = read(db).and_then(|value| db.prepare_cached("COMMIT")?.execute([]).map(|_| value));
            value.map_err(|error| database.fault(error))
        })
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let (database, handle) = (&self.pool.database, self.pool.take()?);
        handle.begin_reading(database)?;
        Ok(Snapshot { database, handle })
    }

    /// Rises when another database takes this one's place, as after a corrupt one was moved aside.
    pub fn epoch(&self) -> u64 {
        self.pool.epoch()
    }

    /// The epoch, after a look at the file.
    pub fn refresh_epoch(&self) -> Result<u64> {
        self.pool.with(|_| Ok(self.epoch()))
    }

    /// Whether a reader of an older state is keeping erased text in the WAL.
    pub fn is_scrub_due(&self) -> bool {
        self.scrub_due.load(Ordering::Relaxed)
    }

    /// Runs `write` inside `BEGIN IMMEDIATE`, perhaps beside others, and waits for the commit.
    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Tx) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.pool.database.expect_writes();
        let ((give, value), (tell, committed)) = (oneshot::channel(), oneshot::channel());
        let work: Work = Box::new(|tx| write(tx).map(|value| drop(give.send(value))));
        self.jobs.send(Job::Write(work, tell)).map_err(|_| Fault::Closed)?;
        committed.await.map_err(|_| Fault::Closed)??;
        value.await.map_err(|_| Fault::Closed)
    }

    pub fn database(&self) -> &Database {
        &self.pool.database
    }

    /// Whether `path` names the database, or one of the files that SQLite keeps beside it.
    pub fn owns(&self, path: &Path) -> bool {
        let (database, file) = (&self.pool.database.path, get_file_id(path).ok());
        let ours = [""].into_iter().chain(files::COMPANIONS).map(|suffix| files::beside(database, suffix));
        ours.into_iter().any(|ours| ours == path || (file.is_some() && get_file_id(ours).ok() == file))
    }

    /// Calls that are waiting for a lock fail now.
    pub fn abandon(&self) {
        self.pool.database.abandon();
    }

    pub async fn close(&self) {
        self.abandon();
        let (closer, closed) = oneshot::channel();
        let _ = self.jobs.send(Job::Close(closer));
        let _ = closed.await;
    }
}

impl Snapshot<'_> {
    pub fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.handle).map_err(|error| self.database.fault(error))
    }

    pub fn count(&self, selection: &Selection) -> Result<u64> {
        self.read(|db| queries::count(db, selection))
    }

    /// The selected ratings with their histories, in order of first creation, which an import then keeps.
    pub fn ratings(&self, selection: &Selection) -> impl Iterator<Item = Result<WholeRating>> {
        self.records(selection)
            .map(|record| record.and_then(|record| self.read(|db| ratings::whole(db, record))))
    }

    pub fn records(&self, selection: &Selection) -> impl Iterator<Item = Result<Record>> {
        self.batches(0, move |db, after| queries::oldest_first(db, selection, *after), |last| last.id)
            .flatten_ok()
    }

    /// The selected ratings, one session id at a time.
    pub fn sessions(&self, selection: &Selection) -> impl Iterator<Item = Result<Vec<Record>>> {
        self.batches(
            Id::default(),
            move |db, after| queries::next_session(db, selection, after),
            |last| last.session.id.clone(),
        )
    }

    fn batches<Key>(
        &self,
        start: Key,
        read: impl Fn(&Connection, &Key) -> rusqlite::Result<Vec<Record>>,
        key: impl Fn(&Record) -> Key,
    ) -> impl Iterator<Item = Result<Vec<Record>>> {
        let mut after = Some(start);
        std::iter::from_fn(move || {
            let previous = after.take()?;
            let records = self.read(|db| read(db, &previous));
            if let Ok(records) = &records {
                after = Some(key(records.last()?));
            }
            Some(records)
        })
    }
}
