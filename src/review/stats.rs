//! Counts, shares and how far to trust them.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Review;
use crate::Result;
use crate::model::{Filter, Id, Millis, Selection, days};
use crate::store::queries::{self, Column};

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

/// Days and weeks come in order of time, without the empty ones; other groups, largest first.
#[derive(Debug, Serialize, TS)]
pub struct Stats {
    pub groups: Vec<Group>,
}

/// The ratings that have one value of what is grouped by.
#[derive(Debug, PartialEq, Serialize, TS)]
#[ts(optional_fields)]
pub struct Group {
    /// A day is `2027-01-31`, and a week is its Monday. Absent for the ratings that have no such field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Id>,
    pub total: u64,
    pub positive: u64,
    pub negative: u64,
    /// `positive / total`.
    pub share: f64,
    /// The 95% Wilson interval of `share`.
    pub low: f64,
    pub high: f64,
}

/// Negative and positive.
type Counts = [u64; 2];

impl Group {
    /// The Wilson score interval, which stays sound for few ratings and for shares near 0 or 1.
    fn new(key: Option<Id>, [negative, positive]: Counts) -> Self {
        let total = negative + positive;
        let (n, share) = (total as f64, positive as f64 / total as f64);
        let centre = (positive as f64 + Z * Z / 2.0) / (n + Z * Z);
        let margin = Z * (n * share * (1.0 - share) + Z * Z / 4.0).sqrt() / (n + Z * Z);
        let (low, high) = ((centre - margin).clamp(0.0, share), (centre + margin).clamp(share, 1.0));
        Self { key, total, positive, negative, share, low, high }
    }
}

impl Review<'_> {
    pub fn stats(&self, request: &StatsRequest) -> Result<Stats> {
        let selection = request.filter.selection()?;
        let groups = match request.by {
            Grouping::Model => self.count_by(&selection, Column::Model),
            Grouping::Provider => self.count_by(&selection, Column::Provider),
            Grouping::Category => self.count_by(&selection, Column::Category),
            Grouping::Workspace => self.count_by(&selection, Column::Workspace),
            Grouping::Day | Grouping::Week => {
                self.count_over_time(&selection, request.by, &request.filter.zone()?)
            }
        }?;
        Ok(Stats { groups })
    }

    fn count_by(&self, selection: &Selection, column: Column) -> Result<Vec<Group>> {
        let mut counts = HashMap::<Id, Counts>::new();
        self.store.read(|db| {
            queries::each_value(db, selection, column, |key, positive| {
                let key = key.as_bytes().unwrap_or_default();
                match counts.get_mut(key) {
                    Some(counts) => counts[usize::from(positive)] += 1,
                    None => counts.entry(Id::from_stored(key)).or_default()[usize::from(positive)] += 1,
                }
            })
        })?;
        let group = |(key, counts): (Id, _)| Group::new((!key.is_empty()).then_some(key), counts);
        let mut groups: Vec<_> = counts.into_iter().map(group).collect();
        groups.sort_by(|a, b| b.total.cmp(&a.total).then_with(|| a.key.cmp(&b.key)));
        Ok(groups)
    }

    fn count_over_time(&self, selection: &Selection, by: Grouping, zone: &TimeZone) -> Result<Vec<Group>> {
        // By the end of each period, so that the calendar is consulted once for each.
        let mut periods = BTreeMap::<Millis, (Millis, Option<Date>, Counts)>::new();
        self.store.read(|db| {
            queries::each_value(db, selection, Column::CreatedAt, |at, positive| {
                let at = at.as_i64().unwrap_or_default();
                let known =
                    periods.range_mut(at.saturating_add(1)..).next().filter(|(_, period)| period.0 <= at);
                let (_, _, counts) = match known {
                    Some((_, period)) => period,
                    None => match period_of(at, by, zone) {
                        Ok((date, span)) => {
                            periods.entry(span.end).or_insert((span.start, Some(date), [0; 2]))
                        }
                        Err(_beyond_the_calendar) => {
                            periods.entry(Millis::MAX).or_insert((Millis::MAX, None, [0; 2]))
                        }
                    },
                };
                counts[usize::from(positive)] += 1;
            })
        })?;
        let key = |date: Date| date.to_string().as_str().into();
        Ok(periods.into_values().map(|(_, date, counts)| Group::new(date.map(key), counts)).collect())
    }
}

fn period_of(at: Millis, by: Grouping, zone: &TimeZone) -> Result<(Date, Range<Millis>), jiff::Error> {
    let date = zone.to_datetime(Timestamp::from_millisecond(at)?).date();
    let (into_period, length) =
        if by == Grouping::Week { (date.weekday().to_monday_zero_offset(), 7) } else { (0, 1) };
    let first = date.checked_sub(Span::new().days(into_period))?;
    Ok((first, days(first, length, zone)?))
}
