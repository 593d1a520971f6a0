//! Turns verdicts into one vote for each answer. A fork copies answers, and each copy can be rated.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::num::NonZeroU64;

use rusqlite::types::ValueRef;
use xxhash_rust::xxh3::xxh3_64;

use super::sieve::BATCH;
use super::turns::Turns;
use crate::Result;
use crate::journal::Facts;
use crate::model::{Filter, Selection};
use crate::store::turns::{self, Column, Counted, Target};
use crate::store::{Store, ratings};

pub struct Vote<Key> {
    pub id: i64,
    pub positive: bool,
    /// A digest of the rater's name; `None` for the owner.
    rater: Option<NonZeroU64>,
    /// When counting by rater, whether it says what the owner's rating does.
    pub agrees: Option<bool>,
    /// `None` for a rating that was not selected, and is here only because it may contradict one that was.
    pub key: Option<Key>,
    /// Boxed, since a large store whose logs are gone has none.
    pub facts: Option<Box<Facts>>,
}

impl<Key> Vote<Key> {
    fn unselected(&Target { id, positive, rater, .. }: &Target) -> Self {
        let rater = NonZeroU64::new(xxh3_64(rater)).filter(|_| !rater.is_empty());
        Self { id, positive, rater, agrees: None, key: None, facts: None }
    }
}

pub struct Votes<Key> {
    /// For each answer, the first of its selected ratings.
    pub votes: Vec<Vote<Key>>,
    pub copies: u64,
    pub conflicting: u64,
}

impl<Key> Votes<Key> {
    /// `key` is given each selected verdict's value in the column. By rater, every rater has a vote.
    pub fn gather(
        store: &Store,
        turns: &Turns,
        selection: &Selection,
        column: Column,
        mut key: impl FnMut(ValueRef) -> Key,
    ) -> Result<Self> {
        // `to_read` has a digest of the session's id and the vote's place, so that it sorts by log.
        let (mut votes, mut to_read, mut opinions) = (Vec::new(), Vec::new(), HashSet::new());
        let by_rater = column == Column::Rater;
        let voting = |selection: &Selection| if by_rater { selection.clone() } else { selection.verdicts() };
        let filter = Filter { rater: selection.filter.rater.clone(), ..Filter::default() };
        let (is_partial, everything) =
            (selection.filter != filter, Selection { filter, ..Selection::default() });
        store.read(|db| {
            turns::each_counted(db, &voting(selection), column, |counted| {
                let Counted { target, session_id, agrees, facts, .. } = counted;
                let is_settled = facts.as_ref().is_some_and(|facts| facts.settled);
                let will_read = !is_settled && turns.may_have_log(session_id);
                if will_read {
                    to_read.push((xxh3_64(session_id), votes.len()));
                }
                if is_partial && (will_read || facts.is_some()) {
                    opinions.insert((xxh3_64(target.message_id), target.positive));
                }
                let (key, facts) = (Some(key(counted.key)), facts.map(Box::new));
                votes.push(Vote { key, agrees, facts, ..Vote::unselected(&target) });
            })?;
            if opinions.is_empty() {
                return Ok(());
            }
            // No filter may hide that another copy of an answer was rated the other way.
            let selected: HashSet<_> = votes.iter().map(|vote| vote.id).collect();
            turns::each_target(db, &voting(&everything), |target| {
                if opinions.contains(&(xxh3_64(target.message_id), !target.positive))
                    && !selected.contains(&target.id)
                {
                    to_read.push((0, votes.len()));
                    votes.push(Vote::unselected(&target));
                }
            })
        })?;

        to_read.sort_unstable();
        for batch in to_read.chunks(BATCH as usize) {
            let (mut places, mut records) = (Vec::new(), Vec::new());
            store.read(|db| {
                for &(_, place) in batch {
                    records.extend(ratings::by_id(db, votes[place].id)?.inspect(|_| places.push(place)));
                }
                Ok(())
            })?;
            for (place, facts) in places.into_iter().zip(turns.facts(&records)?) {
                votes[place].facts = facts.map(Box::new);
            }
        }
        Ok(Self::one_for_each_answer(votes, by_rater))
    }

    fn one_for_each_answer(mut votes: Vec<Vote<Key>>, by_rater: bool) -> Self {
        #[derive(Default)]
        struct Answer {
            /// Whether the owner has disliked and liked a copy, and the same for the others.
            rated: [[bool; 2]; 2],
            is_done: bool,
        }
        let answer_of =
            |vote: &Vote<Key>| Some((vote.facts.as_ref()?.answer_digest, vote.rater.filter(|_| by_rater)));
        let mut answers = HashMap::<_, Answer>::new();
        for vote in &votes {
            if let Some(answer) = answer_of(vote) {
                answers.entry(answer).or_default().rated[usize::from(vote.rater.is_some())]
                    [usize::from(vote.positive)] = true;
            }
        }
        let (mut copies, mut conflicting) = (0, 0);
        votes.retain(|vote| vote.key.is_some());
        votes.sort_unstable_by_key(|vote| (vote.rater.is_some(), vote.id));
        votes.retain(|vote| {
            let Some(answer) = answer_of(vote).and_then(|answer| answers.get_mut(&answer)) else {
                return true;
            };
            // The owner's word on one copy overrules the others' on another.
            let [owner, others] = answer.rated;
            let sides = if owner.contains(&true) { owner } else { others };
            if !sides[usize::from(vote.positive)] {
                return false;
            }
            let (is_first, is_conflict) = (!mem::replace(&mut answer.is_done, true), sides == [true; 2]);
            conflicting += u64::from(is_first && is_conflict);
            copies += u64::from(!is_first && !is_conflict);
            is_first && !is_conflict
        });
        Self { votes, copies, conflicting }
    }
}
