//! What a dataset asks of the store beside the selected ratings, and of the logs beside their text.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use crate::Result;
use crate::journal::Entry;
use crate::model::{Filter, Id, Record, Selection, Session};
use crate::store::{queries, ratings};
use crate::transfer::export::Source;

/// Ratings of one session id, in order of first creation.
pub type Batch = Result<Vec<Record>>;

impl Source<'_> {
    pub(super) fn selected(&self) -> impl Iterator<Item = Batch> {
        self.snapshot.sessions(&self.selection)
    }

    /// With the sessions in the order of their first ratings.
    pub(super) fn selected_oldest_first(&self) -> impl Iterator<Item = Batch> {
        let mut given_early = HashSet::new();
        let session_of = move |first: Record| {
            if given_early.remove(&first.id) {
                return Ok(None);
            }
            let ratings = self.selected_of(&first.session.id)?;
            given_early.extend(ratings.iter().skip(1).map(|record| record.id));
            Ok(Some(ratings))
        };
        self.snapshot.records(&self.selection).map_ok(session_of).filter_map(|it| it.flatten().transpose())
    }

    /// Of those among the sessions that have any.
    pub(super) fn selected_in(&self, sessions: &[Id]) -> impl Iterator<Item = Batch> {
        sessions.iter().map(|session| self.selected_of(session)).filter_ok(|ratings| !ratings.is_empty())
    }

    pub(super) fn selected_of(&self, session: &Id) -> Batch {
        self.snapshot.read(|db| queries::of_session(db, &self.selection, session))
    }

    /// The session's verdicts, selected or not. Only the choice of a rater comes before a verdict.
    pub(super) fn all_ratings(&self, session: &Id) -> Batch {
        let filter = Filter { rater: self.selection.filter.rater.clone(), ..Filter::default() };
        let verdicts = Selection { filter, ..Selection::default() }.verdicts();
        self.snapshot.read(|db| queries::of_session(db, &verdicts, session))
    }

    pub(super) fn rating(&self, id: i64) -> Result<Record> {
        self.snapshot.read(|db| ratings::by_id(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows))
    }

    /// All that may bear on a selected rating, since a fork keeps its workspace.
    pub(super) fn neighbours(&self) -> Result<BTreeSet<Id>> {
        self.snapshot.read(|db| queries::neighbours(db, &self.selection))
    }

    /// The session's parent, that one's parent and so on, up to the first whose log cannot be read.
    pub(super) fn ancestors(&self, session: &Session) -> Vec<Id> {
        let mut line = vec![session.id.clone()];
        while let Some(parent) = self.logs.parent_of(&line[line.len() - 1], &session.workspace)
            && !line.contains(&parent)
        {
            line.push(parent);
        }
        line.split_off(1)
    }

    /// The first entries of a log file, until they are `enough` or no more can be read.
    pub(super) fn start_of_log(
        &self,
        session: &Id,
        workspace: &Id,
        enough: fn(&[Entry]) -> bool,
    ) -> Vec<Entry> {
        let mut entries = Vec::new();
        let _ = self.logs.open(session, Some(workspace)).map(|log| log.read_entries(&mut entries, enough));
        entries
    }
}
