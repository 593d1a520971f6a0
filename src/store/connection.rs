//! The one way to open the database, and to wait for its locks.

use std::cell::Cell;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rusqlite::backup::Backup;
use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;

use super::fault::DatabaseFault;
use super::files::{self, Files};
use super::{schema, selection};
use crate::journal::Stamp;
use crate::model::DatabaseFaultKind;
use crate::{Fault, Result};

/// How long a call waits for another connection's lock.
const PATIENCE: Duration = Duration::from_secs(10);
/// SQLite's own handler backs off to 100 ms, which starves a writer among busy ones. It also cannot
/// be interrupted by `close`, and does not cover the switch to WAL.
const LOCK_POLL: Duration = Duration::from_millis(1);

/// Earlier versions can corrupt a WAL database when two connections write and checkpoint at once.
const _: () = assert!(rusqlite::ffi::SQLITE_VERSION_NUMBER >= 3_051_003);

#[derive(Clone, Copy, Debug, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum JournalMode {
    Wal,
    /// A rollback journal, for file systems without shared memory.
    Delete,
}

/// Which file, and how to keep it.
#[derive(Clone, Debug)]
pub struct Database {
    pub path: PathBuf,
    /// `None` leaves an existing file as it is, and gives a new one a WAL.
    pub journal_mode: Option<JournalMode>,
    /// Whether the user pointed at it, so that it may be a backup. Nothing is then written to it unasked.
    pub is_named: bool,
    /// Whether a write was asked for.
    written: Arc<AtomicBool>,
    abandoned: Arc<AtomicBool>,
}

/// A connection inside `BEGIN IMMEDIATE`.
pub struct Tx<'a> {
    pub(super) db: &'a Connection,
    pub(super) erased: Cell<bool>,
}

impl Deref for Tx<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.db
    }
}

/// A connection, and what it has open.
pub struct Handle {
    /// `None` only while it is being dropped.
    connection: Option<Connection>,
    /// `None` for a private copy, and for a file that cannot be written.
    files: Option<Arc<Files>>,
    /// The state of the file at the last look.
    stamp: Cell<Stamp>,
    /// Whether the file was empty, or a backup, until this connection opened it.
    pub(super) is_new: bool,
    pub(super) is_unwritable: bool,
}

impl Deref for Handle {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("open until dropped")
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if let Some((connection, files)) = self.connection.take().zip(self.files.take()) {
            files::close(connection, files);
        }
    }
}

impl Handle {
    /// A private copy holds no file of the database open, and is dear to make again.
    pub(super) fn is_copy(&self) -> bool {
        self.files.is_none()
    }

    /// Whether it still stands for the file that the path names. A write must also ask [`Self::can_commit`].
    pub(super) fn is_current(&self, database: &Database) -> bool {
        let is_unchanged = self.stamp.replace(database.stamp()) == self.stamp.get();
        match &self.files {
            Some(files) => is_unchanged || files.are_intact(),
            None if self.is_unwritable => is_unchanged && !files::wal_has_frames(&database.path),
            None => is_unchanged && database.is_left_alone(),
        }
    }

    pub(super) fn can_commit(&self) -> bool {
        self.files.as_ref().is_some_and(|files| files.are_intact())
    }

    /// Takes a snapshot, after which no read can find the database locked.
    pub(super) fn begin_reading(&self, database: &Database) -> Result<()> {
        self.prepare_cached("BEGIN")
            .and_then(|mut begin| begin.execute([]))
            .map_err(|error| database.fault(error))?;
        database.patiently(|| schema::still_supported(self))
    }

    /// Says whether nothing was in its way. It never waits.
    pub(super) fn checkpoint(&self, mode: &str) -> bool {
        self.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get(0)) == Ok(false)
    }
}

impl Database {
    pub fn new(path: PathBuf, journal_mode: Option<JournalMode>) -> Self {
        // The process may change its directory later, and SQLite reads some relative names as URIs.
        let path = std::path::absolute(&path).unwrap_or(path);
        Self { path, journal_mode, is_named: false, written: Arc::default(), abandoned: Arc::default() }
    }

    /// A file that the user pointed at. Until it is written to, an older format is read through a private copy.
    pub fn named(path: PathBuf) -> Self {
        Self { is_named: true, ..Self::new(path, None) }
    }

