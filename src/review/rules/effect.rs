//! Did it work? Complaints before a rule and since, by the time of the turn.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use itertools::Itertools;
use rusqlite::types::ValueRef;
use serde::Serialize;
use ts_rs::TS;

use crate::Result;
use crate::model::{Filter, Id, Millis, Tag};
use crate::review::Review;
use crate::review::votes::Votes;
use crate::store::turns::Column;

/// A complaint recurs from this many on.
const RECURRING: usize = 2;

/// How often a rule's complaint came. A complaint is a dislike whose note has the tag.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "RuleEffect")]
pub struct Effect {
    /// Among the turns that began before the rule was added, whenever they were rated.
    pub before: Frequency,
    pub since: Frequency,
    /// Rated turns that are in neither, because their log is gone or unreadable.
    pub undated: usize,
}

#[derive(Debug, Serialize, TS)]
pub struct Frequency {
    pub complaints: usize,
    /// Rated turns, liked or not.
    pub rated: usize,
}

/// A tag that recurs in dislikes.
#[derive(Debug, Serialize, TS)]
pub struct Recurring {
    pub tag: Tag,
    pub complaints: usize,
}

/// When the rated turns began, in order. Those whose time is unknown come first.
#[derive(Default)]
pub struct History {
    rated: Vec<Option<Millis>>,
    complaints: HashMap<Tag, Vec<Option<Millis>>>,
}

impl History {
    /// Of these working directories, or with none, of all.
    pub fn of(review: &Review, workspaces: &[PathBuf]) -> Result<Self> {
        let named = workspaces.iter().map(|path| Some(Id::from(&*path.to_string_lossy())));
        let (mut history, mut votes) = (Self::default(), Vec::new());
        for workspace in named.pad_using(1, |_| None) {
            let (selection, _) = review.select(&Filter { workspace, ..Filter::default() })?;
            let tags = |note: ValueRef| Tag::all_in(note.as_str().unwrap_or_default());
            votes.extend(Votes::gather(review.store, &review.turns, &selection, Column::Note, tags)?.votes);
        }
        let dated = votes.into_iter().map(|vote| (vote.facts.as_ref().and_then(|facts| facts.began), vote));
        for (began, vote) in dated.sorted_by_key(|(began, _)| *began) {
            history.rated.push(began);
            for tag in vote.key.filter(|_| !vote.positive).into_iter().flatten() {
                history.complaints.entry(tag).or_default().push(began);
            }
        }
        Ok(history)
    }

    pub fn effect(&self, tag: &Tag, added_at: Millis) -> Effect {
        let split = |times: &[Option<Millis>]| {
            let [undated, earlier] =
                [Millis::MIN, added_at].map(|bound| times.partition_point(|began| *began < Some(bound)));
            (undated, earlier - undated, times.len() - earlier)
        };
        let (undated, rated_before, rated_since) = split(&self.rated);
        let (_, before, since) = split(self.complaints.get(tag).map_or(&[], |times| times));
        Effect {
            before: Frequency { complaints: before, rated: rated_before },
            since: Frequency { complaints: since, rated: rated_since },
            undated,
        }
    }

    /// Commonest first.
    pub fn recurring(&self, except: &HashSet<&Tag>) -> Vec<Recurring> {
        (self.complaints.iter())
            .filter(|(tag, times)| times.len() >= RECURRING && !except.contains(tag))
            .sorted_by_key(|(tag, times)| (Reverse(times.len()), *tag))
            .map(|(tag, times)| Recurring { tag: tag.clone(), complaints: times.len() })
            .collect()
    }
}
