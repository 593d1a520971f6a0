//! Turns ratings into one vote for each answer. A fork copies answers, and each copy can be rated.

use std::collections::{HashMap, HashSet};

use rusqlite::types::ValueRef;
use xxhash_rust::xxh3::xxh3_64;

use super::sieve::BATCH;
use super::turns::Turns;
use crate::Result;
use crate::journal::Facts;
use crate::model::{Filter, Selection};
use crate::store::turns::{self, Column, Counted};
use crate::store::{Store, ratings};

pub struct Vote<Key> {
    pub id: i64,
    pub positive: bool,
    /// `None` for a rating that was not selected, and is here only because it may contradict one that was.
    pub key: Option<Key>,
    /// Boxed, since a large store whose logs are gone has none.
    pub facts: Option<Box<Facts>>,
}

pub struct Votes<Key> {
    /// For each answer, the first of its selected ratings.
    pub votes: Vec<Vote<Key>>,
    pub copies: u64,
    pub conflicting: u64,
}

impl<Key> Votes<Key> {
    /// `key` is given each selected rating's value in the column.
    pub fn gather(
        store: &Store,
        turns: &Turns,
        selection: &Selection,
        column: Column,
        mut key: impl FnMut(ValueRef) -> Key,
    ) -> Result<Self> {
        // `to_read` has a digest of the session's id and the vote's place, so that it sorts by log.
        let (mut votes, mut to_read, mut opinions) = (Vec::new(), Vec::new(), HashSet::new());
        let is_partial = selection.filter != Filter::default();
        store.read(|db| {
            turns::each_counted(db, selection, column, |counted| {
                let Counted { id, positive, session_id, message_id, facts, .. } = counted;
                let is_settled = facts.as_ref().is_some_and(|facts| facts.settled);
                let will_read = !is_settled && turns.may_have_log(session_id);
                if will_read {
                    to_read.push((xxh3_64(session_id), votes.len()));
                }
                if is_partial && (will_read || facts.is_some()) {
                    opinions.insert((xxh3_64(message_id), positive));
                }
                votes.push(Vote { id, positive, key: Some(key(counted.key)), facts: facts.map(Box::new) });
            })?;
            if opinions.is_empty() {
                return Ok(());
            }
            // No filter may hide that another copy of an answer was rated the other way.
            let selected: HashSet<_> = votes.iter().map(|vote| vote.id).collect();
            turns::each_target(db, |id, message_id, positive| {
                if opinions.contains(&(xxh3_64(message_id), !positive)) && !selected.contains(&id) {
                    to_read.push((0, votes.len()));
                    votes.push(Vote { id, positive, key: None, facts: None });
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
        Ok(Self::one_for_each_answer(votes))
    }

    fn one_for_each_answer(mut votes: Vec<Vote<Key>>) -> Self {
        #[derive(Default)]
        struct Answer {
            rated: [bool; 2],
            selected: u64,
        }
        let digest = |vote: &Vote<Key>| vote.facts.as_ref().map(|facts| facts.answer_digest);
        let mut answers = HashMap::<_, Answer>::new();
        for vote in &votes {
            if let Some(digest) = digest(vote) {
                answers.entry(digest).or_default().rated[usize::from(vote.positive)] = true;
            }
        }
        let (mut copies, mut conflicting) = (0, 0);
        votes.retain(|vote| vote.key.is_some());
        votes.sort_unstable_by_key(|vote| vote.id);
        votes.retain(|vote| {
            let Some(answer) = digest(vote).and_then(|digest| answers.get_mut(&digest)) else { return true };
            answer.selected += 1;
            let (is_first, is_conflict) = (answer.selected == 1, answer.rated == [true; 2]);
            conflicting += u64::from(is_first && is_conflict);
            copies += u64::from(!is_first && !is_conflict);
            is_first && !is_conflict
        });
        Self { votes, copies, conflicting }
    }
}
