//! The one rule for ratings that come from elsewhere: nothing is erased, and versions decide what
//! came after what. Clocks only break ties.

use std::collections::{BTreeMap, HashSet};

use rusqlite::{Connection, Result};
use serde::Serialize;
use uuid::Uuid;

use super::tombstones::{self, Tombstone};
use super::{Tx, marks, ratings};
use crate::model::{Author, Id, Outcome, Record, Refusal, Revision, STOCK_ACTOR, Session, Text, WholeRating};

/// What another source says of one answer.
#[derive(Debug)]
pub enum Incoming {
    /// Comes in without the versions that were erased here.
    Imported(WholeRating),
    /// Comes back even if it was erased here.
    Restored(WholeRating),
    /// From a backup. It is kept only where there is no rating.
    Tombstone(Tombstone),
    /// Erases a rating that consists of nothing but these versions.
    DeletedByStock(Tombstone),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
pub struct Tally {
    pub added: u64,
    pub updated: u64,
    pub deleted: u64,
    pub unchanged: u64,
    /// How many of the ratings were taken to be each other rater's. The rest are the owner's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(type = "Readonly<Record<string, number>>", optional)]
    pub raters: BTreeMap<String, u64>,
}

impl Tally {
    pub fn changed(&self) -> u64 {
        self.added + self.updated + self.deleted
    }
}

/// Merging the same things again changes nothing.
pub fn merge(tx: &Tx, incoming: Vec<Incoming>, mut tally: Tally) -> Result<Tally> {
    for each in incoming {
        match each {
            Incoming::Imported(theirs) => add(tx, theirs, false, &mut tally)?,
            Incoming::Restored(theirs) => add(tx, theirs, true, &mut tally)?,
            Incoming::Tombstone(tombstone) => {
                let here = under_any_workspace(tx, &tombstone.session, &tombstone.message_id)?;
                let names = |ours: &WholeRating| tombstone.versions.iter().any(|version| ours.holds(version));
                if !here.iter().any(|ours| ours.record.rater == tombstone.rater || names(ours)) {
                    tombstones::add(tx, &tombstone, None)?;
                }
            }
            Incoming::DeletedByStock(tombstone) => follow_stock(tx, &tombstone, &mut tally)?,
        }
    }
    Ok(tally)
}

fn add(tx: &Tx, mut theirs: WholeRating, revive: bool, tally: &mut Tally) -> Result<()> {
    let ours = counterpart(tx, &mut theirs)?;
    if !theirs.record.rater.is_empty() {
        *tally.raters.entry(theirs.record.rater.to_string()).or_default() += 1;
    }
    if !revive {
        for revision in std::mem::take(&mut theirs.revisions) {
            // A version that was erased and then restored is ours again.
            if !tombstones::covers(tx, &theirs.record, &revision)?
                || ours.as_ref().is_some_and(|ours| ours.holds(&revision.version))
            {
                theirs.revisions.push(revision);
            }
        }
    }
    let Record { session, item, .. } = &theirs.record;
    match ours {
        _ if !theirs.holds(&item.version) => tally.unchanged += 1,
        Some(ours) if combine(tx, &ours, &theirs)? => tally.updated += 1,
        Some(_) => tally.unchanged += 1,
        None => {
            ratings::create(tx, None, &theirs)?;
            // Its log may have its model, or show that it was moved.
            marks::forget(tx, &session.id)?;
            tally.added += 1;
        }
    }
    Ok(())
}

/// Gives `ours` the history of both and the later current version, and says whether that changed it.
fn combine(tx: &Tx, ours: &WholeRating, theirs: &WholeRating) -> Result<bool> {
    let (id, our, their) = (ours.record.id, &ours.record.item, &theirs.record.item);
    if ours.record.origin.model.is_none() && theirs.record.origin.model.is_some() {
        ratings::set_origin(tx, id, &theirs.record.origin)?;
    }
    let known: HashSet<&str> = ours.revisions.iter().map(|revision| &*revision.version).collect();
    let new: Vec<_> =
        theirs.revisions.iter().filter(|revision| !known.contains(&*revision.version)).collect();
    new.iter().try_for_each(|revision| ratings::add_revision(tx, id, revision))?;

    let theirs_is_later = our.version != their.version
        && (theirs.holds(&our.version), their.updated_at, &*their.version)
            > (ours.holds(&their.version), our.updated_at, &*our.version);
    if theirs_is_later {
        tx.prepare_cached("UPDATE ratings SET created_at = ?1, updated_at = ?1 WHERE id = ?2")?
            .execute([their.created_at, id])?;
        ratings::make_current(tx, id, &their.version)?;
        ratings::touch(tx, id)?;
    }
    Ok(theirs_is_later || !new.is_empty())
}

/// The rating here that shares a version with `theirs`, whatever workspace or rater it names, or else
/// the same rater's of the same answer. `theirs` becomes the rating of whoever holds or erased one of its versions.
fn counterpart(db: &Connection, theirs: &mut WholeRating) -> Result<Option<WholeRating>> {
    let mut here = under_any_workspace(db, &theirs.record.session, &theirs.record.item.message_id)?;
    let versions: HashSet<&str> = theirs.revisions.iter().map(|revision| &*revision.version).collect();
    let shares =
        |ours: &WholeRating| ours.revisions.iter().any(|revision| versions.contains(&*revision.version));
    let Record { session, rater, item, .. } = &theirs.record;
    here.sort_by_key(|it| {
        (!it.holds(&item.version), it.record.rater != *rater, it.record.session != *session)
    });
    if let Some(place) = here.iter().position(shares) {
        let ours = here.swap_remove(place);
        theirs.record.rater = ours.record.rater.clone();
        // Elsewhere two of our ratings may have become one. Here each keeps its own versions.
        theirs
            .revisions
            .retain(|it| ours.holds(&it.version) || !here.iter().any(|other| other.holds(&it.version)));
        return Ok(Some(ours));
    }
    let erased = theirs.revisions.iter().map(|it| tombstones::former_rater(db, &theirs.record, &it.version));
    if let Some(rater) = erased.filter_map(Result::transpose).next() {
        theirs.record.rater = rater?;
    }
    let Record { session, rater, .. } = &theirs.record;
    Ok(here.into_iter().find(|ours| ours.record.session == *session && ours.record.rater == *rater))
}

fn under_any_workspace(db: &Connection, session: &Session, message_id: &Id) -> Result<Vec<WholeRating>> {
    let mut found = ratings::of_answer(db, &session.id, message_id)?;
    found.retain(|record| record.session.created_at == session.created_at);
    found.into_iter().map(|record| ratings::whole(db, record)).collect()
}

fn follow_stock(tx: &Tx, tombstone: &Tombstone, tally: &mut Tally) -> Result<()> {
    let ratings = under_any_workspace(tx, &tombstone.session, &tombstone.message_id)?;
    let mut kept = 0;
    for WholeRating { record, revisions } in ratings.into_iter().filter(|it| it.record.rater.is_empty()) {
        let named = |revision: &Revision| tombstone.versions.contains(&revision.version);
        // One that has a tombstone already was brought back here on purpose.
        let revived =
            revisions.last().map_or(Ok(false), |current| tombstones::covers(tx, &record, current))?;
        if revisions.iter().all(named) && !revived {
            ratings::erase(tx, &record, &Author { actor: STOCK_ACTOR.into(), now: tombstone.deleted_at })?;
            tally.deleted += 1;
            continue;
        }
        kept += 1;
        // A like that is taken back must not stay on top of the rating that it covered.
        if let Some(covered) = revisions.iter().rfind(|revision| !named(revision))
            && tombstone.versions.contains(&record.item.version)
        {
            let (actor, at) = (STOCK_ACTOR.into(), tombstone.deleted_at.max(record.item.updated_at));
            let again = Revision { version: Text(Uuid::new_v4().to_string()), at, actor, ..covered.clone() };
            ratings::add_revision(tx, record.id, &again)?;
            ratings::make_current(tx, record.id, &again.version)?;
            tally.updated += 1;
        }
    }
    if kept == 0 {
        tombstones::add(tx, tombstone, None)?;
    }
    Ok(())
}

/// Whether the rating's current version is here, or was erased here.
pub fn has_seen(db: &Connection, mut theirs: WholeRating) -> Result<bool> {
    let ours = counterpart(db, &mut theirs)?;
    let erased = |current| tombstones::covers(db, &theirs.record, current);
    Ok(ours.is_some_and(|ours| ours.holds(&theirs.record.item.version))
        || theirs.revisions.last().map_or(Ok(false), erased)?)
}

/// Puts back a rating that was erased in this database, under the id that it had.
/// Also says whether that changed anything.
pub fn undelete(tx: &Tx, mut erased: WholeRating) -> Result<Outcome<(Record, bool)>> {
    Ok(match counterpart(tx, &mut erased)?.map(|ours| ours.record) {
        Some(ours) if ours.item.version == erased.record.item.version => Ok((ours, false)),
        Some(ours) => Err(Refusal::VersionConflict { current: Some(ours.item.into()) }),
        None => match tombstones::former_id(tx, &erased.record)? {
            Some(id) => Ok((Record { id: ratings::create(tx, Some(id), &erased)?, ..erased.record }, true)),
            None => Err(Refusal::NotRated),
        },
    })
}

/// Files a rating under the workspace that its session was moved to. If its answer has been rated
/// there too, the two become one.
pub fn relocate(tx: &Tx, id: i64, moved: &Session) -> Result<()> {
    let Some(old) = ratings::by_id(tx, id)?.filter(|old| old.session != *moved) else { return Ok(()) };
    let Some(new) = ratings::find(tx, moved, &old.item.message_id, &old.rater)? else {
        return ratings::set_workspace(tx, id, &moved.workspace);
    };
    ratings::touch(tx, new.id)?;
    combine(tx, &ratings::whole(tx, new)?, &ratings::whole(tx, old)?)?;
    ratings::remove(tx, id, &Author::default())
}
