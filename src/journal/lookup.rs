//! Finds the turns of some answers in a log, and parses no other.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use itertools::Itertools;
use serde::de::IgnoredAny;
use tokio_util::sync::CancellationToken;

use super::gatherer::{Gathered, Gatherer};
use super::hint::{self, Hint};
use super::split;
use super::turn::Turn;
use super::{LogFile, Unreadable};
use crate::model::Id;

/// Says of a line of JSON whether it may hold what is being looked for.
pub type Sift<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

/// What to make of each turn that is found.
pub struct Lookup<'a, T> {
    pub extract: &'a dyn Fn(&Id, &Turn) -> T,
    /// A hinted turn is not parsed unless a line with a request, an answer or a call passes.
    pub sift: Option<Sift<'a>>,
    pub cancel: &'a CancellationToken,
}

pub enum Found<T> {
    Read(T, Option<Hint>),
    /// The turn is as it was when its hint was made, and did not pass the sift.
    Sifted,
    /// One of the turn's own events is malformed.
    Malformed(String),
}

/// Answers that are not among the `turns` are not in the log, unless there is `damage` to hide them.
pub struct Findings<T> {
    pub turns: HashMap<Id, Found<T>>,
    pub damage: Option<Unreadable>,
}

impl<T> Lookup<'_, T> {
    /// A hint that no longer holds costs only time.
    pub fn in_file(&self, log: &LogFile, answers: Vec<(Id, Option<Hint>)>) -> Findings<T> {
        let (mut confirmed, mut hinted, mut lost) = (HashMap::new(), Vec::new(), HashSet::new());
        for (id, hint) in answers {
            match hint.filter(|&hint| *confirmed.entry(hint).or_insert_with(|| log.confirms(hint))) {
                Some(hint) => hinted.push((hint, id)),
                None => drop(lost.insert(id)),
            }
        }
        let mut turns = HashMap::new();
        for (run, ids) in hint::runs(hinted) {
            if self.sift.is_some_and(|sift| !self.passes(log, run.clone(), sift)) {
                turns.extend(ids.into_iter().map(|id| (id, Found::Sifted)));
                continue;
            }
            // Whatever goes wrong here is met again, and reported, by the read from the start.
            let _ = self.scan(log, run, ids.iter().cloned().collect(), &mut turns);
            lost.extend(ids.into_iter().filter(|id| !turns.contains_key(id)));
        }
        let damage = self.scan(log, log.body(), lost, &mut turns).err();
        Findings { turns, damage }
    }

    /// For events that the host has read.
    pub fn in_events<'e>(
        &self,
        events: impl IntoIterator<Item = &'e [u8]>,
        answers: HashSet<Id>,
    ) -> Findings<T> {
        let mut gatherer = Gatherer::new(self.extract, answers, 0);
        let damage = events.into_iter().try_for_each(|line| gatherer.push(line)).err();
        gatherer.close_turn();
        Findings {
            turns: gatherer.gathered.into_iter().map(|gathered| gathered.found(None)).collect(),
            damage,
        }
    }

    fn passes(&self, log: &LogFile, run: Range<u64>, sift: Sift) -> bool {
        let read = || {
            let (mut records, mut passed) = (log.records_in(run)?, false);
            while !passed && !self.cancel.is_cancelled() {
                let record = records.next(|line| {
                    passed = passed || split::passes(line, sift);
                    Ok(())
                })?;
                if record.is_none() {
                    break;
                }
            }
            Ok::<_, Unreadable>(passed)
        };
        read().unwrap_or(true)
    }

    fn scan(
        &self,
        log: &LogFile,
        range: Range<u64>,
        answers: HashSet<Id>,
        turns: &mut HashMap<Id, Found<T>>,
    ) -> Result<(), Unreadable> {
        if answers.is_empty() || range.is_empty() {
            return Ok(());
        }
        let mut gatherer = Gatherer::new(self.extract, answers, range.start);
        let (mut records, mut turn_start) = (log.records_in(range.clone())?, range.start);
        let damage = loop {
            let record = records.next(|line| {
                // Only where there is no checksum could damage hide a message in a line that is passed over.
                if !log.format.compressed {
                    serde_json::from_slice::<IgnoredAny>(line)?;
                }
                gatherer.push(line)
            });
            let end = match record {
                Ok(Some(record)) => record.end,
                Ok(None) => break Unreadable::Damaged("it is cut off before this answer"),
                Err(damage) => break damage,
            };
            if end == range.end {
                gatherer.close_turn();
            }
            for (start, together) in &gatherer.gathered.drain(..).chunk_by(|gathered| gathered.start) {
                let hint = log.hint(start..end);
                turns.extend(together.map(|gathered| gathered.found(hint)));
            }
            (turn_start, gatherer.record_start) = (gatherer.turn_start, end);
            if end == range.end || gatherer.wanted.is_empty() || self.cancel.is_cancelled() {
                return Ok(());
            }
        };
        // Nothing of the damaged record counts, so the turn that it broke into is read again without it.
        let rest = gatherer.gathered.into_iter().map(|unchecked| unchecked.id).chain(gatherer.wanted);
        let _ = self.scan(log, turn_start..gatherer.record_start, rest.collect(), turns);
        Err(damage)
    }
}

impl<T> Gathered<T> {
    fn found(self, hint: Option<Hint>) -> (Id, Found<T>) {
        (self.id, self.value.map_or_else(Found::Malformed, |value| Found::Read(value, hint)))
    }
}
