//! Splits a log into its turns, and leaves each as JSON until it is wanted.

use std::mem;

use super::entry::{Body, ENTRY_EVENTS, Entry, REQUEST_HEADER, TOOL_RESULT, TURN_END, TURN_START, kind_of};
use super::lookup::Sift;
use super::{Event, LogFile, Unreadable};
use crate::model::{Id, Millis, Origin};

/// Review shows neither the system prompt nor the tools' definitions, and they are long.
pub(super) fn is_of_turn(kind: &str) -> bool {
    ENTRY_EVENTS.contains(&kind) && ![REQUEST_HEADER, "system/message", "developer/message"].contains(&kind)
}

/// Whether the line can hold a request, an answer or a call, and passes the sift.
pub(super) fn passes(line: &[u8], sift: Sift) -> bool {
    kind_of(line).is_ok_and(|kind| is_of_turn(&kind) && kind != TOOL_RESULT) && sift(line)
}

/// The lines of one turn.
#[derive(Default)]
pub struct RawTurn {
    text: Vec<u8>,
    line_ends: Vec<usize>,
}

impl RawTurn {
    pub(super) fn push(&mut self, line: &[u8]) {
        self.text.extend_from_slice(line);
        self.line_ends.push(self.text.len());
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.line_ends.clear();
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.line_ends.iter().scan(0, |start, &end| Some(&self.text[mem::replace(start, end)..end]))
    }

    /// One for each line.
    pub fn entries(&self) -> Result<Vec<Entry>, Unreadable> {
        self.lines().filter_map(|line| Entry::parse(line).map_err(Into::into).transpose()).collect()
    }

    /// `None` unless it has ended. A fork that is made inside a turn closes it, but does not finish it.
    pub fn finished_at(&self) -> Option<Millis> {
        let Entry { time, body, .. } = Entry::parse(self.lines().last()?).ok()??;
        matches!(body, Body::TurnEnd(reason) if reason != "forked").then(|| time.unwrap_or_default())
    }

    /// Where the answer at this place among the entries came from.
    pub fn origin(&self, place: usize) -> Origin {
        let of = |line| Some(Event::parse(line).ok()?.answer()?.origin());
        self.lines().nth(place).and_then(of).unwrap_or_default()
    }

    pub fn passes(&self, sift: Sift) -> bool {
        self.lines().any(|line| passes(line, sift))
    }

    /// False only if no message in it has this id.
    pub fn may_hold(&self, id: &Id) -> bool {
        self.lines().flat_map(super::gatherer::ids_in).any(|found| found == *id)
    }
}

/// Keeps the turns that `keep` wants, in the log's order.
pub struct Splitter<'a> {
    keep: &'a dyn Fn(&RawTurn) -> bool,
    open: RawTurn,
    kept: Vec<RawTurn>,
}

impl<'a> Splitter<'a> {
    pub fn new(keep: &'a dyn Fn(&RawTurn) -> bool) -> Self {
        Self { keep, open: RawTurn::default(), kept: Vec::new() }
    }

    pub fn file(mut self, log: &LogFile) -> Result<Vec<RawTurn>, Unreadable> {
        let (mut records, mut checked, mut last) = (log.records_in(log.body())?, 0, log.header);
        while let Some(record) = records.next(|line| self.push(line))? {
            (checked, last) = (self.kept.len(), record);
        }
        // Nothing counts of a record that is still being written.
        self.kept.truncate(checked);
        if log.ends_with(last) {
            self.close();
        }
        Ok(self.kept)
    }

    /// For events that the host has read.
    pub fn events<'e>(
        mut self,
        lines: impl IntoIterator<Item = &'e [u8]>,
    ) -> Result<Vec<RawTurn>, Unreadable> {
        lines.into_iter().try_for_each(|line| self.push(line))?;
        self.close();
        Ok(self.kept)
    }

    fn push(&mut self, line: &[u8]) -> Result<(), Unreadable> {
        let kind = kind_of(line)?;
        if kind == TURN_START {
            self.close();
        }
        if is_of_turn(&kind) {
            self.open.push(line);
        }
        if kind == TURN_END {
            self.close();
        }
        Ok(())
    }

    fn close(&mut self) {
        if (self.keep)(&self.open) {
            self.kept.push(mem::take(&mut self.open));
        }
        self.open.clear();
    }
}
