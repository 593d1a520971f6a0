//! Open connections that nobody is using. The last one back is the next one out, so that calls made
//! one after another find the same warm page cache.

use file_id::{FileId, get_file_id};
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
        let last = self.idle.lock().pop();
        match last {
            Some(handle) if handle.is_current(&self.database) => return Ok(handle),
            Some(_outdated) => self.idle.lock().clear(),
            None => {}
        }
        let (handle, file) = (self.database.open()?, get_file_id(&self.database.path).ok());
        let mut opened = self.opened.lock();
        if handle.is_new || opened.0 != file {
            *opened = (file, opened.1 + 1);
        }
        Ok(handle)
    }

    /// Zero until the database has been opened.
    pub fn epoch(&self) -> u64 {
        self.opened.lock().1
    }

    /// Closes the other idle connections.
    pub fn retain(&self, keep: fn(&Handle) -> bool) {
        self.idle.lock().retain(keep);
    }
}
