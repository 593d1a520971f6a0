//! Compare-and-set: the one way in which a rater's own change is stored.

use rusqlite::Result;
use uuid::Uuid;

use super::{Tx, ratings};
use crate::model::{
    Author, Item, Opinion, Origin, Outcome, RateRequest, Record, Refusal, Revision, Session, Text,
    WholeRating,
};

pub struct Put {
    pub request: RateRequest,
    pub session: Session,
    pub origin: Origin,
    pub author: Author,
}

/// Gives the rating as it is now, and whether that is a change.
pub fn put(tx: &Tx, Put { request, session, origin, author }: Put) -> Result<Outcome<(Record, bool)>> {
    let RateRequest { message_id, rater, rating, note, category, correction, if_version, .. } = request;
    let current = ratings::find(tx, &session, &message_id, &rater)?;
    let item = current.as_ref().map(|current| &current.item);
    if if_version.is_some_and(|seen| seen.as_ref() != item.map(|item| &item.version)) {
        return Ok(Err(Refusal::VersionConflict { current: item.cloned().map(Box::new) }));
    }
    let before = item.map(|item| &item.opinion);
    let Some(rating) = rating.or(before.map(|before| before.rating)) else {
        return Ok(Err(Refusal::NotRated));
    };
    let note = note.unwrap_or_else(|| before?.note.clone());
    let opinion = Opinion { rating, note, category: category.unwrap_or_else(|| before?.category) };
    let correction = correction.unwrap_or_else(|| current.as_ref()?.correction.clone());

    let (created_at, at) =
        item.map_or((author.now, author.now), |it| (it.created_at, author.now.max(it.updated_at)));
    let version = Text(Uuid::new_v4().to_string());
    let item =
        Item { message_id, opinion: opinion.clone(), version: version.clone(), created_at, updated_at: at };
    let revision = Revision { version, at, actor: author.actor, opinion, correction: correction.clone() };
    Ok(Ok(match current {
        Some(same) if same.item.opinion == item.opinion && same.correction == correction => (same, false),
        Some(current) => {
            ratings::add_revision(tx, current.id, &revision)?;
            ratings::make_current(tx, current.id, &item.version)?;
            (Record { item, correction, ..current }, true)
        }
        None => {
            let record = Record { id: 0, session, rater, item, correction, origin };
            let new = WholeRating { record, revisions: vec![revision] };
            (Record { id: ratings::create(tx, None, &new)?, ..new.record }, true)
        }
    }))
}
