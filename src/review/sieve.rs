//! The filters that SQL cannot answer, since they ask about the turn.

use super::Review;
use super::mentions::{Match, Mentions};
use super::turns::Turns;
use crate::Result;
use crate::model::{Filter, Record, Selection};
use crate::store::queries;

/// How many ratings are held in memory at once.
pub(super) const BATCH: u32 = 16_384;

#[derive(Clone)]
pub(super) enum Sifted {
    Kept(Option<Match>),
    Dropped,
    /// Its turn would have decided, and could not be read.
    Unsearched,
}

pub(super) struct Sieve<'a> {
    turns: &'a Turns<'a>,
    tool: Option<&'a str>,
    mentions: Option<Mentions>,
}

impl<'a> Sieve<'a> {
    /// `None` if the filter asks nothing about turns.
    pub fn of(filter: &'a Filter, turns: &'a Turns<'a>) -> Result<Option<Self>> {
        let mentions = Mentions::of(filter)?;
        let tool = filter.tool.as_deref();
        Ok((tool.is_some() || mentions.is_some()).then_some(Self { turns, tool, mentions }))
    }

    pub fn sift(&self, records: &[Record]) -> Result<Vec<Sifted>> {
        let mut outcomes = vec![Sifted::Kept(None); records.len()];
        if let Some(tool) = self.tool {
            for (outcome, facts) in outcomes.iter_mut().zip(self.turns.facts(records)?) {
                match facts {
                    Some(facts) if facts.tools.contains_key(tool) => {}
                    Some(_) => *outcome = Sifted::Dropped,
                    None => *outcome = Sifted::Unsearched,
                }
            }
        }
        let Some(mentions) = &self.mentions else { return Ok(outcomes) };

        let (mut open, mut unread) = (Vec::new(), Vec::new());
        for (outcome, record) in outcomes.iter_mut().zip(records) {
            let Sifted::Kept(found) = outcome else { continue };
            *found = record.item.opinion.note.as_ref().and_then(|note| mentions.in_note(note));
            if found.is_none() {
                open.push(outcome);
                unread.push(record.clone());
            }
        }
        let sift = |event: &[u8]| mentions.may_be_in(event);
        let readings = self.turns.search(&unread, Some(&sift), |_, turn| mentions.in_turn(turn))?;
        for (outcome, reading) in open.into_iter().zip(readings) {
            *outcome = match reading.map(Option::flatten) {
                Ok(found @ Some(_)) => Sifted::Kept(found),
                Ok(None) => Sifted::Dropped,
                Err(_) => Sifted::Unsearched,
            };
        }
        Ok(outcomes)
    }
}

impl Review<'_> {
    /// All that a filter selects, and how many ratings could not be searched.
    pub fn select(&self, filter: &Filter) -> Result<(Selection, u64)> {
        let selection = filter.selection()?;
        let Some(sieve) = Sieve::of(filter, &self.turns)? else { return Ok((selection, 0)) };
        let (mut kept, mut unsearched, mut after) = (Vec::new(), 0, None);
        loop {
            let records = self.store.read(|db| queries::newest_first(db, &selection, after, BATCH))?;
            let Some(last) = records.last() else { return Ok((selection.among(kept), unsearched)) };
            after = Some(queries::cursor(last));
            for (record, outcome) in records.iter().zip(sieve.sift(&records)?) {
                match outcome {
                    Sifted::Kept(_) => kept.push(record.id),
                    Sifted::Dropped => {}
                    Sifted::Unsearched => unsearched += 1,
                }
            }
        }
    }
}
