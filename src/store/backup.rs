//! A consistent copy of the database.

use std::io::Write;

use super::Snapshot;
use super::files::{WAL_FLAGS, WITHOUT_WAL};
use crate::{Fault, Result};

/// Writes the snapshot as a database file, and returns the number of its ratings.
/// Writers in any process carry on meanwhile.
pub fn write(snapshot: &Snapshot, mut file: impl Write) -> Result<u64> {
    let written = snapshot.read(|db| {
        let mut select = db.prepare("SELECT pgno = 1 AS is_first, data FROM sqlite_dbpage ORDER BY pgno")?;
        let mut pages = select.query([])?;
        while let Some(row) = pages.next()? {
            let mut page: Vec<u8> = row.get("data")?;
            // One file that opens anywhere, read-only media included.
            if row.get("is_first")? {
                page[WAL_FLAGS].copy_from_slice(&WITHOUT_WAL);
            }
            if let Err(error) = file.write_all(&page) {
                return Ok(Err(error));
            }
        }
        Ok(file.flush())
    })?;
    written.map_err(Fault::io("the backup"))?;
    snapshot.count(&Default::default())
}