    pub(super) fn open(&self) -> Result<Handle> {
        self.patiently(|| {
            let (stamp, left_alone) = (self.stamp(), self.is_left_alone());
            let (connection, files, is_new) = match files::open(&self.path, || self.connect(left_alone)) {
                Ok(Some(((connection, is_new), files))) => (connection, Some(files), is_new),
                Ok(None) => {
                    let cause = "it was replaced during a long read".into();
                    return Err(DatabaseFault::Refused(DatabaseFaultKind::Locked, cause));
                }
                Err(fault)
                    if fault.kind() == DatabaseFaultKind::Unwritable
                        && !files::wal_has_frames(&self.path) =>
                {
                    (self.connect_to_unwritable().map_err(|_| fault)?, None, false)
                }
                Err(fault) => return Err(fault),
            };
            let is_unwritable = files.is_none();
            let mut handle =
                Handle { connection: Some(connection), files, stamp: stamp.into(), is_new, is_unwritable };
            if (left_alone || is_unwritable) && !schema::is_newest(&handle)? {
                let mut copy = Connection::open("")?;
                Backup::new(&handle, &mut copy)?.run_to_completion(i32::MAX, LOCK_POLL, None)?;
                schema::migrate(&mut copy)?;
                handle = Handle {
                    connection: Some(copy),
                    files: None,
                    stamp: stamp.into(),
                    is_new,
                    is_unwritable,
                };
            }
            handle.set_prepared_statement_cache_capacity(48);
            selection::register_functions(&handle)?;
            Ok(handle)
        })
    }

    /// Also says whether the file is new to us.
    fn connect(&self, left_alone: bool) -> Result<(Connection, bool), DatabaseFault> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(&self.path, flags)?;
        // Reading would create a WAL with the file's permissions, which outlasts their repair.
        if !left_alone && connection.is_readonly(rusqlite::MAIN_DB)? {
            return Err(DatabaseFault::read_only());
        }
        connection.busy_timeout(Duration::ZERO)?;
        let mut is_new = schema::format(&connection)? == 0;
        // EXTRA is FULL, and in rollback mode also syncs the journal's removal.
        // A commit that overwrites the WAL syncs faster than one that lengthens it, so keep it short.
        connection.execute_batch(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
             PRAGMA wal_autocheckpoint = 256",
        )?;
        if !left_alone {
            if let Some(mode) = self.journal_mode.or(is_new.then_some(JournalMode::Wal)) {
                let before: String = connection.pragma_query_value(None, "journal_mode", |row| row.get(0))?;
                // Where a WAL is impossible SQLite keeps its rollback journal, which is as safe.
                let after: String =
                    connection
                        .pragma_update_and_check(None, "journal_mode", mode.to_string(), |row| row.get(0))?;
                is_new |= before != after;
            }
            schema::migrate(&mut connection)?;
        }
        // Unlike a migration, an import's batch is bounded, and spilling would write its pages many times over.
        connection.pragma_update(None, "cache_spill", false)?;
        Ok((connection, is_new))
    }

    /// Reads the file as it lies, with no lock and no WAL, for which there may be no permission.
    fn connect_to_unwritable(&self) -> rusqlite::Result<Connection> {
        let path = self.path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}"));
        let flags =
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Connection::open_with_flags(format!("file:{}?immutable=1", path.collect::<String>()), flags)
    }

    fn stamp(&self) -> Stamp {
        self.path.metadata().as_ref().map(Stamp::of).unwrap_or_default()
    }

    fn is_left_alone(&self) -> bool {
        self.is_named && !self.written.load(Ordering::Relaxed)
    }

    pub(super) fn expect_writes(&self) {
        self.written.store(true, Ordering::Relaxed);
    }

    /// Runs `attempt` again while the database is locked.
    pub(super) fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<T, DatabaseFault>) -> Result<T> {
        let started = Instant::now();
        loop {
            match attempt() {
                Err(fault)
                    if fault.kind() == DatabaseFaultKind::Locked
                        && started.elapsed() < PATIENCE
                        && !self.is_abandoned() =>
                {
                    tokio::task::block_in_place(|| std::thread::sleep(LOCK_POLL));
                }
                result => return result.map_err(|fault| self.fault(fault)),
            }
        }
    }

    pub(super) fn fault(&self, fault: impl Into<DatabaseFault>) -> Fault {
        let fault = fault.into();
        Fault::Storage { path: self.path.clone(), kind: fault.kind(), cause: fault.to_string() }
    }

    /// Ends all waiting for locks.
    pub(super) fn abandon(&self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }

    fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }
}
