//! A selection as SQL. Only fixed text goes into it; what users give is bound.

use regex::{Regex, RegexBuilder};
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Result, Row, ToSql};

use crate::model::{Filter, Selection, Tag};

/// `holds(text, needle)`: whether the text has the needle, literally and in any case.
/// A scan needs no word breaks, so it finds Chinese words, and leaves no index terms to erase.
pub(super) fn register_functions(db: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    // `IN` would build an index of the ids for every statement, and an export runs one for each session.
    db.create_scalar_function("among", 2, flags, |call| {
        let (ids, _) = call.get_raw(1).as_blob()?.as_chunks();
        Ok(ids.binary_search(&call.get::<i64>(0)?.to_be_bytes()).is_ok())
    })?;
    db.create_scalar_function("tagged", 2, flags, |call| {
        let (note, wanted) = (call.get_raw(0).as_str().unwrap_or_default(), call.get_raw(1).as_str()?);
        Ok(Tag::all_in(note).iter().any(|tag| tag.as_str() == wanted))
    })?;
    db.create_scalar_function("holds", 2, flags, |call| {
        let needle =
            call.get_or_create_aux(1, |needle| -> Result<Regex, Box<dyn std::error::Error + Send + Sync>> {
                Ok(RegexBuilder::new(&regex::escape(needle.as_str()?)).case_insensitive(true).build()?)
            })?;
        Ok(call.get_raw(0).as_str().is_ok_and(|text| needle.is_match(text)))
    })
}

/// A subquery over all the ratings `o` of the answer that `r` rates.
macro_rules! over_its_answer {
    ($columns:literal) => {
        concat!(
            "(SELECT ",
            $columns,
            " FROM ratings o WHERE (o.session_id, o.session_created_at, o.workspace, o.message_id)
                                 = (r.session_id, r.session_created_at, r.workspace, r.message_id))"
        )
    };
}

/// Of a majority's ratings the first stands for all, or the first that has a correction.
const IS_VERDICT: &str = concat!(
    "(r.rater = '' OR r.id = ",
    over_its_answer!(
        "iif(min(o.rater) <> '' AND sum(iif(o.rating = r.rating, 1, -1)) > 0,
             coalesce(min(o.id) FILTER (WHERE o.rating = r.rating AND o.correction_id NOTNULL),
                      min(o.id) FILTER (WHERE o.rating = r.rating)),
             NULL)"
    ),
    ")"
);
const IS_DISPUTED: &str = over_its_answer!("min(o.rating) <> max(o.rating)");
pub(super) const IS_TIED: &str = concat!(
    "r.rater <> '' AND ",
    over_its_answer!("min(o.rater) <> '' AND sum(iif(o.rating = 'positive', 1, -1)) = 0")
);

pub(super) struct Query<'a> {
    index: &'static str,
    conditions: String,
    values: Vec<&'a dyn ToSql>,
}

impl<'a> Query<'a> {
    pub fn of(selection: &'a Selection) -> Self {
        Self::from_start(selection).optional("created_at <= ?", &selection.until)
    }

    /// Leaves the end of the period to the caller.
    pub fn from_start(Selection { filter, since, among, verdicts_only, .. }: &'a Selection) -> Self {
        let Filter { session, workspace, category, model, provider, rating, has_note, search, .. } = filter;
        // Without statistics the planner cannot know that a session has the fewest ratings.
        let index = if session.is_some() { BY_TARGET } else { "" };
        Self { index, conditions: String::new(), values: Vec::new() }
            .when(*has_note || search.is_some(), "note_id NOTNULL")
            .when(*verdicts_only, IS_VERDICT)
            .when(filter.disputed, IS_DISPUTED)
            // Lets SQLite use the index of other raters.
            .when(filter.rater.as_ref().is_some_and(|rater| !rater.is_empty()), "rater <> ''")
            .optional("rater = ?", &filter.rater)
            .optional("session_id = ?", session)
            .optional("workspace = ?", workspace)
            .optional("category = ?", category)
            .optional("model = ?", model)
            .optional("provider = ?", provider)
            .optional("rating = ?", rating)
            .optional("created_at >= ?", since)
            .optional("holds(text, ?)", search)
            .optional("note_id NOTNULL AND tagged(text, ?)", &filter.tag)
            .optional("among(r.id, ?)", among)
    }

    /// For a walk in batches, each of which would otherwise sort all that is selected.
    pub fn along(self, index: &'static str) -> Self {
        if self.index.is_empty() { Self { index, ..self } } else { self }
    }

    pub fn and<const N: usize>(mut self, condition: &str, values: [&'a dyn ToSql; N]) -> Self {
        self.conditions += " AND ";
        self.conditions += condition;
        self.values.extend(values);
        self
    }

    fn when(self, applies: bool, condition: &str) -> Self {
        if applies { self.and(condition, []) } else { self }
    }

    pub fn optional(self, condition: &str, value: &'a Option<impl ToSql>) -> Self {
        match value {
            Some(value) => self.and(condition, [value]),
            None => self,
        }
    }

    /// SQLite drops each join that nothing needs.
    pub fn run<T, C: FromIterator<T>>(
        self,
        db: &Connection,
        columns: &str,
        ending: &str,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<C> {
        let Self { index, conditions, values } = self;
        let sql = format!(
            "SELECT {columns} FROM ratings r {index} LEFT JOIN notes n ON n.id = note_id
             LEFT JOIN turns t ON t.rating_id = r.id WHERE TRUE{conditions} {ending}"
        );
        db.prepare_cached(&sql)?.query_map(&*values, read)?.collect()
    }
}

pub(super) const BY_TARGET: &str = "INDEXED BY ratings_by_target";
