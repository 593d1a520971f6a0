//! One rating at a time: reading, storing and erasure.
//!
//! Any error rolls the whole transaction back, so statements say `OR FAIL`. That spares SQLite the
//! journal it would otherwise keep to undo each one alone.

use itertools::Itertools;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::Tx;
use super::tombstones::{self, Tombstone};
use crate::model::{Author, Id, Item, Millis, Opinion, Origin, Record, Revision, Session, Text, WholeRating};

macro_rules! record_columns {
    () => {
        "r.*, text, (SELECT text FROM notes WHERE id = correction_id) AS correction"
    };
}

pub(super) const RECORD_COLUMNS: &str = record_columns!();

macro_rules! select {
    ($columns:expr, $condition:literal) => {
        concat!("SELECT ", $columns, " FROM ratings r LEFT JOIN notes n ON n.id = note_id WHERE ", $condition)
    };
}

fn opinion(row: &Row) -> Result<Opinion> {
    Ok(Opinion { rating: row.get("rating")?, note: row.get("text")?, category: row.get("category")? })
}

fn item(row: &Row) -> Result<Item> {
    let (created_at, updated_at) = (row.get("created_at")?, row.get("updated_at")?);
    Ok(Item {
        message_id: row.get("message_id")?,
        opinion: opinion(row)?,
        version: row.get("version")?,
        created_at,
        updated_at,
    })
}

fn session(row: &Row) -> Result<Session> {
    let (id, created_at) = (row.get("session_id")?, row.get("session_created_at")?);
    Ok(Session { id, created_at, workspace: row.get("workspace")? })
}

pub(super) fn record(row: &Row) -> Result<Record> {
    let origin = Origin { provider: row.get("provider")?, model: row.get("model")?, turn: row.get("turn")? };
    let (id, rater, correction) = (row.get("id")?, row.get("rater")?, row.get("correction")?);
    Ok(Record { id, session: session(row)?, rater, item: item(row)?, correction, origin })
}

/// The owner's ratings.
pub fn items(db: &Connection, session: &Session) -> Result<Vec<Item>> {
    db.prepare_cached(select!(
        "rating, text, category, created_at, updated_at, message_id, version",
        "session_id = ? AND session_created_at = ? AND workspace = ? AND rater = '' ORDER BY r.id"
    ))?
    .query_map((&session.id, session.created_at, &session.workspace), item)?
    .collect()
}

pub fn find(db: &Connection, session: &Session, message_id: &Id, rater: &Id) -> Result<Option<Record>> {
    Ok(of_message(db, session, message_id)?.into_iter().find(|record| record.rater == *rater))
}

/// Every rater's.
fn of_message(db: &Connection, session: &Session, message_id: &Id) -> Result<Vec<Record>> {
    db.prepare_cached(select!(
        record_columns!(),
        "session_id = ? AND session_created_at = ? AND workspace = ? AND message_id = ?"
    ))?
    .query_map((&session.id, session.created_at, &session.workspace, message_id), record)?
    .collect()
}

pub fn by_id(db: &Connection, id: i64) -> Result<Option<Record>> {
    db.prepare_cached(select!(record_columns!(), "r.id = ?"))?.query_row([id], record).optional()
}

/// In the order given, without those that are gone.
pub fn by_ids(db: &Connection, ids: impl IntoIterator<Item = i64>) -> Result<Vec<Record>> {
    ids.into_iter().filter_map(|id| by_id(db, id).transpose()).collect()
}

/// Every session with this id that has ratings. It hops through the index, from one to the next.
pub fn sessions_with_id(db: &Connection, id: &Id) -> Result<Vec<Session>> {
    // Any blob sorts after all text.
    let mut next = db.prepare_cached(
        "SELECT session_id, session_created_at, workspace FROM ratings
         WHERE session_id = ? AND (session_created_at, workspace, message_id) > (?, ?, x'')
         ORDER BY session_created_at, workspace LIMIT 1",
    )?;
    let (mut sessions, before_all) = (Vec::new(), Session { created_at: Millis::MIN, ..Session::default() });
    loop {
        let Session { created_at, workspace, .. } = sessions.last().unwrap_or(&before_all);
        match next.query_row((id, created_at, workspace), session).optional()? {
            Some(session) => sessions.push(session),
            None => return Ok(sessions),
        }
    }
}

