//! One rating at a time: reading, compare-and-set, and erasure.
//!
//! Any error rolls the whole transaction back, so statements say `OR FAIL`. That spares SQLite the
//! journal it would otherwise keep to undo each one alone.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use uuid::Uuid;

use super::Tx;
use crate::feedback::{Author, Item, Lifecycle, Millis, Opinion, Origin, Outcome, Record, Refusal, Revision};
use crate::text::{Id, Text};

macro_rules! item_columns {
    () => {
        "message_id, rating, text, category, version, created_at, updated_at"
    };
}

/// What [`record`] reads.
macro_rules! record_columns {
    () => {
        concat!(
            $crate::store::ratings::item_columns!(),
            ", r.id, session_id, session_created_at, workspace, provider, model, turn"
        )
    };
}

macro_rules! select {
    ($columns:expr, $condition:literal) => {
        concat!("SELECT ", $columns, " FROM ratings r LEFT JOIN notes n ON n.id = note_id WHERE ", $condition)
    };
}

pub(super) use {item_columns, record_columns};

fn opinion(row: &Row) -> Result<Opinion> {
    Ok(Opinion { rating: row.get(1)?, note: row.get(2)?, category: row.get(3)? })
}

fn item(row: &Row) -> Result<Item> {
    let (version, created_at, updated_at) = (row.get(4)?, row.get(5)?, row.get(6)?);
    Ok(Item { message_id: row.get(0)?, opinion: opinion(row)?, version, created_at, updated_at })
}

pub(super) fn lifecycle(row: &Row, first: usize) -> Result<Lifecycle> {
    Ok(Lifecycle { id: row.get(first)?, created_at: row.get(first + 1)?, workspace: row.get(first + 2)? })
}

pub(super) fn record(row: &Row) -> Result<Record> {
    let origin = Origin { provider: row.get(11)?, model: row.get(12)?, turn: row.get(13)? };
    Ok(Record { id: row.get(7)?, session: lifecycle(row, 8)?, item: item(row)?, origin })
}

/// The parameters `?1` to `?4` of a statement about one answer.
pub(super) fn target<'a>(session: &'a Lifecycle, message_id: &'a Id) -> (&'a Id, Millis, &'a Id, &'a Id) {
    (&session.id, session.created_at, &session.workspace, message_id)
}

pub fn items(db: &Connection, session: &Lifecycle) -> Result<Vec<Item>> {
    db.prepare_cached(select!(
        item_columns!(),
        "session_id = ? AND session_created_at = ? AND workspace = ? ORDER BY r.id"
    ))?
    .query_map((&session.id, session.created_at, &session.workspace), item)?
    .collect()
}

pub fn find(db: &Connection, session: &Lifecycle, message_id: &Id) -> Result<Option<Record>> {
    db.prepare_cached(select!(
        record_columns!(),
        "session_id = ? AND session_created_at = ? AND workspace = ? AND message_id = ?"
    ))?
    .query_row(target(session, message_id), record)
    .optional()
}

pub fn by_id(db: &Connection, id: i64) -> Result<Option<Record>> {
    db.prepare_cached(select!(record_columns!(), "r.id = ?"))?.query_row([id], record).optional()
}

/// Oldest first, and the current one last.
pub fn revisions(db: &Connection, id: i64) -> Result<Vec<Revision>> {
    db.prepare_cached(
        "SELECT version, rating, text, category, at, actor
         FROM revisions v LEFT JOIN notes n ON n.id = note_id WHERE rating_id = ?1
         ORDER BY at, version = (SELECT version FROM ratings WHERE id = ?1), v.id",
    )?
    .query_map([id], |row| {
        Ok(Revision { version: row.get(0)?, opinion: opinion(row)?, at: row.get(4)?, actor: row.get(5)? })
    })?
    .collect()
}

pub struct Put {
    pub lifecycle: Lifecycle,
    pub message_id: Id,
    pub opinion: Opinion,
    pub origin: Origin,
    pub if_version: Option<Text>,
    pub author: Author,
}

pub struct Saved {
    pub item: Item,
    pub changed: bool,
}

pub fn put(tx: &Tx, put: Put) -> Result<Outcome<Saved>> {
    let Put { lifecycle, message_id, opinion, origin, if_version, author: Author { actor, now } } = put;
    let (id, created_at, at) = match find(tx, &lifecycle, &message_id)? {
        current if current.as_ref().map(|current| &current.item.version) != if_version.as_ref() => {
            return Ok(Err(Refusal::VersionConflict { current: current.map(|current| current.item.into()) }));
        }
        Some(Record { item, .. }) if item.opinion == opinion => {
            return Ok(Ok(Saved { item, changed: false }));
        }
        Some(Record { id, item, .. }) => (Some(id), item.created_at, now.max(item.updated_at)),
        None => (None, now, now),
    };
    let revision = Revision { version: Text(Uuid::new_v4().to_string()), at, actor, opinion };
    match id {
        Some(id) => revise(tx, id, &revision)?,
        None => drop(create(tx, &lifecycle, &message_id, &origin, created_at, &revision)?),
    }
    let Revision { version, opinion, .. } = revision;
    Ok(Ok(Saved { item: Item { message_id, opinion, version, created_at, updated_at: at }, changed: true }))
}

