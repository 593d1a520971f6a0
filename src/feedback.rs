//! The vocabulary: items, requests, refusals and the rules for a note.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::VariantNames;

use crate::text::{Id, Text};
use crate::wire::present;

/// Milliseconds since the Unix epoch.
pub type Millis = i64;

/// Declares an enum that is the same kebab-case word in JSON, in SQL and on the command line.
macro_rules! words {
    ($name:ident { $($variant:ident),+ }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
        #[derive(strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($variant),+ }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.into())
            }
        }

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

words!(Rating { Positive, Negative });
words!(Category {
    TaskResult,
    InstructionFollowing,
    ProductInteraction,
    ServiceStability,
    ResourceCost,
    SecurityPrivacyPermission,
    Other
});

/// The part of a rating that the user chooses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Opinion {
    pub rating: Rating,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub category: Option<Category>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub message_id: Id,
    #[serde(flatten)]
    pub opinion: Opinion,
    pub version: Text,
    pub created_at: Millis,
    pub updated_at: Millis,
}

/// A rating as it stood after one change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Revision {
    pub version: Text,
    pub at: Millis,
    pub actor: Text,
    #[serde(flatten)]
    pub opinion: Opinion,
}

/// One life of a session id. Read from a log's header, and written beside a rating.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lifecycle {
    #[serde(rename(serialize = "sessionId"))]
    pub id: Id,
    #[serde(rename(serialize = "sessionCreatedAt", deserialize = "createdAt"))]
    pub created_at: Millis,
    /// The working directory; empty when the session has none.
    #[serde(rename(deserialize = "cwd"), default, skip_serializing_if = "Id::is_empty")]
    pub workspace: Id,
}

impl Lifecycle {
    /// Whether `other` is this session, perhaps moved to another workspace.
    pub fn may_be(&self, other: &Self) -> bool {
        self.id == other.id && self.created_at == other.created_at
    }
}

/// Where an answer came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Origin {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
}

/// A rating with everything stored about it but its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Record {
    pub id: i64,
    #[serde(flatten)]
    pub session: Lifecycle,
    #[serde(flatten)]
    pub item: Item,
    #[serde(flatten)]
    pub origin: Origin,
}

/// A rating with its history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListRequest {
    pub session_id: Id,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PutRequest {
    pub session_id: Id,
    pub message_id: Id,
    pub rating: Rating,
    #[serde(default, deserialize_with = "present")]
    pub note: Option<Text>,
    #[serde(default, deserialize_with = "present")]
    pub category: Option<Category>,
    /// Naming the reader makes the field required, though it may be `null`.
    #[serde(deserialize_with = "Option::deserialize")]
    pub if_version: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeleteRequest {
    pub session_id: Id,
    pub message_id: Id,
    pub if_version: Text,
}

/// An expected "no", with what the caller needs to recover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Refusal {
    NoteBlank,
    NoteTooLarge {
        max_bytes: u64,
        actual_bytes: u64,
    },
    SessionNotFound {
        session_id: Id,
    },
    TargetNotFound {
        session_id: Id,
        message_id: Id,
    },
    VersionConflict {
        current: Option<Box<Item>>,
    },
    RatingNotFound {
        id: i64,
    },
    /// The same, where no id was given.
    #[serde(rename = "rating-not-found")]
    NotRated,
}

pub type Outcome<T> = Result<T, Refusal>;

/// Whether JavaScript's `trim()` would leave nothing. Its white space has U+FEFF and lacks U+0085.
pub fn is_blank(note: &str) -> bool {
    note.chars().all(|c| c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}'))
}

pub fn check_note(note: &str, max_bytes: u64) -> Outcome<()> {
    let actual_bytes = note.len() as u64;
    if is_blank(note) {
        Err(Refusal::NoteBlank)
    } else if actual_bytes > max_bytes {
        Err(Refusal::NoteTooLarge { max_bytes, actual_bytes })
    } else {
        Ok(())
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
