//! A rating as the stock plugin stores it and as our `jsonl` export writes it, checked.

use itertools::Itertools;
use serde::Deserialize;

use crate::model::{
    Category, Id, Item, Millis, Opinion, Origin, Rating, Record, Revision, STOCK_ACTOR, Session, Text,
    WholeRating, is_blank, wire,
};

/// A stock item is the first seven fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    message_id: Id,
    rating: Rating,
    note: Option<Text>,
    category: Option<Category>,
    version: Text,
    created_at: Millis,
    updated_at: Millis,

    rater: Option<Id>,
    exported_by: Option<Id>,
    correction: Option<Text>,
    session_id: Option<Id>,
    session_created_at: Option<Millis>,
    workspace: Option<Id>,
    provider: Option<Text>,
    model: Option<Text>,
    turn: Option<u32>,
    #[serde(default)]
    revisions: Vec<RevisionRow>,
}

#[derive(Deserialize)]
struct RevisionRow {
    version: Text,
    at: Millis,
    actor: Text,
    rating: Rating,
    note: Option<Text>,
    category: Option<Category>,
    correction: Option<Text>,
}

impl RevisionRow {
    fn check(self) -> Result<Revision, String> {
        let Self { version, at, actor, rating, note, category, correction } = self;
        // The stock plugin refuses to start on any other version, and we may export to it.
        if version.parse::<uuid::fmt::Hyphenated>().is_err() {
            return Err("version: not a UUID".into());
        } else if note.as_deref().is_some_and(is_blank) {
            return Err("note: blank".into());
        } else if correction.as_deref().is_some_and(is_blank) {
            return Err("correction: blank".into());
        } else if at < 0 || jiff::Timestamp::from_millisecond(at).is_err() {
            return Err(format!("{at} is not a time in milliseconds since 1970"));
        }
        Ok(Revision { version, at, actor, opinion: Opinion { rating, note, category }, correction })
    }
}

impl Row {
    /// `actor` is for a row whose history does not say who made its last change.
    fn check(self, session: Session, actor: &str) -> Result<WholeRating, String> {
        let Self { message_id, rating, note, category, version, created_at, updated_at, .. } = self;
        if message_id.is_empty() {
            return Err("messageId: empty".into());
        } else if !(0..=updated_at).contains(&created_at) {
            return Err("createdAt: negative, or after updatedAt".into());
        }
        let mut revisions =
            self.revisions.into_iter().map(RevisionRow::check).collect::<Result<Vec<_>, _>>()?;
        let actor =
            revisions.pop_if(|last| last.version == version).map_or_else(|| actor.into(), |last| last.actor);
        let current = RevisionRow {
            version,
            at: updated_at,
            actor,
            rating,
            note,
            category,
            correction: self.correction.clone(),
        }
        .check()?;
        let (opinion, version) = (current.opinion.clone(), current.version.clone());
        revisions.push(current);
        if !revisions.iter().map(|revision| &*revision.version).all_unique() {
            return Err("revisions: a version is there twice".into());
        }
        let item = Item { message_id, opinion, version, created_at, updated_at };
        let origin = Origin { provider: self.provider, model: self.model, turn: self.turn };
        let (rater, correction) = (self.rater.unwrap_or_default(), self.correction);
        Ok(WholeRating { record: Record { id: 0, session, rater, item, correction, origin }, revisions })
    }
}

pub fn stock(json: &str, session: &Session) -> Result<WholeRating, String> {
    wire::parse::<Row>(json)?.check(session.clone(), STOCK_ACTOR)
}

/// A line of a `jsonl` export.
pub struct Exported {
    pub rating: WholeRating,
    /// Whose database it came from, where only the stock plugin made it.
    exported_by: Option<Id>,
}

impl Exported {
    /// The rating as `importer` takes it. One that names no rater is its last actor's, if it is to be inferred.
    pub fn attributed(self, importer: &str, infer: bool) -> WholeRating {
        let Self { mut rating, exported_by } = self;
        if infer && rating.record.rater.is_empty() {
            rating.record.rater = rating.last_actor().map(Id::from).or(exported_by).unwrap_or_default();
        }
        if rating.record.rater == importer.into() {
            rating.record.rater = Id::default();
        }
        rating
    }
}

pub fn exported(json: &str, actor: &str) -> Result<Exported, String> {
    let mut row: Row = wire::parse(json)?;
    let session = Session {
        id: row.session_id.clone().filter(|id| !id.is_empty()).ok_or("missing field `sessionId`")?,
        created_at: row.session_created_at.ok_or("missing field `sessionCreatedAt`")?,
        workspace: row.workspace.clone().unwrap_or_default(),
    };
    Ok(Exported { exported_by: row.exported_by.take(), rating: row.check(session, actor)? })
}
