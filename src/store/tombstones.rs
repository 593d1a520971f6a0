//! What remains of an erased rating: which versions it had, and no word of them.

use rusqlite::{Connection, OptionalExtension, Result};

use super::Tx;
use crate::model::{Id, Millis, Record, Revision, Session, Text};

/// It holds under any workspace, since a session can be moved.
#[derive(Debug)]
pub struct Tombstone {
    pub session: Session,
    pub message_id: Id,
    pub rater: Id,
    pub versions: Vec<Text>,
    pub deleted_at: Millis,
}

/// `rating_id` is that of the rating, if it was erased in this database.
pub(super) fn add(tx: &Tx, tombstone: &Tombstone, rating_id: Option<i64>) -> Result<()> {
    let Tombstone { session, message_id, rater, versions, deleted_at } = tombstone;
    let mut insert = tx.prepare_cached(
        "INSERT OR FAIL INTO tombstones VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
         SET deleted_at = max(deleted_at, excluded.deleted_at), rating_id = coalesce(excluded.rating_id, rating_id)",
    )?;
    versions.iter().try_for_each(|version| {
        insert
            .execute((&session.id, session.created_at, message_id, version, rater, deleted_at, rating_id))
            .map(drop)
    })
}

/// Whether this version of the rating, made at that time, was erased.
pub(super) fn covers(
    db: &Connection,
    Record { session, rater, item, .. }: &Record,
    revision: &Revision,
) -> Result<bool> {
    db.prepare_cached(
        "SELECT 1 FROM tombstones WHERE session_id = ?1 AND session_created_at = ?2 AND message_id = ?3
         AND version IN (?4, '') AND (version = ?4 OR (deleted_at >= ?5 AND rater = ?6))",
    )?
    .exists((&session.id, session.created_at, &item.message_id, &revision.version, revision.at, rater))
}

/// The rater who had this version of the rating, if it was erased.
pub(super) fn former_rater(
    db: &Connection,
    Record { session, item, .. }: &Record,
    version: &Text,
) -> Result<Option<Id>> {
    db.prepare_cached(
        "SELECT rater FROM tombstones WHERE session_id = ? AND session_created_at = ? AND message_id = ? AND version = ?",
    )?
    .query_row((&session.id, session.created_at, &item.message_id, version), |row| row.get(0))
    .optional()
}

/// The id that the rating had, if this version of it was erased in this database.
pub(super) fn former_id(db: &Connection, Record { session, item, .. }: &Record) -> Result<Option<i64>> {
    db.prepare_cached(
        "SELECT rating_id FROM tombstones
         WHERE session_id = ? AND session_created_at = ? AND message_id = ? AND version = ?
         AND rating_id NOTNULL AND rating_id NOT IN (SELECT id FROM ratings)",
    )?
    .query_row((&session.id, session.created_at, &item.message_id, &item.version), |row| row.get(0))
    .optional()
}

pub fn all(db: &Connection) -> Result<Vec<Tombstone>> {
    db.prepare("SELECT * FROM tombstones")?
        .query_map([], |row| {
            let (id, created_at) = (row.get("session_id")?, row.get("session_created_at")?);
            Ok(Tombstone {
                session: Session { id, created_at, workspace: Id::default() },
                message_id: row.get("message_id")?,
                rater: row.get("rater")?,
                versions: vec![row.get("version")?],
                deleted_at: row.get("deleted_at")?,
            })
        })?
        .collect()
}
