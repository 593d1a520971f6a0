//! All SQL. Reads run on the caller's thread, each with a connection of its own; writes go to one
//! thread, and are acknowledged only once they are durable. No rating is cached.

pub mod backup;
mod connection;
pub mod marks;
pub mod merge;
pub mod queries;
pub mod ratings;
mod schema;
pub mod scratch;
mod writer;

use std::path::Path;
use std::sync::{Arc, mpsc};

use file_id::get_file_id;
use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::oneshot;

use self::connection::Handle;
pub use self::connection::{Database, JournalMode};
use self::queries::Selection;
pub use self::writer::Tx;
use self::writer::{Job, Work, Writer};
use crate::feedback::Record;
use crate::text::Id;
use crate::{Fault, Result};

const MAX_IDLE_READERS: usize = 4;

pub struct Store {
    database: Database,
    idle_readers: Arc<Mutex<Vec<Handle>>>,
    jobs: mpsc::Sender<Job>,
}

/// Many reads of one state of the database.
pub struct Snapshot<'a> {
    store: &'a Store,
    handle: Handle,
    head: i64,
}

impl Store {
    pub fn new(database: Database) -> Self {
        let (jobs, inbox) = mpsc::channel();
        let idle_readers = Arc::<Mutex<Vec<Handle>>>::default();
        let readers = idle_readers.clone();
        let writer = Writer::new(database.clone(), move || readers.lock().clear());
        std::thread::spawn(move || writer.run(&inbox));
        Self { database, idle_readers, jobs }
    }

    /// Blocks. `read` is run again if the database is locked.
    pub fn read<T>(&self, read: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let handle = self.reader()?;
        let value = self.database.patiently(|| Ok(read(&handle)?))?;
        let mut idle = self.idle_readers.lock();
        if idle.len() < MAX_IDLE_READERS && !self.database.is_abandoned() {
            idle.push(handle);
        }
        Ok(value)
    }

    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let handle = self.reader()?;
        handle.execute_batch("BEGIN").map_err(|error| self.database.fault(error))?;
        let head = self.database.patiently(|| Ok(queries::head(&handle)?))?;
        Ok(Snapshot { store: self, handle, head })
    }

    /// Runs `write` inside `BEGIN IMMEDIATE`, perhaps beside others, and waits for the commit.
    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Tx) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let ((give, value), (tell, committed)) = (oneshot::channel(), oneshot::channel());
        let work: Work = Box::new(|tx| write(tx).map(|value| drop(give.send(value))));
        self.jobs.send(Job::Write(work, tell)).map_err(|_| Fault::Closed)?;
        committed.await.map_err(|_| Fault::Closed)??;
        value.await.map_err(|_| Fault::Closed)
    }

    /// Whether `path` names the database, or one of the files that SQLite keeps beside it.
    pub fn owns(&self, path: &Path) -> bool {
        let Ok(file) = get_file_id(path) else { return false };
        ["", "-wal", "-shm", "-journal"].into_iter().any(|suffix| {
            let mut ours = self.database.path.clone().into_os_string();
            ours.push(suffix);
            get_file_id(ours).is_ok_and(|ours| ours == file)
        })
    }

    /// Calls that are waiting for a lock fail now.
    pub fn abandon(&self) {
        self.database.abandon();
    }

    pub async fn close(&self) {
        self.abandon();
        self.idle_readers.lock().clear();
        let (closer, closed) = oneshot::channel();
        let _ = self.jobs.send(Job::Close(closer));
        let _ = closed.await;
    }

    fn reader(&self) -> Result<Handle> {
        let file = self.database.file();
        let mut idle = self.idle_readers.lock();
        idle.retain(|handle| Some(handle.file) == file);
        let handle = idle.pop();
        drop(idle);
        handle.map_or_else(|| self.database.open(), Ok)
    }
}

impl Snapshot<'_> {
    pub fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.handle).map_err(|error| self.store.database.fault(error))
    }

    /// Visits the selected ratings of one session id at a time.
    pub fn each_session(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(&[Record]) -> Result<()>,
    ) -> Result<()> {
        let mut after = Id::default();
        loop {
            let records = self.read(|db| queries::next_session(db, selection, &after))?;
            let Some(first) = records.first() else { return Ok(()) };
            after = first.session.id.clone();
            visit(&records)?;
        }
    }
}

impl Drop for Snapshot<'_> {
    /// This read may have kept erased text in the WAL, and whoever erased it may be gone by now.
    fn drop(&mut self) {
        let _ = self.handle.execute_batch("ROLLBACK");
        if queries::erased_since(&self.handle, self.head).unwrap_or(true) {
            let _ = self.store.jobs.send(Job::Scrub);
        }
    }
}
