//! Counts, shares and how far to trust them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use indexmap::IndexSet;
use itertools::Itertools;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::Review;
use super::votes::{Vote, Votes};
use crate::Result;
use crate::journal::Facts;
use crate::model::{Filter, Id, Millis, Tag, days};
use crate::store::queries;
use crate::store::turns::Column;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, strum::Display, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Grouping {
    Model,
    Provider,
    Category,
    Workspace,
    Tool,
    Tag,
    Rater,
    Day,
    Week,
}

/// Asks for counts.
#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct StatsRequest {
    pub by: Grouping,
    #[serde(default)]
    #[ts(as = "Option<_>", optional = nullable)]
    pub filter: Filter,
}

/// The answers that have one value of what is grouped by.
#[skip_serializing_none]
#[derive(Debug, PartialEq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Group {
    /// A day is `2027-01-31`, and a week is its Monday. Absent for the ratings that have no such field.
    pub key: Option<Id>,
    pub total: u64,
    pub positive: u64,
    pub negative: u64,
    /// `positive / total`.
    pub share: f64,
    /// The 95% Wilson interval of `share`.
    pub low: f64,
    pub high: f64,
    /// Absent if none of its turns could be read.
    pub median: Option<Medians>,
    /// By rater, for one who has rated answers that the owner has.
    pub agreement: Option<Agreement>,
}

/// Of the answers that a rater and the owner have both rated, on how many they agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Agreement {
    pub agreed: u64,
    pub compared: u64,
}

/// What a turn of the group typically cost. Each figure is over the turns that have it.
#[skip_serializing_none]
#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Medians {
    pub steps: f64,
    /// Input and output together.
    pub tokens: Option<f64>,
    pub input_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
    pub seconds: Option<f64>,
}

/// Counts of answers by their verdict, or by rater of each one's ratings.
/// An answer that is rated in a session and in its forks counts once.
#[derive(Debug, Serialize, TS)]
pub struct Stats {
    /// Days and weeks come in order of time, without the empty ones; other groups, largest first.
    /// A turn counts under each tool that it used, and under each tag of its note.
    pub groups: Vec<Group>,
    /// Answers liked, in all.
    pub positive: u64,
    /// Answers disliked, in all.
    pub negative: u64,
    /// Ratings that repeat another's verdict on a fork's copy, and so add nothing.
    pub copies: u64,
    /// Answers whose copies are rated both ways. They count for neither side.
    pub conflicting: u64,
    /// Answers with no verdict: the owner has not rated them, and the others are evenly split.
    pub ties: u64,
    /// Answers whose turn could not be read. They count, but in no median and under no tool.
    pub unread: u64,
    /// Ratings left out because `mentions` or `tool` could not search their log.
    pub unsearched: u64,
}

/// The Wilson score interval of a share, which stays sound for small totals and for shares near 0 or 1.
pub(super) fn wilson(part: u64, total: u64) -> (f64, f64) {
    let (n, share) = (total as f64, part as f64 / total as f64);
    let centre = (part as f64 + Z * Z / 2.0) / (n + Z * Z);
    let margin = Z * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt() / (n + Z * Z);
    ((centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0))
}

#[derive(Default)]
struct Tally<'a> {
    /// Negative and positive.
    counts: [u64; 2],
    turns: Vec<&'a Facts>,
    agreement: Option<Agreement>,
}

impl<'a> Tally<'a> {
    fn add<Key>(&mut self, vote: &'a Vote<Key>) {
        self.counts[usize::from(vote.positive)] += 1;
        self.turns.extend(vote.facts.as_deref());
        if let Some(agrees) = vote.agrees {
            let agreement = self.agreement.get_or_insert_default();
            agreement.agreed += u64::from(agrees);
            agreement.compared += 1;
        }
    }

    fn group(&self, key: Option<Id>) -> Group {
        let [negative, positive] = self.counts;
        let total = negative + positive;
        let (share, (low, high)) = (positive as f64 / total as f64, wilson(positive, total));
        Group {
            key,
            total,
            positive,
            negative,
            share,
            low,
            high,
            median: self.medians(),
            agreement: self.agreement,
        }
    }

    fn medians(&self) -> Option<Medians> {
        let median = |figure: fn(&Facts) -> Option<i64>| {
            let sorted: Vec<_> =
                self.turns.iter().filter_map(|facts| figure(facts)).sorted_unstable().collect();
            let upper = *sorted.get(sorted.len() / 2)?;
            Some(f64::midpoint(sorted[(sorted.len() - 1) / 2] as f64, upper as f64))
        };
        Some(Medians {
            steps: median(|facts| Some(facts.steps.into()))?,
            tokens: median(|facts| facts.usage.map(|usage| i64::from(usage.input) + i64::from(usage.output))),
            input_tokens: median(|facts| facts.usage.map(|usage| usage.input.into())),
            output_tokens: median(|facts| facts.usage.map(|usage| usage.output.into())),
            seconds: median(|facts| facts.duration).map(|millis| millis / 1000.0),
        })
    }
}

