//! Reads across sessions. Only fixed text goes into the SQL; what users give is bound.

use regex::{Regex, RegexBuilder};
use rusqlite::functions::FunctionFlags;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Result, Row, ToSql};

use super::ratings::{self, record_columns};
use crate::feedback::{Category, Lifecycle, Millis, Rating, Record};
use crate::text::{Id, Text};

/// Conditions that a rating must all meet.
#[derive(Debug, Default)]
pub struct Selection {
    pub session: Option<Id>,
    pub workspace: Option<Id>,
    pub category: Option<Category>,
    pub model: Option<Text>,
    pub provider: Option<Text>,
    pub rating: Option<Rating>,
    pub has_note: bool,
    pub search: Option<Text>,
    /// Both ends are included.
    pub since: Option<Millis>,
    pub until: Option<Millis>,
}

/// A rating's place among the newest first. It never changes, so pages neither skip nor repeat.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub created_at: Millis,
    pub id: i64,
}

/// `holds(text, needle)`: whether the text has the needle, literally and in any case.
/// A scan needs no word breaks, so it finds Chinese words, and leaves no index terms to erase.
pub(super) fn register_functions(db: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    db.create_scalar_function("holds", 2, flags, |call| {
        let needle =
            call.get_or_create_aux(1, |needle| -> Result<Regex, Box<dyn std::error::Error + Send + Sync>> {
                Ok(RegexBuilder::new(&regex::escape(needle.as_str()?)).case_insensitive(true).build()?)
            })?;
        Ok(call.get_raw(0).as_str().is_ok_and(|text| needle.is_match(text)))
    })
}

#[derive(Default)]
struct Query<'a> {
    conditions: String,
    values: Vec<&'a dyn ToSql>,
}

impl<'a> Query<'a> {
    fn of(selection: &'a Selection) -> Self {
        Self::ignoring_until(selection).optional("created_at <= ?", &selection.until)
    }

    fn ignoring_until(selection: &'a Selection) -> Self {
        Self::default()
            .optional("session_id = ?", &selection.session)
            .optional("workspace = ?", &selection.workspace)
            .optional("category = ?", &selection.category)
            .optional("model = ?", &selection.model)
            .optional("provider = ?", &selection.provider)
            .optional("rating = ?", &selection.rating)
            .optional("created_at >= ?", &selection.since)
            .and(if selection.needs_note() { "note_id IS NOT NULL" } else { "TRUE" }, [])
            .optional("holds(text, ?)", &selection.search)
    }

