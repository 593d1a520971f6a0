//! The one rule for ratings that come from elsewhere: the later change wins.

use std::collections::HashSet;
use std::ops::AddAssign;

use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;

use super::{Tx, marks, ratings};
use crate::feedback::{Author, Lifecycle, Millis, Origin, Revision};
use crate::text::Id;

/// What another source says of one answer.
#[derive(Debug)]
pub struct Arrival {
    pub session: Lifecycle,
    pub message_id: Id,
    pub news: News,
}

#[derive(Debug)]
pub enum News {
    Rated(Rated),
    Deleted(Author),
}

#[derive(Debug)]
pub struct Rated {
    pub origin: Origin,
    pub created_at: Millis,
    /// Oldest first.
    pub earlier: Vec<Revision>,
    pub current: Revision,
    /// Comes back even if it was deleted here since, as from a backup.
    pub revive: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub added: u64,
    pub updated: u64,
    pub deleted: u64,
    pub unchanged: u64,
}

impl Tally {
    pub fn changed(&self) -> u64 {
        self.added + self.updated + self.deleted
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.updated += other.updated;
        self.deleted += other.deleted;
        self.unchanged += other.unchanged;
    }
}

/// Merging the same arrivals again changes nothing.
pub fn merge(tx: &Tx, arrivals: Vec<Arrival>) -> Result<Tally> {
    let mut tally = Tally::default();
    for Arrival { session, message_id, news } in arrivals {
        let deleted_at = deleted_at(tx, &session, &message_id)?;
        let counter = match news {
            News::Deleted(author) if deleted_at >= Some(author.now) => continue,
            News::Deleted(author) => match ratings::find(tx, &session, &message_id)? {
                Some(ours) if ours.item.updated_at <= author.now => {
                    ratings::erase(tx, &ours, &author)?;
                    &mut tally.deleted
                }
                _ => {
                    ratings::bury(tx, &session, &message_id, author.now, None)?;
                    continue;
                }
            },
            News::Rated(theirs) if !theirs.revive && deleted_at >= Some(theirs.current.at) => {
                &mut tally.unchanged
            }
            News::Rated(mut theirs) => {
                theirs.earlier.retain(|revision| theirs.revive || deleted_at < Some(revision.at));
                match merge_rating(tx, &session, &message_id, &theirs)? {
                    Merged::Added => &mut tally.added,
                    Merged::Updated => &mut tally.updated,
                    Merged::Unchanged => &mut tally.unchanged,
                }
            }
        };
        *counter += 1;
    }
    Ok(tally)
}

enum Merged {
    Added,
    Updated,
    Unchanged,
}

fn merge_rating(tx: &Tx, session: &Lifecycle, message_id: &Id, theirs: &Rated) -> Result<Merged> {
    let history = || theirs.earlier.iter().chain([&theirs.current]);
    let Some(ours) = ratings::find(tx, session, message_id)? else {
        let first = theirs.earlier.first().unwrap_or(&theirs.current);
        // History may be older than the creation, where another source's rating won over ours.
        let id =
            ratings::create(tx, session, message_id, &theirs.origin, theirs.created_at.min(first.at), first)?;
        history().skip(1).try_for_each(|revision| ratings::revise(tx, id, revision))?;
        if first.at < theirs.created_at {
            set_created_at(tx, id, theirs.created_at)?;
        }
        if theirs.origin.model.is_none() {
            marks::forget(tx, &session.id)?;
        }
        return Ok(Merged::Added);
    };

    if ours.origin.model.is_none() && theirs.origin.model.is_some() {
        ratings::set_origin(tx, ours.id, &theirs.origin)?;
    }
    let known: HashSet<String> =
        ratings::revisions(tx, ours.id)?.into_iter().map(|seen| seen.version.0).collect();
    let is_new = |revision: &&Revision| !known.contains(&revision.version.0);
    let follows_ours = theirs.earlier.iter().any(|revision| revision.version == ours.item.version);
    // Within one millisecond descent decides; failing that the version, so that both sides agree.
    let wins = is_new(&&theirs.current)
        && (theirs.current.at, follows_ours, &*theirs.current.version)
            > (ours.item.updated_at, false, &*ours.item.version);

    let mut merged = Merged::Unchanged;
    // A change that lost is kept as history, so that no note is lost in a merge.
    for revision in history().filter(is_new).filter(|revision| wins || revision.at <= ours.item.updated_at) {
        if wins && revision.version == theirs.current.version {
            ratings::revise(tx, ours.id, revision)?;
            set_created_at(tx, ours.id, theirs.created_at)?;
        } else {
            ratings::add_revision(tx, ours.id, revision)?;
        }
        merged = Merged::Updated;
    }
    Ok(merged)
}

fn set_created_at(tx: &Tx, id: i64, created_at: Millis) -> Result<()> {
    tx.prepare_cached("UPDATE ratings SET created_at = ? WHERE id = ?")?.execute([created_at, id]).map(drop)
}

fn deleted_at(db: &Connection, session: &Lifecycle, message_id: &Id) -> Result<Option<Millis>> {
    db.prepare_cached(
        "SELECT deleted_at FROM tombstones
         WHERE session_id = ? AND session_created_at = ? AND workspace = ? AND message_id = ?",
    )?
    .query_row(ratings::target(session, message_id), |row| row.get(0))
    .optional()
}
