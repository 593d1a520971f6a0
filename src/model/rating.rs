//! The vocabulary: items, requests, refusals and the rules for a note.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_with::skip_serializing_none;
use strum::VariantNames;
use ts_rs::TS;

use super::{Id, Text};

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

/// Declares an enum that is the same kebab-case word in JSON, in SQL and on the command line.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
        #[serde(rename_all = "kebab-case")]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($variant),+ }

        // A derived reader would also take `{"positive": null}`.
        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = Text::deserialize(deserializer)?;
                word.parse().map_err(|_| de::Error::unknown_variant(&word, Self::VARIANTS))
            }
        }

        impl ToSql for $name {
            fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
                <&str>::from(self).to_sql(parameter)
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    };
}

words! {
    /// A thumb up or down.
    Rating { Positive, Negative }
}
words! {
    /// What a rating is about. Either rating may have any category.
    Category {
        TaskResult, InstructionFollowing, ProductInteraction, ServiceStability, ResourceCost,
        SecurityPrivacyPermission, Other
    }
}

/// The part of a rating that the user chooses.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Opinion {
    pub rating: Rating,
    /// As typed, never trimmed.
    pub note: Option<Text>,
    pub category: Option<Category>,
}

/// A part of a rating that a revision can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Field {
    Rating,
    Category,
    Note,
    Correction,
}

/// What the user thinks of one answer now. Times are milliseconds since the Unix epoch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PlainItem")]
pub struct Item {
    pub message_id: Id,
    #[serde(flatten)]
    pub opinion: Opinion,
    /// Opaque, new on every change and never reused. Pass it as `ifVersion`.
    pub version: Text,
    /// Edits keep it.
    pub created_at: Millis,
    /// It never goes back, even if the clock does.
    pub updated_at: Millis,
}

/// A rating as it stood after one change.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Revision {
    pub version: Text,
    pub at: Millis,
    /// Who made the change; `stock` for one imported from the stock plugin.
    pub actor: Text,
    #[serde(flatten)]
    pub opinion: Opinion,
    pub correction: Option<Text>,
}

/// An id can be used again, so it takes all three to name a session. They are read from a log's header.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Session {
    #[serde(rename(serialize = "sessionId"))]
    #[ts(rename = "sessionId")]
    pub id: Id,
    #[serde(rename(serialize = "sessionCreatedAt", deserialize = "createdAt"))]
    #[ts(rename = "sessionCreatedAt")]
    pub created_at: Millis,
    /// The session's working directory, if it has one.
    #[serde(rename(deserialize = "cwd"), default, skip_serializing_if = "Id::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub workspace: Id,
}

impl Session {
    /// Whether `other` is this session, perhaps moved to another workspace.
    pub fn may_be(&self, other: &Self) -> bool {
        self.id == other.id && self.created_at == other.created_at
    }
}

/// Where an answer came from.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Origin {
    /// `provider`, `model` and `turn` are absent on an imported rating until its log has been read.
    pub provider: Option<Text>,
    pub model: Option<Text>,
    pub turn: Option<u32>,
}

/// A rating with everything stored about it but its history.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[ts(rename = "RatingRecord", optional_fields)]
pub struct Record {
    /// A number in this database, never given to another rating.
    pub id: i64,
    #[serde(flatten)]
    pub session: Session,
    /// Whose rating it is. Absent for the owner of the database.
    #[serde(skip_serializing_if = "Id::is_empty")]
    #[ts(as = "Option<_>")]
    pub rater: Id,
    #[serde(flatten)]
    pub item: Item,
    /// What the answer should have said. It is kept, but not used, while the rating is positive.
    pub correction: Option<Text>,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Record {
    pub fn is_liked(&self) -> bool {
        self.item.opinion.rating == Rating::Positive
    }
}

/// Groups ratings by the log that they refer to, keeping their order.
pub fn by_session(records: Vec<Record>) -> impl Iterator<Item = Vec<Record>> {
    let mut groups = indexmap::IndexMap::<_, Vec<_>>::new();
    records.into_iter().for_each(|record| groups.entry(record.session.clone()).or_default().push(record));
    groups.into_values()
}

/// A rating with its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct WholeRating {
    #[serde(flatten)]
    pub record: Record,
    /// Oldest first, and the current one last.
    pub revisions: Vec<Revision>,
}

impl WholeRating {
    pub fn holds(&self, version: &Text) -> bool {
        self.revisions.iter().rev().any(|revision| revision.version == *version)
    }

    /// Who changed it last, apart from the stock plugin.
    pub fn last_actor(&self) -> Option<&str> {
        self.revisions.iter().map(|revision| &*revision.actor).rfind(|actor| *actor != STOCK_ACTOR)
    }

    /// What each revision changed.
    pub fn changed(&self) -> Vec<Vec<Field>> {
        let mut before = None::<&Revision>;
        let changed = self.revisions.iter().map(|after| {
            let before = before.replace(after);
            let (old, new) = (before.map(|before| &before.opinion), &after.opinion);
            let fields = [
                (old.map(|old| old.rating) != Some(new.rating)).then_some(Field::Rating),
                (old.and_then(|old| old.category) != new.category).then_some(Field::Category),
                (old.and_then(|old| old.note.as_ref()) != new.note.as_ref()).then_some(Field::Note),
                (before.and_then(|it| it.correction.as_ref()) != after.correction.as_ref())
                    .then_some(Field::Correction),
            ];
            fields.into_iter().flatten().collect()
        });
        changed.collect()
    }
}

/// When a change is made, and by whom.
#[derive(Clone, Debug, Default)]
pub struct Author {
    pub actor: Text,
    pub now: Millis,
}

/// The stock plugin does not record who made a change.
pub const STOCK_ACTOR: &str = "stock";

/// The default actor. A container may run as a user who has no name.
pub fn os_user() -> Text {
    whoami::username().map_or_else(|_| "unknown".into(), Text)
}
