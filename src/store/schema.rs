//! The file format, and the migrations that lead to it.

use rusqlite::{Connection, TransactionBehavior};

use super::connection::Failure;
use crate::error::Trouble;

/// "dshf", so that another program's database is never taken for ours.
const APPLICATION_ID: i64 = 0x6473_6866;

/// Step `n` takes a file from format `n` to `n + 1`. A released step is never edited.
const MIGRATIONS: [&str; 3] =
    [include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];

/// The file's format, 0 for an empty file. Refuses, without writing, one that we cannot use.
pub fn format(db: &Connection) -> Result<usize, Failure> {
    let (application, format, empty): (i64, u32, bool) = db.query_row(
        "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    if application != APPLICATION_ID && !(empty && format == 0) {
        return Err(Failure::Refused(Trouble::Foreign, "it is another program's database".into()));
    }
    supported(format)
}

/// A later release may migrate the file while we have it open.
pub fn still_supported(db: &Connection) -> Result<(), Failure> {
    supported(db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?).map(drop)
}

fn supported(format: u32) -> Result<usize, Failure> {
    let newest = MIGRATIONS.len();
    if format as usize <= newest {
        return Ok(format as usize);
    }
    let cause = format!("a later release wrote it in format {format}, and this one reads up to {newest}");
    Err(Failure::Refused(Trouble::TooNew, cause))
}

pub fn is_newest(db: &Connection) -> Result<bool, Failure> {
    Ok(format(db)? == MIGRATIONS.len())
}

pub fn migrate(db: &mut Connection) -> Result<(), Failure> {
    if is_newest(db)? {
        return Ok(());
    }
    // Another process may be migrating too: look again under the write lock.
    let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in &MIGRATIONS[format(&tx)?..] {
        tx.execute_batch(step)?;
    }
    tx.pragma_update(None, "application_id", APPLICATION_ID)?;
    tx.pragma_update(None, "user_version", MIGRATIONS.len() as i64)?;
    Ok(tx.commit()?)
}
