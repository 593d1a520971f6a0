//! A page of ratings, newest first, at a cost that does not depend on how many are stored.
//!
//! Most filters fill a page from the latest ratings, so those are tried first. For the others, ratings
//! are of one *kind* if they have the same provider, model, category and rating, and all or none have a
//! note. Each model of each provider has at most 32 kinds, and an index keeps each kind in order of
//! time. So a page is a merge of the newest of each selected kind, however rarely the filters meet.

use rusqlite::{Connection, Result, named_params};

use super::ratings::{self, record_columns};
use super::selection::{BY_TARGET, Query, Selection};
use crate::feedback::{Millis, Record};
use crate::wire;

/// The first try reads this many of the latest ratings, and two more for each row of the page.
const TRIED: u32 = 100;
/// The second reads this many times more, and is made only if that looks like enough.
const FURTHER: u32 = 8;
/// A search reads all the notes of the selected kinds if they are fewer than this. More lie so
/// scattered that it is faster to pass over the notes in order.
const FEW_NOTES: usize = 2000;

/// A rating's place among the newest first. It never changes, so pages neither skip nor repeat.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub created_at: Millis,
    pub id: i64,
}

struct Page<'a> {
    db: &'a Connection,
    selection: &'a Selection,
    after: Place,
    limit: u32,
}

pub fn newest_first(
    db: &Connection,
    selection: &Selection,
    after: Option<Place>,
    limit: u32,
) -> Result<Vec<Record>> {
    // One upper bound, so that an index is entered at the page and not at `until`.
    let until = Place { created_at: selection.until.unwrap_or(Millis::MAX), id: i64::MAX };
    let after = after.filter(|after| after.created_at <= until.created_at).unwrap_or(until);
    let page = Page { db, selection, after, limit };
    let since = selection.since.unwrap_or(Millis::MIN);
    if selection.session.is_some() {
        return page.read(BY_TARGET, since, None);
    } else if !selection.sifts_timeline() {
        return page.read(selection.timeline(), since, None);
    }

    // One model has so few kinds that merging them is the quicker way.
    if selection.model.is_none()
        && let Some(ratings) = page.among_latest(since)?
    {
        return Ok(ratings);
    }
    match page.candidates(since)? {
        Some(ids) => page.read("NOT INDEXED", since, Some(wire::json(&ids))),
        None => page.read(selection.timeline(), since, None),
    }
}

impl Page<'_> {
    /// The page, if the latest ratings fill it or are all that there are.
    fn among_latest(&self, since: Millis) -> Result<Option<Vec<Record>>> {
        let first_try = TRIED + 2 * self.limit;
        for tried in [first_try, first_try * FURTHER] {
            let untried = self.first_untried(tried)?.filter(|&untried| untried >= since);
            let ratings =
                self.read(self.selection.timeline(), untried.map_or(since, |at| at.saturating_add(1)), None)?;
            let found = ratings.len() as u32;
            if untried.is_none() || found == self.limit {
                return Ok(Some(ratings));
            } else if found * FURTHER < self.limit {
                break;
            }
        }
        Ok(None)
    }

    /// The time of the rating that follows the first `tried` on the timeline.
    fn first_untried(&self, tried: u32) -> Result<Option<Millis>> {
        let Self { db, selection, after, .. } = self;
        let on_timeline = match &selection.workspace {
            Some(workspace) => Query::default().and("workspace = ?", [workspace]),
            None => Query::default().with_note(selection.needs_note()),
        };
        let ending = format!("ORDER BY created_at DESC LIMIT 1 OFFSET {tried}");
        let times: Vec<Millis> = on_timeline.and("created_at <= ?", [&after.created_at]).run(
            db,
            ["created_at", selection.timeline(), &ending],
            |row| row.get(0),
        )?;
        Ok(times.first().copied())
    }

    /// `among` is a JSON array of ids.
    fn read(&self, index: &str, since: Millis, among: Option<String>) -> Result<Vec<Record>> {
        let Self { db, selection, after, limit } = self;
        let ending = format!("ORDER BY created_at DESC, r.id DESC LIMIT {limit}");
        Query::at_any_time(selection)
            .optional("r.id IN (SELECT value FROM json_each(?))", &among)
            .and("created_at BETWEEN ? AND ?", [&since, &after.created_at])
            .and("(+created_at < ? OR +r.id < ?)", [&after.created_at, &after.id])
            .run(db, [record_columns!(), index, &ending], ratings::record)
    }

    /// Ids that include the page's, unless there are too many notes to search.
    fn candidates(&self, since: Millis) -> Result<Option<Vec<i64>>> {
        if self.selection.search.is_some() {
            let ids = self.of_selected_kinds(since, &format!("LIMIT {FEW_NOTES}"))?;
            return Ok((ids.len() < FEW_NOTES).then_some(ids));
        }
        // SQLite leaves a kind at the first of its ratings that is too old for the page.
        let newest = format!("ORDER BY created_at DESC, id DESC LIMIT {}", self.limit);
        self.of_selected_kinds(since, &newest).map(Some)
    }

    fn of_selected_kinds(&self, since: Millis, ending: &str) -> Result<Vec<i64>> {
        let Self { db, selection, after, .. } = self;
        let scope = match selection.workspace {
            Some(_) => "ratings_by_workspace_and_kind WHERE workspace = :workspace",
            // Always true, but a parameter that is bound must be in the statement.
            None => "ratings_by_kind WHERE :workspace ISNULL",
        };
        let sql = format!(
            "WITH RECURSIVE scope AS NOT MATERIALIZED (SELECT * FROM ratings INDEXED BY {scope}), {} {ending}",
            include_str!("kinds.sql")
        );
        let values = named_params! {
            ":workspace": selection.workspace,
            ":model": selection.model,
            ":provider": selection.provider,
            ":category": selection.category,
            ":rating": selection.rating,
            ":needs_note": selection.needs_note(),
            ":since": since,
            ":before_time": after.created_at,
            ":before_id": after.id,
        };
        db.prepare_cached(&sql)?.query_map(values, |row| row.get(0))?.collect()
    }
}
