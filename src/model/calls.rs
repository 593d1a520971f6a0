//! The requests that change a rating, their refusals, and the rules for a note and a correction.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::wire::present;
use super::{Category, Id, Item, Rating, Text};

/// The stock plugin's, where no host's configuration gives another.
pub const DEFAULT_MAX_NOTE_BYTES: u64 = 8192;
/// Several times the longest answer that a model may give.
pub const MAX_CORRECTION_BYTES: u64 = 1 << 20;

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PlainListRequest")]
pub struct ListRequest {
    pub session_id: Id,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PlainPutRequest", optional_fields = nullable)]
pub struct PutRequest {
    pub session_id: Id,
    pub message_id: Id,
    pub rating: Rating,
    #[serde(default, deserialize_with = "present")]
    pub note: Option<Text>,
    #[serde(default, deserialize_with = "present")]
    pub category: Option<Category>,
    /// The version last seen, or `null` to demand that the answer has no rating.
    // Naming the reader makes the field required.
    #[serde(deserialize_with = "Option::deserialize")]
    #[ts(optional = false)]
    pub if_version: Option<Text>,
}

#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "PlainDeleteRequest")]
pub struct DeleteRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// The version last seen. It is not checked when the answer has no rating.
    pub if_version: Text,
}

/// Creates or changes any rater's rating. A field that is left out stays as it was, and `null` clears it.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RateRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// By default the owner of the database.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub rater: Id,
    /// A first rating needs it.
    pub rating: Option<Rating>,
    #[serde(default, deserialize_with = "present")]
    pub note: Option<Option<Text>>,
    #[serde(default, deserialize_with = "present")]
    pub category: Option<Option<Category>>,
    /// What the answer should have said, in at most 1 MiB.
    #[serde(default, deserialize_with = "present")]
    pub correction: Option<Option<Text>>,
    /// When given, the version last seen, or `null` to demand that this rater has no rating.
    #[serde(default, deserialize_with = "present")]
    pub if_version: Option<Option<Text>>,
}

/// The stock put replaces all that it knows of, which is the owner's rating without its correction.
impl From<PutRequest> for RateRequest {
    fn from(PutRequest { session_id, message_id, rating, note, category, if_version }: PutRequest) -> Self {
        let (rating, note, category, if_version) =
            (Some(rating), Some(note), Some(category), Some(if_version));
        Self { session_id, message_id, rating, note, category, if_version, ..Self::default() }
    }
}

impl RateRequest {
    pub fn check(&self, max_note_bytes: u64) -> Outcome<()> {
        match self.correction.iter().flatten().map(|text| (is_blank(text), text.len() as u64)).next() {
            Some((true, _)) => Err(Refusal::CorrectionBlank),
            Some((_, actual_bytes)) if actual_bytes > MAX_CORRECTION_BYTES => {
                Err(Refusal::CorrectionTooLarge { max_bytes: MAX_CORRECTION_BYTES, actual_bytes })
            }
            _ => self.note.iter().flatten().try_for_each(|note| check_note(note, max_note_bytes)),
        }
    }
}

/// An expected "no", with what the caller needs to recover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "code", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Refusal {
    NoteBlank,
    NoteTooLarge {
        max_bytes: u64,
        actual_bytes: u64,
    },
    CorrectionBlank,
    CorrectionTooLarge {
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
    TurnNotFound,
}

pub type Outcome<T> = Result<T, Refusal>;

/// Whether JavaScript's `trim()` would leave nothing. Its white space has U+FEFF and lacks U+0085.
pub fn is_blank(note: &str) -> bool {
    note.chars().all(|c| c == '\u{FEFF}' || (c.is_whitespace() && c != '\u{85}'))
}

fn check_note(note: &str, max_bytes: u64) -> Outcome<()> {
    let actual_bytes = note.len() as u64;
    if is_blank(note) {
        Err(Refusal::NoteBlank)
    } else if actual_bytes > max_bytes {
        Err(Refusal::NoteTooLarge { max_bytes, actual_bytes })
    } else {
        Ok(())
    }
}
