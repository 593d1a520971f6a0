//! Picks the wanted turns out of a stream of lines.

use std::collections::HashSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;

use super::Unreadable;
use super::entry::{TURN_END, TURN_START, kind_of};
use super::event::ANSWER_EVENT;
use super::split::{RawTurn, is_of_turn};
use super::turn::Turn;
use crate::model::Id;

pub(super) struct Gathered<T> {
    pub id: Id,
    pub value: Result<T, String>,
    /// Of the record in which its turn starts.
    pub start: u64,
}

/// Keeps the lines of one turn at a time, and parses them only if a wanted id is among them.
pub(super) struct Gatherer<'a, T> {
    extract: &'a dyn Fn(&Id, &Turn) -> T,
    pub wanted: HashSet<Id>,
    /// The turn that has not ended yet, and where the record lies in which it starts.
    open: RawTurn,
    pub turn_start: u64,
    may_be_wanted: bool,
    pub record_start: u64,
    /// From the current record.
    pub gathered: Vec<Gathered<T>>,
}

impl<'a, T> Gatherer<'a, T> {
    pub fn new(extract: &'a dyn Fn(&Id, &Turn) -> T, wanted: HashSet<Id>, start: u64) -> Self {
        let (open, gathered) = Default::default();
        Self { extract, wanted, open, turn_start: start, may_be_wanted: false, record_start: start, gathered }
    }

    pub fn push(&mut self, line: &[u8]) -> Result<(), Unreadable> {
        let kind = kind_of(line)?;
        if !is_of_turn(&kind) {
            return Ok(());
        }
        self.open.push(line);
        match &*kind {
            ANSWER_EVENT => self.may_be_wanted |= ids_in(line).any(|id| self.wanted.contains(&id)),
            TURN_END => self.close_turn(),
            TURN_START => {
                self.close_turn();
                self.open.push(line);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn close_turn(&mut self) {
        if self.may_be_wanted {
            self.gather();
        }
        self.open.clear();
        (self.turn_start, self.may_be_wanted) = (self.record_start, false);
    }

    fn gather(&mut self) {
        let (open, mut found) = (&self.open, Vec::new());
        match open.entries() {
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
                let cause = cause.to_string();
                let ids = open.lines().flat_map(ids_in).filter_map(|id| self.wanted.take(&id));
                found.extend(ids.map(|id| (Err(cause.clone()), id)));
            }
        }
        self.gathered.extend(found.into_iter().map(|(value, id)| Gathered {
            id,
            value,
            start: self.turn_start,
        }));
    }
}

/// Every string under a key `id`, at any depth. Finding them is many times faster than parsing the line.
pub(super) fn ids_in(line: &[u8]) -> impl Iterator<Item = Id> {
    const KEY: &[u8] = br#""id""#;
    static KEYS: LazyLock<Finder> = LazyLock::new(|| Finder::new(KEY));
    KEYS.find_iter(line).filter_map(|at| {
        let value = line[at + KEY.len()..].trim_ascii_start().strip_prefix(b":")?;
        Id::deserialize(&mut serde_json::Deserializer::from_slice(value)).ok()
    })
}
