//! Session logs, read and never written.
//!
//! `layout` finds a log and `records` splits it into checked lines. `event` reads as much of a line as the
//! `reader` needs to prove that an answer is stored. `entry` reads all of it, whether it came from a file
//! or from the host, and a `turn` is made of entries. `lookup` reads a few turns without the rest.
//! A `context` is what the model saw when it took a step, and `prompt` tells when two are the same.

mod action;
mod context;
mod entry;
mod event;
mod facts;
mod file;
mod gatherer;
mod hint;
mod index;
mod layout;
mod lookup;
mod message;
mod prompt;
mod reader;
mod recent;
mod records;
mod source;
mod split;
mod turn;

pub use action::{Action, ActionKind};
pub use context::{Context, Contexts, Seen, Setting, SystemPrompt};
pub use entry::{Body, ENTRY_EVENTS, Entry};
pub use event::{ANSWER_EVENT, Event, STOCK_EVENTS, StockEvent};
pub use facts::Facts;
pub use file::{LogFile, Stamp};
pub use hint::Hint;
pub use index::answers_in_older_logs;
pub use layout::{Folder, Listing};
pub use lookup::{Findings, Found, Lookup, Sift};
pub use message::{Block, Call, Hunk, Message, Role, Usage};
pub use prompt::{Digest, Prompt, digest};
pub use reader::{Log, Reader};
pub use recent::RecentLog;
pub use records::MAX_LINE_BYTES;
pub use source::{Requester, Source, Voice};
pub use split::{RawTurn, Splitter};
pub use turn::{Request, Step, Turn};

/// Why a log cannot be read directly.
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("a line is not a valid event: {0}")]
    Event(#[from] serde_json::Error),
    #[error("{0}")]
    Damaged(&'static str),
    #[error("its format is not one that this release reads")]
    Format,
}
