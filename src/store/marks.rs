//! Which state of each source has been imported.

use rusqlite::{Connection, Result};

use super::Tx;
use crate::model::Id;

pub fn is_marked(db: &Connection, source: &Id, stamp: &str) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM import_marks WHERE source = ? AND stamp = ?")?.exists((source, stamp))
}

pub fn mark(tx: &Tx, source: &Id, stamp: &str) -> Result<()> {
    tx.prepare_cached("REPLACE INTO import_marks VALUES (?, ?)")?.execute((source, stamp)).map(drop)
}

/// Has the source read again.
pub(super) fn forget(tx: &Tx, source: &Id) -> Result<()> {
    tx.prepare_cached("DELETE FROM import_marks WHERE source = ?")?.execute([source]).map(drop)
}
