//! What a dataset asks of the store beside the selected ratings, and of the logs beside their text.

use std::collections::HashSet;

use crate::Result;
use crate::journal::Entry;
use crate::model::{Filter, Id, Record, Selection, Session};
use crate::store::{forks, queries, ratings};
use crate::transfer::export::Source;

impl Source<'_> {
    /// One session id at a time.
    pub(super) fn selected(&self) -> impl Iterator<Item = Result<Vec<Record>>> {
        self.snapshot.sessions(&self.selection)
    }

    pub(super) fn selected_ids(&self, session: &Id) -> Result<HashSet<i64>> {
        let selected = self.snapshot.read(|db| queries::of_session(db, &self.selection, session))?;
        Ok(selected.iter().map(|record| record.id).collect())
    }

    /// The session's verdicts, selected or not. Only the choice of a rater comes before a verdict.
    pub(super) fn all_ratings(&self, session: &Id) -> Result<Vec<Record>> {
        let filter = Filter { rater: self.selection.filter.rater.clone(), ..Filter::default() };
        let verdicts = Selection { filter, ..Selection::default() }.verdicts();
        self.snapshot.read(|db| queries::of_session(db, &verdicts, session))
    }

    pub(super) fn rating(&self, id: i64) -> Result<Record> {
        self.snapshot.read(|db| ratings::by_id(db, id)?.ok_or(rusqlite::Error::QueryReturnedNoRows))
    }

    /// Visits the rated sessions of each workspace that has a selected rating. A fork keeps its workspace.
    pub(super) fn each_neighbour(&self, mut visit: impl FnMut(Session) -> Result<()>) -> Result<()> {
        self.snapshot.read(|db| forks::each_neighbour(db, &self.selection, &mut visit))?
    }

    pub(super) fn sessions_with_shared_messages(&self) -> Result<HashSet<Id>> {
        self.snapshot.read(|db| forks::sharing_messages(db, &self.selection))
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
