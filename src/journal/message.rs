//! A message, the same whichever log format held it.

use std::borrow::Cow;
use std::ops::{Add, RangeInclusive};

use itertools::Itertools;
use serde::Deserialize;

use super::source::Source;
use crate::model::{Id, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The system prompt. Format 0 has it in the request's header instead.
    System,
    /// A notice from the host to the model, such as a change of tools.
    Developer,
    /// A request, or context in the user's name: [`Source`] tells which.
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub id: Id,
    pub role: Role,
    pub source: Source,
    pub placement: Placement,
    /// For a tool, its output, without the block that formats 0 to 3 wrap it in.
    pub blocks: Vec<Block>,
    pub usage: Option<Usage>,
    /// The user stopped the model before it had finished.
    pub interrupted: bool,
    /// Whether the token limit ended it. Format 0 says so only of a whole turn.
    pub cut_off: Option<bool>,
    /// Of a tool's result.
    pub outcome: Option<Outcome>,
}

/// Where a message goes in what the model sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Placement {
    Append,
    /// It stands in for the messages from `start` through `end`, in the order that the model sees them.
    /// All are given by `seq`. The user's view of the conversation does not change.
    Replace {
        start: u64,
        end: u64,
        sources: Vec<RangeInclusive<u64>>,
    },
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Block {
    Text(String),
    Reasoning(String),
    Call(Call),
    Image {
        name: Option<String>,
        /// The host keeps the bytes under this id, a digest of them.
        id: Option<String>,
    },
    File {
        name: Option<String>,
    },
    /// A tool was added or removed. The request's header has the whole list.
    ToolChange,
    /// Of this type, which a plugin defined.
    Other(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// JSON, if the model wrote it well.
    pub arguments: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub call_id: String,
    pub is_error: bool,
    pub hunks: Vec<Hunk>,
}

/// Some lines of a file, before and after an edit.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hunk {
    pub path: Text,
    /// `None` where there was nothing.
    pub old_text: Option<Text>,
    pub new_text: Text,
}

/// Tokens, as the provider reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Cached tokens included.
    pub input: u32,
    pub output: u32,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Block {
    /// Its text, or a short stand-in for what is not text. Reasoning and calls have neither.
    pub fn shown(&self) -> Option<Cow<'_, str>> {
        let stand_in = |kind: &str, name: &Option<String>| match name {
            Some(name) => format!("[{kind}: {name}]").into(),
            None => format!("[{kind}]").into(),
        };
        match self {
            Self::Text(text) => (!text.is_empty()).then(|| text.into()),
            Self::Image { name, .. } => Some(stand_in("image", name)),
            Self::File { name } => Some(stand_in("file", name)),
            Self::Other(kind) => Some(stand_in(kind, &None)),
            Self::Reasoning(_) | Self::Call(_) | Self::ToolChange => None,
        }
    }
}

impl Message {
    pub fn is_appended(&self) -> bool {
        self.placement == Placement::Append
    }

    /// Every block that can be [shown](Block::shown), with an empty line between two.
    pub fn text(&self) -> String {
        self.blocks.iter().filter_map(Block::shown).join("\n\n")
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Call(call) => Some(call),
            _ => None,
        })
    }
}