/// The ratings of this message in any session with this id, the latest session's last.
pub fn of_answer(db: &Connection, session_id: &Id, message_id: &Id) -> Result<Vec<Record>> {
    let sessions = sessions_with_id(db, session_id)?;
    sessions.iter().map(|session| of_message(db, session, message_id)).flatten_ok().collect()
}

pub fn of_session(db: &Connection, session: &Session) -> Result<Vec<Record>> {
    db.prepare_cached(select!(
        record_columns!(),
        "session_id = ? AND session_created_at = ? AND workspace = ? ORDER BY r.id"
    ))?
    .query_map((&session.id, session.created_at, &session.workspace), record)?
    .collect()
}

pub fn whole(db: &Connection, record: Record) -> Result<WholeRating> {
    let revisions = db
        .prepare_cached(
            "SELECT version, rating, text, category, at, actor,
                 (SELECT text FROM notes WHERE id = correction_id) AS correction
             FROM revisions v LEFT JOIN notes n ON n.id = note_id WHERE rating_id = ? AND version NOTNULL
             ORDER BY version = ?, at, v.id",
        )?
        .query_map((record.id, &record.item.version), |row| {
            let (version, at, actor) = (row.get("version")?, row.get("at")?, row.get("actor")?);
            Ok(Revision { version, at, actor, opinion: opinion(row)?, correction: row.get("correction")? })
        })?
        .collect::<Result<_>>()?;
    Ok(WholeRating { record, revisions })
}

/// Stores a rating under `id`, or else under a new one, which it returns.
pub(super) fn create(
    tx: &Tx,
    id: Option<i64>,
    WholeRating { record, revisions }: &WholeRating,
) -> Result<i64> {
    let Record { session, rater, item, correction, origin: Origin { provider, model, turn }, .. } = record;
    let Item { message_id, opinion: Opinion { rating, note, category }, version, created_at, updated_at } =
        item;
    let (note_id, correction_id) = (keep_text(tx, None, note)?, keep_text(tx, None, correction)?);
    let target = params![id, session.id, session.created_at, session.workspace, message_id, rater];
    let state = params![rating, note_id, category, correction_id, version, created_at, updated_at];
    let id = tx
        .prepare_cached(
            "INSERT OR FAIL INTO ratings (id, session_id, session_created_at, workspace, message_id, rater,
                 rating, note_id, category, correction_id, version, created_at, updated_at, provider, model, turn)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?
        .insert(&*[target, state, params![provider, model, turn]].concat())?;
    revisions.iter().try_for_each(|revision| add_revision(tx, id, revision))?;
    Ok(id)
}

/// Adds to the history alone.
pub(super) fn add_revision(tx: &Tx, id: i64, revision: &Revision) -> Result<()> {
    let Revision { version, at, actor, opinion: Opinion { rating, note, category }, correction } = revision;
    let (note_id, correction_id) = (keep_text(tx, Some(id), note)?, keep_text(tx, Some(id), correction)?);
    tx.prepare_cached(
        "INSERT OR FAIL INTO revisions (rating_id, at, actor, version, rating, category, note_id, correction_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )?
    .execute((id, at, actor, version, rating, category, note_id, correction_id))
    .map(drop)
}

/// Makes one of the rating's revisions its state.
pub(super) fn make_current(tx: &Tx, id: i64, version: &Text) -> Result<()> {
    let sql = "UPDATE OR FAIL ratings SET (rating, note_id, category, correction_id, version, updated_at) = (
                   SELECT rating, note_id, category, correction_id, version, max(at, ratings.created_at)
                   FROM revisions WHERE rating_id = ?1 AND version = ?2 ORDER BY id DESC LIMIT 1
               ) WHERE id = ?1";
    tx.prepare_cached(sql)?.execute((id, version)).map(drop)
}

/// Tells watchers of a change that is not a revision.
pub(super) fn touch(tx: &Tx, id: i64) -> Result<()> {
    add_to_feed(tx, id, &Author::default()).map(drop)
}

