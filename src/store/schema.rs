//! The file format, and the migrations that lead to it.

use rusqlite::{Connection, TransactionBehavior};

use super::fault::DatabaseFault;
use crate::model::DatabaseFaultKind;

/// "dshf", so that another program's database is never taken for ours.
const APPLICATION_ID: i64 = 0x6473_6866;

const FORMAT: u32 = 3;

/// The file's format, 0 for an empty file. Refuses, without writing, one that we cannot use.
pub fn format(db: &Connection) -> Result<u32, DatabaseFault> {
    let (application, format, empty): (i64, u32, bool) = db.query_row(
        "SELECT application_id, user_version, NOT EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    if application != APPLICATION_ID && !(empty && format == 0) {
        return Err(DatabaseFault::Refused(
            DatabaseFaultKind::Foreign,
            "it is another program's database".into(),
        ));
    }
    supported(format)
}

/// A later release may migrate the file while we have it open.
pub fn still_supported(db: &Connection) -> Result<(), DatabaseFault> {
    supported(db.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))?).map(drop)
}

fn supported(format: u32) -> Result<u32, DatabaseFault> {
    if format <= FORMAT {
        return Ok(format);
    }
    let cause = format!("a later release wrote it in format {format}, and this one reads up to {FORMAT}");
    Err(DatabaseFault::Refused(DatabaseFaultKind::TooNew, cause))
}

pub fn is_newest(db: &Connection) -> Result<bool, DatabaseFault> {
    Ok(format(db)? == FORMAT)
}

pub fn migrate(db: &mut Connection) -> Result<(), DatabaseFault> {
    if is_newest(db)? {
        return Ok(());
    }
    // Another process may be migrating too: look again under the write lock.
    let tx = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    tx.execute_batch(match format(&tx)? {
        0 => include_str!("schema.sql"),
        1 | 2 => concat!(
            include_str!("before-format-3.sql"),
            include_str!("schema.sql"),
            include_str!("to-format-3.sql")
        ),
        _ => "",
    })?;
    tx.pragma_update(None, "application_id", APPLICATION_ID)?;
    tx.pragma_update(None, "user_version", FORMAT)?;
    Ok(tx.commit()?)
}
