//! Open connections that nobody is using. The last one back is the next one out, so that calls made
//! one after another find the same warm page cache.

use file_id::FileId;
use parking_lot::Mutex;

use super::connection::{Database, Handle};
use crate::Result;

const MAX_IDLE: usize = 4;

pub struct Pool {
    pub database: Database,
    idle: Mutex<Vec<Handle>>,
    /// The file last opened, and its epoch.
    opened: Mutex<(Option<FileId>, u64)>,
}

impl Pool {
    pub fn new(database: Database) -> Self {
        Self { database, idle: Mutex::default(), opened: Mutex::default() }
    }

    /// Lends a connection. After a fault none is kept, so the next call opens the file afresh.
    pub fn with<T>(&self, work: impl FnOnce(&Handle) -> Result<T>) -> Result<T> {
        let handle = self.take()?;
        let result = work(&handle);
        let mut idle = self.idle.lock();
        if result.is_err() {
            idle.clear();
        } else if idle.len() < MAX_IDLE {
            idle.push(handle);
        }
        result
    }

    pub fn take(&self) -> Result<Handle> {
        if let Some(handle) = self.current(self.database.file()).pop() {
            return Ok(handle);
        }
        let (handle, mut opened) = (self.database.open()?, self.opened.lock());
        if handle.is_new || opened.0 != Some(handle.file) {
            *opened = (Some(handle.file), opened.1 + 1);
        }
        Ok(handle)
    }

    pub fn epoch(&self) -> Result<u64> {
        self.with(|_| Ok(self.opened.lock().1))
    }

    /// Whether the database is open. Asking never opens it.
    pub fn is_open(&self) -> bool {
        !self.current(self.database.file()).is_empty()
    }

    pub fn clear(&self) {
        self.current(self.database.file()).clear();
    }

    /// Closes connections to a file that has been moved away. It may have left its WAL behind, which
    /// a new database at the path would discard, so that is written into it first.
    fn current(&self, file: Option<FileId>) -> parking_lot::MutexGuard<'_, Vec<Handle>> {
        let mut idle = self.idle.lock();
        for moved in idle.extract_if(.., |handle| Some(handle.file) != file) {
            moved.checkpoint("TRUNCATE");
        }
        idle
    }
}