impl Review<'_> {
    pub fn stats(&self, request: &StatsRequest) -> Result<Stats> {
        let (selection, unsearched) = self.select(&request.filter)?;
        let column = match request.by {
            Grouping::Model => Column::Model,
            Grouping::Provider => Column::Provider,
            Grouping::Category => Column::Category,
            Grouping::Workspace => Column::Workspace,
            Grouping::Tool => Column::Tools,
            Grouping::Tag => Column::Note,
            Grouping::Rater => Column::Rater,
            Grouping::Day | Grouping::Week => Column::CreatedAt,
        };
        let mut keys = Keys {
            by: request.by,
            zone: request.filter.zone()?,
            names: IndexSet::new(),
            periods: BTreeMap::new(),
        };
        let Votes { votes, copies, conflicting } =
            Votes::gather(self.store, &self.turns, &selection, column, |value| keys.of(value))?;

        let (mut all, mut tallies) = (Tally::default(), BTreeMap::<usize, Tally>::new());
        for vote in &votes {
            all.add(vote);
            let mut count = |key| tallies.entry(key).or_default().add(vote);
            match (request.by, &vote.facts) {
                (Grouping::Tool, None) => {}
                (Grouping::Tool, Some(facts)) if facts.tools.is_empty() => count(keys.named(b"")),
                (Grouping::Tool, Some(facts)) => {
                    facts.tools.keys().for_each(|tool| count(keys.named(tool.as_bytes())))
                }
                (Grouping::Tag, _) => vote.key.into_iter().flat_map(|all| keys.each_of(all)).for_each(count),
                _ => vote.key.into_iter().for_each(count),
            }
        }
        let name = |key: usize| Some(keys.names[key].clone()).filter(|name| !name.is_empty());
        let mut groups: Vec<_> = tallies.iter().map(|(key, tally)| tally.group(name(*key))).collect();
        if column == Column::CreatedAt {
            groups.sort_by_key(|group| (group.key.is_none(), group.key.clone()));
        } else {
            groups.sort_by_key(|group| (Reverse(group.total), group.key.clone()));
        }
        let ([negative, positive], unread) = (all.counts, (votes.len() - all.turns.len()) as u64);
        let ties = self.store.read(|db| queries::ties(db, &selection))?;
        Ok(Stats { groups, ties, positive, negative, copies, conflicting, unread, unsearched })
    }
}

/// Numbers the groups' names. The empty name is that of the group with none.
struct Keys {
    by: Grouping,
    zone: TimeZone,
    names: IndexSet<Id>,
    /// The start and the number of each period, by its end, so that the calendar is consulted once for each.
    periods: BTreeMap<Millis, (Millis, usize)>,
}

impl Keys {
    fn of(&mut self, value: ValueRef) -> usize {
        match (self.by, value) {
            (Grouping::Tool, _) => 0,
            (Grouping::Tag, _) => {
                let tags = Tag::all_in(value.as_str().unwrap_or_default());
                self.named(tags.iter().map(Tag::as_str).join(" ").as_bytes())
            }
            (_, ValueRef::Integer(at)) => self.at(at),
            _ => self.named(value.as_bytes().unwrap_or_default()),
        }
    }

    /// A note's tags are numbered together, as one name with spaces. This gives the number of each.
    fn each_of(&mut self, all: usize) -> Vec<usize> {
        self.names[all].clone().as_bytes().split(|byte| *byte == b' ').map(|tag| self.named(tag)).collect()
    }

    fn named(&mut self, name: &[u8]) -> usize {
        self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(Id::from_stored(name)).0)
    }

    fn at(&mut self, at: Millis) -> usize {
        match self.periods.range(at.saturating_add(1)..).next() {
            Some((_, &(start, key))) if start <= at => key,
            _ => match period_of(at, self.by, &self.zone) {
                Ok((date, span)) => {
                    let key = self.named(date.to_string().as_bytes());
                    self.periods.insert(span.end, (span.start, key));
                    key
                }
                Err(_beyond_the_calendar) => self.named(b""),
            },
        }
    }
}

fn period_of(at: Millis, by: Grouping, zone: &TimeZone) -> Result<(Date, Range<Millis>), jiff::Error> {
    let date = zone.to_datetime(Timestamp::from_millisecond(at)?).date();
    let (into_period, length) =
        if by == Grouping::Week { (date.weekday().to_monday_zero_offset(), 7) } else { (0, 1) };
    let first = date.checked_sub(Span::new().days(into_period))?;
    Ok((first, days(first, length, zone)?))
}
