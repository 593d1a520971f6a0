//! A consistent copy of the database, and the reading of one.

use std::path::Path;

use rusqlite::backup::Backup;
use rusqlite::{Connection, OpenFlags};

use super::connection::Failure;
use super::{Database, Store, queries, schema};
use crate::error::Trouble;
use crate::{Fault, Result};

/// Writes one snapshot to a new, owner-only file. Writers in any process carry on meanwhile.
/// Returns the number of ratings.
pub fn write(store: &Store, path: &Path) -> Result<u64> {
    if path.exists() {
        return Err(Fault::Invalid(format!(
            "{} already exists; a backup never replaces a file",
            path.display()
        )));
    }
    let (snapshot, target) = (store.snapshot()?, Database::new(path.into(), None));
    let partial =
        tempfile::NamedTempFile::new_in(target.path.with_file_name("")).map_err(Fault::file(path))?;
    let copy = || -> Result<(), Failure> {
        let mut copy = Connection::open(partial.path())?;
        copy_pages(&snapshot.handle, &mut copy)?;
        // One file that opens anywhere, read-only media included.
        Ok(copy.pragma_update(None, "journal_mode", "delete")?)
    };
    copy().map_err(|failure| target.fault(failure))?;

    partial.as_file().sync_all().map_err(Fault::file(path))?;
    partial.persist_noclobber(path).map_err(|failed| Fault::file(path)(failed.error))?;
    snapshot.read(|db| queries::count(db, &Default::default()))
}

/// A backup of any released format, as a private copy in the current one.
pub struct Opened {
    database: Database,
    copy: Connection,
}

impl Opened {
    pub fn new(path: &Path) -> Result<Self> {
        path.metadata().map_err(Fault::file(path))?;
        let database = Database::new(path.into(), None);
        let copy = database.patiently(|| {
            let original = Connection::open_with_flags(&database.path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            if schema::format(&original)? == 0 {
                return Err(Failure::Refused(Trouble::Foreign, "it is empty".into()));
            }
            let mut copy = Connection::open("")?;
            copy_pages(&original, &mut copy)?;
            schema::migrate(&mut copy)?;
            Ok(copy)
        });
        Ok(Self { copy: copy.map_err(not_a_backup)?, database })
    }

    pub fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.copy).map_err(|error| not_a_backup(self.database.fault(error)))
    }
}

/// The remedies for the live database do not apply to a backup.
fn not_a_backup(fault: Fault) -> Fault {
    match fault {
        Fault::Storage { path, cause, .. } => {
            Fault::Invalid(format!("cannot restore from {}: {cause}", path.display()))
        }
        other => other,
    }
}

fn copy_pages(from: &Connection, to: &mut Connection) -> rusqlite::Result<()> {
    Backup::new(from, to)?.run_to_completion(i32::MAX, std::time::Duration::from_millis(1), None)
}
