//! Session logs, read and never written.
//!
//! `layout` finds a log, `records` splits it into checked lines, and `event` reads a line, whether it
//! came from a file or from the host. On those stand the `reader`, which proves that an answer is
//! stored, and the `transcript`, which gives a conversation's text.

mod event;
mod file;
mod index;
mod layout;
mod reader;
mod records;
mod transcript;

pub use event::{ANSWER_EVENT, Event, STOCK_EVENTS, StockEvent};
pub use file::{LogFile, Stamp};
pub use index::answers_in_older_logs;
pub use layout::{Folder, Listing};
pub use reader::{Log, Reader};
pub use records::MAX_LINE_BYTES;
pub use transcript::{Entry, Role, TRANSCRIPT_EVENTS, Transcript};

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