    fn and<const N: usize>(mut self, condition: &str, values: [&'a dyn ToSql; N]) -> Self {
        self.conditions += " AND ";
        self.conditions += condition;
        self.values.extend(values);
        self
    }

    fn optional(self, condition: &str, value: &'a Option<impl ToSql>) -> Self {
        match value {
            Some(value) => self.and(condition, [value]),
            None => self,
        }
    }

    /// SQLite drops the join when nothing needs the note.
    fn run<T, C: FromIterator<T>>(
        self,
        db: &Connection,
        [columns, index, ending]: [&str; 3],
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<C> {
        let Self { conditions, values } = self;
        let sql = format!(
            "SELECT {columns} FROM ratings r {index} LEFT JOIN notes n ON n.id = note_id WHERE TRUE{conditions} {ending}"
        );
        db.prepare_cached(&sql)?.query_map(&*values, read)?.collect()
    }
}

const BY_TARGET: &str = "INDEXED BY ratings_by_target";

impl Selection {
    fn needs_note(&self) -> bool {
        self.has_note || self.search.is_some()
    }

    /// The index of the condition likeliest to be rare. Without statistics the planner would guess.
    fn narrowest_index(&self) -> Option<&'static str> {
        [
            (self.session.is_some(), BY_TARGET),
            (self.workspace.is_some(), "INDEXED BY ratings_by_workspace"),
            (self.category.is_some(), "INDEXED BY ratings_by_category"),
            (self.model.is_some(), "INDEXED BY ratings_by_model"),
            (self.provider.is_some(), "INDEXED BY ratings_by_provider"),
            (self.needs_note(), "INDEXED BY ratings_with_note"),
            (self.rating.is_some(), "INDEXED BY ratings_by_rating"),
        ]
        .into_iter()
        .find_map(|(applies, index)| applies.then_some(index))
    }
}

pub fn newest_first(
    db: &Connection,
    selection: &Selection,
    after: Option<Place>,
    limit: u32,
) -> Result<Vec<Record>> {
    // One upper bound, so that the index is entered at the page and not at `until`.
    let until = Place { created_at: selection.until.unwrap_or(Millis::MAX), id: i64::MAX };
    let after = after.filter(|after| after.created_at <= until.created_at).unwrap_or(until);
    let index = selection.narrowest_index().unwrap_or("INDEXED BY ratings_by_time");
    let ending = format!("ORDER BY created_at DESC, r.id DESC LIMIT {limit}");
    Query::ignoring_until(selection)
        .and("created_at <= ?", [&after.created_at])
        .and("(+created_at < ? OR +r.id < ?)", [&after.created_at, &after.id])
        .run(db, [record_columns!(), index, &ending], ratings::record)
}

/// In order of first creation.
pub fn oldest_first(db: &Connection, selection: &Selection, after: i64, limit: u32) -> Result<Vec<Record>> {
    let index = if selection.session.is_some() { BY_TARGET } else { "NOT INDEXED" };
    let ending = format!("ORDER BY r.id LIMIT {limit}");
    Query::of(selection).and("r.id > ?", [&after]).run(
        db,
        [record_columns!(), index, &ending],
        ratings::record,
    )
}

/// The selected ratings of the first session id that sorts after `after`, in order of first creation.
pub fn next_session(db: &Connection, selection: &Selection, after: &Id) -> Result<Vec<Record>> {
    let next: Vec<Id> = Query::of(selection).and("session_id > ?", [after]).run(
        db,
        ["session_id", BY_TARGET, "ORDER BY session_id LIMIT 1"],
        |row| row.get(0),
    )?;
    let Some(session) = next.first() else { return Ok(Vec::new()) };
    Query::of(selection).and("session_id = ?", [session]).run(
        db,
        [record_columns!(), BY_TARGET, "ORDER BY r.id"],
        ratings::record,
    )
}

pub fn count(db: &Connection, selection: &Selection) -> Result<u64> {
    let counts: Vec<i64> = Query::of(selection).run(db, ["count(*)", "", ""], |row| row.get(0))?;
    Ok(counts.iter().sum::<i64>().unsigned_abs())
}

/// Calls `visit` with each message id that is rated more than once, as after a fork.
pub fn repeated_messages(db: &Connection, selection: &Selection, mut visit: impl FnMut(Id)) -> Result<()> {
    let ending = "GROUP BY message_id HAVING count(*) > 1";
    Query::of(selection).run(db, ["message_id", "", ending], |row| row.get(0).map(&mut visit))
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    Model,
    Category,
    Workspace,
    CreatedAt,
}

/// Calls `visit` with one column of each selected rating, and whether the rating is positive.
/// Counting as the rows pass is several times faster than `GROUP BY`, which sorts them.
pub fn each_value(
    db: &Connection,
    selection: &Selection,
    column: Column,
    mut visit: impl FnMut(ValueRef, bool),
) -> Result<()> {
    let columns = format!("{}, rating = 'positive'", <&str>::from(column));
    Query::of(selection).run(db, [&columns, "", ""], |row| {
        visit(row.get_ref(0)?, row.get(1)?);
        Ok(())
    })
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

pub fn tombstones(db: &Connection) -> Result<Vec<(Lifecycle, Id, Millis)>> {
    db.prepare("SELECT session_id, session_created_at, workspace, message_id, deleted_at FROM tombstones")?
        .query_map([], |row| Ok((ratings::lifecycle(row, 0)?, row.get(3)?, row.get(4)?)))?
        .collect()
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
