//! A rating as the stock plugin stores it and as our `jsonl` export writes it, checked.

use serde::Deserialize;

use crate::feedback::{Category, Lifecycle, Millis, Opinion, Origin, Rating, Revision, is_blank};
use crate::store::merge::{Arrival, News, Rated};
use crate::text::{Id, Text};
use crate::wire;

/// The stock plugin does not record who made a change.
pub const STOCK_ACTOR: &str = "stock";

/// A stock item is the first seven fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub message_id: Id,
    rating: Rating,
    note: Option<Text>,
    category: Option<Category>,
    version: Text,
    created_at: Millis,
    updated_at: Millis,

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
}

impl RevisionRow {
    fn check(self) -> Result<Revision, String> {
        let Self { version, at, actor, rating, note, category } = self;
        // The stock plugin refuses to start on any other version, and we may export to it.
        if version.parse::<uuid::fmt::Hyphenated>().is_err() {
            return Err("version: not a UUID".into());
        } else if note.as_deref().is_some_and(is_blank) {
            return Err("note: blank".into());
        } else if at < 0 || jiff::Timestamp::from_millisecond(at).is_err() {
            return Err(format!("{at} is not a time in milliseconds since 1970"));
        }
        Ok(Revision { version, at, actor, opinion: Opinion { rating, note, category } })
    }
}

impl Row {
    /// `actor` is for a row whose history does not say who made its last change.
    pub fn check(self, actor: &str) -> Result<Rated, String> {
        let Self { rating, note, category, version, created_at, updated_at, provider, model, turn, .. } =
            self;
        if self.message_id.is_empty() {
            return Err("messageId: empty".into());
        } else if !(0..=updated_at).contains(&created_at) {
            return Err("createdAt: negative, or after updatedAt".into());
        }
        let mut earlier =
            self.revisions.into_iter().map(RevisionRow::check).collect::<Result<Vec<_>, _>>()?;
        let last = earlier.pop_if(|last| last.version == version);
        if !earlier.iter().map(|revision| revision.at).chain([updated_at]).is_sorted() {
            return Err("revisions: not in order of time".into());
        }
        let actor = last.map_or_else(|| actor.into(), |last| last.actor);
        let current = RevisionRow { version, at: updated_at, actor, rating, note, category }.check()?;
        Ok(Rated { origin: Origin { provider, model, turn }, created_at, earlier, current, revive: false })
    }
}

pub fn stock(json: &str, session: &Lifecycle) -> Result<Arrival, String> {
    let row: Row = wire::parse(json)?;
    let message_id = row.message_id.clone();
    Ok(Arrival { session: session.clone(), message_id, news: News::Rated(row.check(STOCK_ACTOR)?) })
}

pub fn exported(json: &str, actor: &str) -> Result<Arrival, String> {
    let row: Row = wire::parse(json)?;
    let session = Lifecycle {
        id: row.session_id.clone().filter(|id| !id.is_empty()).ok_or("missing field `sessionId`")?,
        created_at: row.session_created_at.ok_or("missing field `sessionCreatedAt`")?,
        workspace: row.workspace.clone().unwrap_or_default(),
    };
    Ok(Arrival { session, message_id: row.message_id.clone(), news: News::Rated(row.check(actor)?) })
}
