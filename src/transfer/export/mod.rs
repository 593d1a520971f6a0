//! Ratings out. An export reads one snapshot, and accounts for every rating that it selected.

pub mod files;
mod lengths;
mod output;
mod request;

pub use self::{lengths::Lengths, output::*, request::*};
use crate::host::Logs;
use crate::model::Selection;
use crate::store::Snapshot;

/// The ratings that an export selected.
pub struct Source<'a> {
    pub logs: &'a Logs,
    pub snapshot: Snapshot<'a>,
    pub selection: Selection,
}