fn add_to_feed(tx: &Tx, id: i64, author: &Author) -> Result<i64> {
    tx.prepare_cached("INSERT OR FAIL INTO revisions (rating_id, at, actor) VALUES (?, ?, ?)")?.insert((
        id,
        author.now,
        &author.actor,
    ))
}

/// Stores a note or a correction, unless the rating has that text already. Ratings never share one.
fn keep_text(tx: &Tx, rating_id: Option<i64>, text: &Option<Text>) -> Result<Option<i64>> {
    let Some(text) = text else { return Ok(None) };
    let mut same = tx.prepare_cached(
        "SELECT n.id FROM ratings r JOIN notes n ON n.id IN (note_id, correction_id) WHERE r.id = ? AND text = ?",
    )?;
    match same.query_row((rating_id, text), |row| row.get(0)).optional()? {
        Some(kept) => Ok(kept),
        None => tx.prepare_cached("INSERT OR FAIL INTO notes (text) VALUES (?)")?.insert([text]).map(Some),
    }
}

/// Erases a rating and its history, and leaves a tombstone.
pub fn erase(tx: &Tx, Record { id, session, rater, item, .. }: &Record, author: &Author) -> Result<()> {
    let versions = tx
        .prepare_cached("SELECT version FROM revisions WHERE rating_id = ? AND version NOTNULL")?
        .query_map([id], |row| row.get(0))?
        .collect::<Result<_>>()?;
    let (session, message_id, rater) = (session.clone(), item.message_id.clone(), rater.clone());
    tombstones::add(
        tx,
        &Tombstone { session, message_id, rater, versions, deleted_at: author.now },
        Some(*id),
    )?;
    remove(tx, *id, author)
}

/// Takes a rating's rows away, and overwrites its notes and corrections.
pub(super) fn remove(tx: &Tx, id: i64, author: &Author) -> Result<()> {
    tx.prepare_cached(
        "UPDATE notes SET text = CAST(zeroblob(octet_length(text)) AS TEXT)
         WHERE id IN (SELECT note_id FROM revisions WHERE rating_id = ?1
                      UNION SELECT correction_id FROM revisions WHERE rating_id = ?1)",
    )?
    .execute([id])?;
    // Added before the others go, so that ids in the feed only ever rise.
    let deletion = add_to_feed(tx, id, author)?;
    tx.prepare_cached("DELETE FROM revisions WHERE rating_id = ? AND id < ?")?.execute([id, deletion])?;
    tx.prepare_cached("DELETE FROM ratings WHERE id = ?")?.execute([id])?;
    tx.prepare_cached("DELETE FROM turns WHERE rating_id = ?")?.execute([id])?;
    tx.prepare_cached("DELETE FROM prompts WHERE rating_id = ?")?.execute([id])?;
    tx.erased.set(true);
    Ok(())
}

/// The session's ratings that were imported without their answer's model.
pub fn without_origin(db: &Connection, session: &Session) -> Result<Vec<Record>> {
    db.prepare_cached(concat!(
        "SELECT ",
        record_columns!(),
        " FROM ratings r INDEXED BY ratings_without_origin LEFT JOIN notes n ON n.id = note_id
         WHERE model IS NULL AND session_id = ? AND session_created_at = ? AND workspace = ?",
    ))?
    .query_map((&session.id, session.created_at, &session.workspace), record)?
    .collect()
}

pub fn set_origin(tx: &Tx, id: i64, Origin { provider, model, turn }: &Origin) -> Result<()> {
    let mut fill = tx.prepare_cached(
        "UPDATE OR FAIL ratings SET provider = ?, model = ?, turn = ? WHERE id = ? AND model ISNULL",
    )?;
    if fill.execute((provider, model, turn, id))? > 0 { touch(tx, id) } else { Ok(()) }
}

pub(super) fn set_workspace(tx: &Tx, id: i64, workspace: &Id) -> Result<()> {
    tx.prepare_cached("UPDATE OR FAIL ratings SET workspace = ? WHERE id = ?")?.execute((workspace, id))?;
    touch(tx, id)
}
