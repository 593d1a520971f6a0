//! Which answers a rater has rated, in any of the sessions that have a copy.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::Review;
use crate::Result;
use crate::journal::{Entry, Turn};
use crate::model::{Filter, Id, Record, Selection, Session};
use crate::store::{ratings, turns};

pub(super) struct Rated<'a> {
    review: &'a Review<'a>,
    /// A digest of each rated message's id with the rating's own, in order. No index has message ids first.
    by_message: Vec<(u64, i64)>,
}

impl<'a> Rated<'a> {
    pub fn by(review: &'a Review<'a>, rater: Id) -> Result<Self> {
        let selection =
            Selection { filter: Filter { rater: Some(rater), ..Filter::default() }, ..Selection::default() };
        let mut by_message = Vec::new();
        review.store.read(|db| {
            turns::each_target(db, &selection, |it| by_message.push((xxh3_64(it.message_id), it.id)))
        })?;
        by_message.sort_unstable();
        Ok(Self { review, by_message })
    }

    /// The ratings of messages with this id, in any session.
    pub fn ratings_of(&self, message_id: &Id) -> Result<Vec<Record>> {
        let digest = xxh3_64(message_id.as_bytes());
        let same = &self.by_message[self.by_message.partition_point(|(other, _)| *other < digest)..];
        let ids = same.iter().take_while(|(other, _)| *other == digest).map(|(_, id)| *id).collect_vec();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        self.review.store.read(|db| ratings::by_ids(db, ids))
    }

    /// Whether any answer among these entries is rated.
    pub fn has_any(&self, session: &Session, entries: &[Entry]) -> Result<bool> {
        for (place, id) in
            entries.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.answer_id()?)))
        {
            let ratings = self.ratings_of(id)?;
            if ratings.iter().any(|rating| rating.session.may_be(session)) {
                return Ok(true);
            } else if ratings.is_empty() {
                continue;
            }
            // The hosts' ids are random, so where the other log is gone the id alone tells a copy.
            let digest = Turn::at(entries, place).map(|turn| turn.facts().answer_digest);
            let others = self.review.turns.facts(&ratings)?;
            if others
                .iter()
                .any(|facts| facts.as_ref().is_none_or(|facts| Some(facts.answer_digest) == digest))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
