//! Reads across sessions.

use std::collections::BTreeSet;

use rusqlite::{Connection, Result};

use super::ratings::{self, RECORD_COLUMNS};
use super::selection::{BY_TARGET, IS_TIED, Query};
use crate::model::{Id, Millis, Record, Selection};

/// A rating's `created_at` and `id`. No edit changes them, so pages neither skip nor repeat.
pub type Cursor = (Millis, i64);

pub fn cursor(record: &Record) -> Cursor {
    (record.item.created_at, record.id)
}

pub fn newest_first(
    db: &Connection,
    selection: &Selection,
    after: Option<Cursor>,
    limit: u32,
) -> Result<Vec<Record>> {
    // One upper bound, so that an index is entered at the page and not at `until`.
    let until = (selection.until.unwrap_or(Millis::MAX), i64::MAX);
    let (time, id) = after.map_or(until, |after| after.min(until));
    Query::from_start(selection)
        .and("created_at <= ? AND (+created_at < ? OR +r.id < ?)", [&time, &time, &id])
        .run(
            db,
            RECORD_COLUMNS,
            &format!("ORDER BY created_at DESC, r.id DESC LIMIT {limit}"),
            ratings::record,
        )
}

/// The next batch in order of first creation.
pub(super) fn oldest_first(db: &Connection, selection: &Selection, after: i64) -> Result<Vec<Record>> {
    let query = Query::of(selection).along("NOT INDEXED").and("r.id > ?", [&after]);
    query.run(db, RECORD_COLUMNS, "ORDER BY r.id LIMIT 1000", ratings::record)
}

/// The selected ratings of the first session id that sorts after `after`, in order of first creation.
pub(super) fn next_session(db: &Connection, selection: &Selection, after: &Id) -> Result<Vec<Record>> {
    let query = Query::of(selection).along(BY_TARGET).and("session_id > ?", [after]);
    let next: Vec<Id> = query.run(db, "session_id", "ORDER BY 1 LIMIT 1", |row| row.get(0))?;
    next.first().map_or(Ok(Vec::new()), |session| of_session(db, selection, session))
}

/// The selected ratings of one session id, in order of first creation.
pub fn of_session(db: &Connection, selection: &Selection, session: &Id) -> Result<Vec<Record>> {
    let query = Query::of(selection).along(BY_TARGET).and("session_id = ?", [session]);
    query.run(db, RECORD_COLUMNS, "ORDER BY r.id", ratings::record)
}

/// The rated sessions of each workspace that has a selected rating.
pub fn neighbours(db: &Connection, selection: &Selection) -> Result<BTreeSet<Id>> {
    let workspaces: Vec<Id> = Query::of(selection).run(db, "DISTINCT workspace", "", |row| row.get(0))?;
    let mut select = db.prepare("SELECT session_id FROM ratings WHERE workspace = ?")?;
    let mut sessions = BTreeSet::new();
    for workspace in workspaces {
        for session in select.query_map([workspace], |row| row.get(0))? {
            sessions.insert(session?);
        }
    }
    Ok(sessions)
}

pub(super) fn count(db: &Connection, selection: &Selection) -> Result<u64> {
    let counts: Vec<i64> = Query::of(selection).run(db, "count(*)", "", |row| row.get(0))?;
    Ok(counts.iter().sum::<i64>().unsigned_abs())
}

/// How many answers with a selected rating have no verdict: the owner has not rated them,
/// and the others are evenly split.
pub fn ties(db: &Connection, selection: &Selection) -> Result<u64> {
    if selection.filter.rater.is_some() {
        return Ok(0);
    }
    let every_rater = Selection { verdicts_only: false, ..selection.clone() };
    let ending = "GROUP BY session_id, session_created_at, workspace, message_id";
    let query = Query::of(&every_rater).along("INDEXED BY ratings_by_rater").and(IS_TIED, []);
    Ok(query.run::<_, Vec<_>>(db, "1", ending, |_| Ok(()))?.len() as u64)
}

/// The end of the change feed.
pub fn head(db: &Connection) -> Result<i64> {
    db.prepare_cached("SELECT coalesce(max(id), 0) FROM revisions")?.query_row([], |row| row.get(0))
}

pub fn sessions_changed(db: &Connection, after: i64, through: i64) -> Result<Vec<Id>> {
    db.prepare_cached(
        "SELECT DISTINCT coalesce(r.session_id, t.session_id) AS session FROM revisions v
         LEFT JOIN ratings r ON r.id = v.rating_id LEFT JOIN tombstones t ON t.rating_id = v.rating_id
         WHERE v.id > ? AND v.id <= ? AND session IS NOT NULL",
    )?
    .query_map([after, through], |row| row.get(0))?
    .collect()
}

pub(super) fn erased_since(db: &Connection, head: i64) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM revisions WHERE id > ? AND rating IS NULL")?.exists([head])
}

/// What SQLite finds wrong with the file, and the ratings that lack their note or their revision.
pub fn integrity_problems(db: &Connection) -> Result<Vec<String>> {
    db.prepare(
        "SELECT * FROM pragma_integrity_check WHERE integrity_check <> 'ok'
         UNION ALL
         SELECT 'rating ' || id || ' lacks its note or its revision' FROM ratings r
         WHERE note_id NOT IN (SELECT id FROM notes) AND note_id IS NOT NULL
            OR NOT EXISTS (SELECT 1 FROM revisions WHERE rating_id = r.id AND version = r.version)",
    )?
    .query_map([], |row| row.get(0))?
    .collect()
}
