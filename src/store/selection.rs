//! Which ratings a query is about, and that as SQL. Only fixed text goes into it; what users give is bound.

use regex::{Regex, RegexBuilder};
use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Result, Row, ToSql};

use crate::feedback::{Category, Millis, Rating};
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

// Without statistics the planner would guess at an index, so each query names one.
impl Selection {
    pub(super) fn needs_note(&self) -> bool {
        self.has_note || self.search.is_some()
    }

    /// The narrowest index that is in order of time, and so passes over the table in order too.
    pub(super) fn timeline(&self) -> &'static str {
        match self.workspace {
            Some(_) => "INDEXED BY ratings_by_workspace",
            None if self.needs_note() => "INDEXED BY ratings_with_note",
            None => "INDEXED BY ratings_by_time",
        }
    }

    /// Whether some kinds of rating on that timeline are not selected.
    pub(super) fn sifts_timeline(&self) -> bool {
        let Self { provider, model, category, rating, workspace, .. } = self;
        provider.is_some()
            || model.is_some()
            || category.is_some()
            || rating.is_some()
            || (workspace.is_some() && self.needs_note())
    }

    /// For reading whole rows, in any order.
    pub(super) fn index_for_rows(&self) -> &'static str {
        if self.session.is_some() { BY_TARGET } else { "NOT INDEXED" }
    }

    /// For counting. Unless notes are asked about, the index of kinds spares reading the table.
    pub(super) fn index_for_counts(&self) -> &'static str {
        match self {
            Self { session: Some(_), .. } => BY_TARGET,
            _ if self.needs_note() => self.timeline(),
            Self { since: Some(_), workspace: None, .. } => self.timeline(),
            _ => "INDEXED BY ratings_by_workspace_and_kind",
        }
    }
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
pub(super) struct Query<'a> {
    conditions: String,
    values: Vec<&'a dyn ToSql>,
}

impl<'a> Query<'a> {
    pub fn of(selection: &'a Selection) -> Self {
        Self::at_any_time(selection)
            .optional("created_at >= ?", &selection.since)
            .optional("created_at <= ?", &selection.until)
    }

    pub fn at_any_time(selection: &'a Selection) -> Self {
        Self::default()
            .optional("session_id = ?", &selection.session)
            .optional("workspace = ?", &selection.workspace)
            .optional("category = ?", &selection.category)
            .optional("model = ?", &selection.model)
            .optional("provider = ?", &selection.provider)
            .optional("rating = ?", &selection.rating)
            .with_note(selection.needs_note())
            .optional("holds(text, ?)", &selection.search)
    }

    pub fn with_note(self, needed: bool) -> Self {
        if needed { self.and("note_id IS NOT NULL", []) } else { self }
    }

    pub fn and<const N: usize>(mut self, condition: &str, values: [&'a dyn ToSql; N]) -> Self {
        self.conditions += " AND ";
        self.conditions += condition;
        self.values.extend(values);
        self
    }

    pub fn optional(self, condition: &str, value: &'a Option<impl ToSql>) -> Self {
        match value {
            Some(value) => self.and(condition, [value]),
            None => self,
        }
    }

    /// SQLite drops the join when nothing needs the note.
    pub fn run<T, C: FromIterator<T>>(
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

pub(super) const BY_TARGET: &str = "INDEXED BY ratings_by_target";