pub(super) fn create(
    tx: &Tx,
    session: &Lifecycle,
    message_id: &Id,
    origin: &Origin,
    created_at: Millis,
    revision: &Revision,
) -> Result<i64> {
    let (Lifecycle { id, workspace, .. }, Origin { provider, model, turn }) = (session, origin);
    let Revision { version, at, opinion: Opinion { rating, note, category }, .. } = revision;
    let note_id = keep_note(tx, None, note.as_ref())?;
    let rating_id = tx
        .prepare_cached(
            "INSERT OR FAIL INTO ratings (session_id, session_created_at, workspace, message_id, provider, model, turn,
                                  rating, note_id, category, version, created_at, updated_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(params![
            id, session.created_at, workspace, message_id, provider, model, turn, rating, note_id, category, version, created_at, at
        ])?;
    insert_revision(tx, rating_id, revision, note_id)?;
    Ok(rating_id)
}

/// Makes `revision` the rating's current state.
pub(super) fn revise(tx: &Tx, id: i64, revision: &Revision) -> Result<()> {
    let Revision { version, at, opinion: Opinion { rating, category, .. }, .. } = revision;
    let note_id = add_revision(tx, id, revision)?;
    tx.prepare_cached(
        "UPDATE OR FAIL ratings SET rating = ?, note_id = ?, category = ?, version = ?, updated_at = ? WHERE id = ?",
    )?
    .execute((rating, note_id, category, version, at, id))
    .map(drop)
}

/// Adds to the history alone. Returns the id of the revision's note.
pub(super) fn add_revision(tx: &Tx, id: i64, revision: &Revision) -> Result<Option<i64>> {
    let note_id = keep_note(tx, Some(id), revision.opinion.note.as_ref())?;
    insert_revision(tx, id, revision, note_id)?;
    Ok(note_id)
}

fn insert_revision(tx: &Tx, id: i64, revision: &Revision, note_id: Option<i64>) -> Result<()> {
    let Revision { version, at, actor, opinion: Opinion { rating, category, .. } } = revision;
    tx.prepare_cached(
        "INSERT OR FAIL INTO revisions (rating_id, at, actor, version, rating, category, note_id) VALUES (?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute((id, at, actor, version, rating, category, note_id))
    .map(drop)
}

/// Stores a note, unless it is the one that the rating has already. Ratings never share one.
fn keep_note(tx: &Tx, rating_id: Option<i64>, note: Option<&Text>) -> Result<Option<i64>> {
    let Some(note) = note else { return Ok(None) };
    if let Some(id) = rating_id {
        let mut same = tx.prepare_cached(select!("note_id", "r.id = ? AND text = ?"))?;
        if let Some(kept) = same.query_row((id, note), |row| row.get(0)).optional()? {
            return Ok(kept);
        }
    }
    tx.prepare_cached("INSERT OR FAIL INTO notes (text) VALUES (?)")?.insert([note]).map(Some)
}

/// Erases a rating and its history, and leaves a tombstone.
pub fn erase(tx: &Tx, record: &Record, author: &Author) -> Result<()> {
    // A deletion is never older than what it deleted, or an import could undo it.
    let (id, at) = (record.id, author.now.max(record.item.updated_at));
    tx.prepare_cached(
        "UPDATE notes SET text = CAST(zeroblob(octet_length(text)) AS TEXT)
         WHERE id IN (SELECT note_id FROM revisions WHERE rating_id = ?)",
    )?
    .execute([id])?;
    // Inserted before the others go, so that ids in the feed only ever rise.
    let deletion = tx
        .prepare_cached("INSERT OR FAIL INTO revisions (rating_id, at, actor) VALUES (?, ?, ?)")?
        .insert((id, at, &author.actor))?;
    tx.prepare_cached("DELETE FROM revisions WHERE rating_id = ? AND id < ?")?.execute([id, deletion])?;
    tx.prepare_cached("DELETE FROM ratings WHERE id = ?")?.execute([id])?;
    tx.erased.set(true);
    bury(tx, &record.session, &record.item.message_id, at, Some(id))
}

pub(super) fn bury(
    tx: &Tx,
    session: &Lifecycle,
    message_id: &Id,
    at: Millis,
    rating_id: Option<i64>,
) -> Result<()> {
    tx.prepare_cached(
        "INSERT OR FAIL INTO tombstones VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
         SET deleted_at = max(deleted_at, excluded.deleted_at), rating_id = coalesce(excluded.rating_id, rating_id)",
    )?
    .execute((&session.id, session.created_at, &session.workspace, message_id, at, rating_id))
    .map(drop)
}

/// The session's ratings that were imported without their answer's model.
pub fn without_origin(db: &Connection, session: &Lifecycle) -> Result<Vec<(i64, Id)>> {
    db.prepare_cached(
        "SELECT id, message_id FROM ratings INDEXED BY ratings_without_origin
         WHERE model IS NULL AND session_id = ? AND session_created_at = ? AND workspace = ?",
    )?
    .query_map((&session.id, session.created_at, &session.workspace), |row| row.try_into())?
    .collect()
}

pub fn set_origin(tx: &Tx, id: i64, origin: &Origin) -> Result<()> {
    tx.prepare_cached("UPDATE OR FAIL ratings SET provider = ?, model = ?, turn = ? WHERE id = ?")?
        .execute((&origin.provider, &origin.model, origin.turn, id))
        .map(drop)
}
