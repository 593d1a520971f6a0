//! Where a turn lay in its log when it was last read, so that it can be read without the rest.

use std::ops::Range;

use super::LogFile;
use super::records::Span;

/// Whole records, from the one in which a turn starts to the one in which it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Hint {
    pub start: u64,
    pub end: u64,
    /// Of the bytes between them.
    pub digest: u64,
}

impl LogFile {
    pub(super) fn hint(&self, Range { start, end }: Range<u64>) -> Option<Hint> {
        Some(Hint { start, end, digest: self.digest(start..end).ok()? })
    }

    /// Whether the bytes there are still those that held the turn.
    pub(super) fn confirms(&self, Hint { start, end, digest }: Hint) -> bool {
        self.still_holds(Span { start, end, digest })
    }
}

/// Joins hints that overlap or touch, so that no record is decoded twice. A fork has its whole history
/// in one.
pub(super) fn runs<T>(mut hinted: Vec<(Hint, T)>) -> Vec<(Range<u64>, Vec<T>)> {
    hinted.sort_by_key(|(hint, _)| hint.start);
    let mut runs = Vec::<(Range<u64>, Vec<T>)>::new();
    for (Hint { start, end, .. }, item) in hinted {
        match runs.last_mut() {
            Some((run, items)) if start <= run.end => {
                run.end = run.end.max(end);
                items.push(item);
            }
            _ => runs.push((start..end, vec![item])),
        }
    }
    runs
}
