//! The one way to open the database, to wait for its locks and to explain its failures.

use std::fs::{DirBuilder, OpenOptions};
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use file_id::{FileId, get_file_id};
use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use serde::Deserialize;

use super::{schema, selection};
use crate::error::Trouble;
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
    abandoned: Arc<AtomicBool>,
}

/// A failure that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{1}")]
    Refused(Trouble, String),
}

impl Failure {
    fn trouble(&self) -> Trouble {
        match self {
            Self::Refused(trouble, _) => *trouble,
            Self::Io(error) => match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Trouble::Full,
                _ => Trouble::Unwritable,
            },
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => Trouble::Full,
                Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed) => Trouble::Locked,
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                    Trouble::Unwritable
                }
                // No code means that a stored value was not what the schema promises.
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => Trouble::Corrupt,
                Some(_) => Trouble::Io,
            },
        }
    }
}

/// A connection, and which file it has open.
pub struct Handle {
    pub(super) connection: Connection,
    pub(super) file: FileId,
    /// Whether the file was empty until this connection opened it.
    pub(super) is_new: bool,
}

impl Deref for Handle {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Handle {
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
        Self { path, journal_mode, abandoned: Arc::default() }
    }

    pub(super) fn open(&self) -> Result<Handle> {
        self.patiently(|| {
            self.create_privately()?;
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let file = get_file_id(&self.path)?;
            let mut connection = Connection::open_with_flags(&self.path, flags)?;
            // Reading would create a WAL with the file's permissions, which outlasts their repair.
            if connection.is_readonly(rusqlite::MAIN_DB)? {
                return Err(Failure::Refused(Trouble::Unwritable, "it is read-only".into()));
            }
            connection.busy_timeout(Duration::ZERO)?;
            connection.set_prepared_statement_cache_capacity(32);

            let is_new = schema::format(&connection)? == 0;
            // EXTRA is FULL, and in rollback mode also syncs the journal's removal.
            connection.execute_batch(
                "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON",
            )?;
            // A commit that overwrites the WAL syncs faster than one that lengthens it, so keep it short.
            connection.pragma_update(None, "wal_autocheckpoint", 256)?;
            if let Some(mode) = self.journal_mode.or(is_new.then_some(JournalMode::Wal)) {
                // Where a WAL is impossible SQLite keeps its rollback journal, which is as safe.
                connection.pragma_update(None, "journal_mode", mode.to_string())?;
            }
            schema::migrate(&mut connection)?;
            // Unlike a migration, an import's batch is bounded, and spilling would write its pages many times over.
            connection.pragma_update(None, "cache_spill", false)?;
            selection::register_functions(&connection)?;
            Ok(Handle { connection, file, is_new })
        })
    }

    /// The file that the path names now. Commits to one that was moved or deleted would be lost.
    pub(super) fn file(&self) -> Option<FileId> {
        get_file_id(&self.path).ok()
    }

    /// SQLite gives its other files the permissions of this one.
    fn create_privately(&self) -> io::Result<()> {
        // Closing any descriptor of a file drops the process's locks on it, so no connection may
        // open between this one's creation and its closing.
        static CREATING: Mutex<()> = Mutex::new(());
        let _creating = CREATING.lock();

        let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        self.path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
        match file.write(true).create_new(true).open(&self.path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    /// Runs `attempt` again while the database is locked.
    pub(super) fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<T, Failure>) -> Result<T> {
        let started = Instant::now();
        loop {
            match attempt() {
                Err(failure)
                    if failure.trouble() == Trouble::Locked
                        && started.elapsed() < PATIENCE
                        && !self.is_abandoned() =>
                {
                    tokio::task::block_in_place(|| std::thread::sleep(LOCK_POLL));
                }
                result => return result.map_err(|failure| self.fault(failure)),
            }
        }
    }

    pub(super) fn fault(&self, failure: impl Into<Failure>) -> Fault {
        let failure = failure.into();
        Fault::Storage { path: self.path.clone(), kind: failure.trouble(), cause: failure.to_string() }
    }

    /// Ends all waiting for locks.
    pub(super) fn abandon(&self) {
        self.abandoned.store(true, Ordering::Relaxed);
    }

    fn is_abandoned(&self) -> bool {
        self.abandoned.load(Ordering::Relaxed)
    }
}
