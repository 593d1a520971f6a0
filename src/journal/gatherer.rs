//! Picks the wanted turns out of a stream of lines.

use std::collections::HashSet;
use std::mem;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::Unreadable;
use super::entry::{ENTRY_EVENTS, Entry, REQUEST_HEADER, TURN_END, TURN_START, kind_of};
use super::event::ANSWER_EVENT;
use super::turn::Turn;
use crate::model::Id;

/// Review shows neither the system prompt nor the tools' definitions, and they are long.
pub(super) fn is_of_turn(kind: &str) -> bool {
    ENTRY_EVENTS.contains(&kind) && ![REQUEST_HEADER, "system/message", "developer/message"].contains(&kind)
}

pub(super) struct Gathered<T> {
    pub id: Id,
    pub value: Result<T, String>,
    /// Of the record in which its turn starts.
    pub start: u64,
}

/// The lines of a turn that has not ended yet.
#[derive(Default)]
struct OpenTurn {
    text: Vec<u8>,
    line_ends: Vec<usize>,
    start: u64,
    may_be_wanted: bool,
}

/// Keeps the lines of one turn at a time, and parses them only if a wanted id is among them.
pub(super) struct Gatherer<'a, T> {
    extract: &'a dyn Fn(&Id, &Turn) -> T,
    pub wanted: HashSet<Id>,
    open: OpenTurn,
    pub record_start: u64,
    /// From the current record.
    pub gathered: Vec<Gathered<T>>,
}

impl<'a, T> Gatherer<'a, T> {
    pub fn new(extract: &'a dyn Fn(&Id, &Turn) -> T, wanted: HashSet<Id>, start: u64) -> Self {
        let open = OpenTurn { start, ..OpenTurn::default() };
        Self { extract, wanted, open, record_start: start, gathered: Vec::new() }
    }

    pub fn push(&mut self, line: &[u8]) -> Result<(), Unreadable> {
        let kind = kind_of(line)?;
        if !is_of_turn(&kind) {
            return Ok(());
        }
        self.open.push(line);
        match &*kind {
            ANSWER_EVENT => self.open.may_be_wanted |= ids_in(line).any(|id| self.wanted.contains(&id)),
            TURN_END => self.close_turn(),
            TURN_START => {
                self.close_turn();
                self.open.push(line);
            }
            _ => {}
        }
        Ok(())
    }

    /// Where the record lies in which the open turn starts.
    pub fn turn_start(&self) -> u64 {
        self.open.start
    }

    pub fn close_turn(&mut self) {
        if self.open.may_be_wanted {
            self.gather();
        }
        self.open.text.clear();
        self.open.line_ends.clear();
        (self.open.start, self.open.may_be_wanted) = (self.record_start, false);
    }

    fn gather(&mut self) {
        let (open, mut found) = (&self.open, Vec::new());
        let entries: Result<Vec<_>, _> =
            open.lines().filter_map(|line| Entry::parse(line).transpose()).collect();
        match entries {
            Ok(entries) => {
                for (place, entry) in entries.iter().enumerate() {
                    if let Some(id) = entry.answer_id().and_then(|id| self.wanted.take(id)) {
                        found.extend(
                            Turn::at(&entries, place).map(|turn| (Ok((self.extract)(&id, &turn)), id)),
                        );
                    }
                }
            }
            Err(cause) => {
                let cause = Unreadable::from(cause).to_string();
                let ids = open.lines().flat_map(ids_in).filter_map(|id| self.wanted.take(&id));
                found.extend(ids.map(|id| (Err(cause.clone()), id)));
            }
        }
        self.gathered.extend(found.into_iter().map(|(value, id)| Gathered { id, value, start: open.start }));
    }
}

impl OpenTurn {
    fn push(&mut self, line: &[u8]) {
        self.text.extend_from_slice(line);
        self.line_ends.push(self.text.len());
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.line_ends.iter().scan(0, |start, &end| Some(&self.text[mem::replace(start, end)..end]))
    }
}

/// Every string under a key `id`, at any depth. Finding them is many times faster than parsing the line.
fn ids_in(line: &[u8]) -> impl Iterator<Item = Id> {
    const KEY: &[u8] = br#""id""#;
    static KEYS: LazyLock<Finder> = LazyLock::new(|| Finder::new(KEY));
    KEYS.find_iter(line).filter_map(|at| {
        let value = line[at + KEY.len()..].trim_ascii_start().strip_prefix(b":")?;
        Id::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
    })
}
