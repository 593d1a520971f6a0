//! A filter as users write it, in JSON or as flags.

use itertools::Itertools;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::Deserialize;
use ts_rs::TS;

use super::{Category, Fault, Id, Millis, Rating, Result, Tag, Text};

const MAX_SEARCH_BYTES: usize = 16 << 10;

/// Narrows a query. A rating must meet every condition given.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Filter {
    pub rating: Option<Rating>,
    pub category: Option<Category>,
    pub model: Option<Text>,
    pub provider: Option<Text>,
    /// The session's working directory, exactly.
    pub workspace: Option<Id>,
    /// A session id.
    pub session: Option<Id>,
    /// One rater's ratings; `''` is the owner's. Stats and datasets then take no verdict.
    pub rater: Option<Id>,
    /// `true` keeps only the ratings of answers on which raters disagree.
    #[ts(as = "Option<_>")]
    pub disputed: bool,
    /// `true` keeps only ratings with a note.
    #[ts(as = "Option<_>")]
    pub has_note: bool,
    /// First rated on or after this date (`2027-01-31`, `today`, `yesterday`), local time or RFC 3339
    /// instant, or this long ago (`24h`, `7d`, `2w`).
    pub since: Option<String>,
    /// First rated on or before it. A bare date includes the whole day.
    pub until: Option<String>,
    /// A `#word` of the note.
    pub tag: Option<Tag>,
    /// Literal text that the note contains, in any case.
    pub search: Option<Text>,
    /// Literal text, in any case, in the note, the request, the answer or the arguments of a call.
    pub mentions: Option<Text>,
    /// The exact name of a tool that the turn called.
    pub tool: Option<Text>,
    /// The IANA zone in which days are counted. By default the system's.
    pub time_zone: Option<String>,
}

/// A filter that has been checked, with its period worked out. Both ends are included.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub filter: Filter,
    pub since: Option<Millis>,
    pub until: Option<Millis>,
    pub verdicts_only: bool,
    /// The ids that `mentions` and `tool` have left, in order, each as eight bytes.
    pub among: Option<Vec<u8>>,
}

impl Selection {
    pub fn among(self, ids: Vec<i64>) -> Self {
        Self { among: Some(ids.into_iter().map(i64::to_be_bytes).sorted().flatten().collect()), ..self }
    }

    /// One rating for each answer: the owner's, else one of the majority's, and none after a tie.
    /// The filter then applies to that rating, unless it has chosen a rater.
    pub fn verdicts(&self) -> Self {
        Self { verdicts_only: self.filter.rater.is_none(), ..self.clone() }
    }
}

impl Filter {
    pub fn zone(&self) -> Result<TimeZone> {
        let Some(name) = &self.time_zone else { return Ok(TimeZone::system()) };
        TimeZone::get(name).map_err(|_| Fault::Invalid(format!("timeZone: {name:?} is not a known zone")))
    }

    /// Leaves out `mentions` and `tool`, which only the logs can answer.
    pub fn selection(&self) -> Result<Selection> {
        let search = self.search.clone().filter(|search| !search.is_empty());
        for (field, text) in [("search", &search), ("mentions", &self.mentions)] {
            if text.as_ref().is_some_and(|text| text.len() > MAX_SEARCH_BYTES) {
                return Err(Fault::Invalid(format!("{field}: longer than {MAX_SEARCH_BYTES} bytes")));
            }
        }
        let period =
            |field, text: &Option<String>| text.as_deref().map(|text| self.period(field, text)).transpose();
        let since = period("since", &self.since)?.map(|(first, _)| first);
        let until = period("until", &self.until)?.map(|(_, last)| last);
        Ok(Selection {
            filter: Self { search, ..self.clone() },
            since,
            until,
            among: None,
            verdicts_only: false,
        })
    }

    /// The first and the last millisecond that `text` names.
    fn period(&self, field: &str, text: &str) -> Result<(Millis, Millis)> {
        let zone = self.zone()?;
        let now = Timestamp::now().to_zoned_datetime(zone.clone());
        if let Some(instant) = ago(text, &now) {
            return Ok((instant, instant));
        }
        let period = || -> Result<_, jiff::Error> {
            let date = match &*text.to_ascii_lowercase() {
                "today" => Some(now.date()),
                "yesterday" => Some(now.date().yesterday()?),
                time if time.contains([':', 't', ' ']) => None,
                date => Some(date.parse::<Date>()?),
            };
            if let Some(date) = date {
                // The calendar's first and last days lie partly outside what an instant can be.
                let beyond = if date.year() > 0 { Millis::MAX } else { Millis::MIN };
                return Ok(days(date, 1, &zone).map_or((beyond, beyond), |day| (day.start, day.end - 1)));
            }
            let instant =
                text.parse::<Timestamp>().or_else(|_| zone.to_timestamp(text.parse::<DateTime>()?))?;
            Ok((instant.as_millisecond(), instant.as_millisecond() + precision(text) - 1))
        };
        period().map_err(|_| {
            Fault::Invalid(format!(
                "{field}: {text:?} is not like 2027-01-31, 2027-01-31T09:30, today, yesterday, 24h, 7d or 2w"
            ))
        })
    }
}

/// `24h`, `7d` or `2w` before now. A day is one of the calendar's, however long the clock makes it.
fn ago(text: &str, now: &ZonedDateTime) -> Option<Millis> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let count: i32 = count.parse().ok()?;
    let span = match unit {
        "h" => Span::new().try_hours(count),
        "d" => Span::new().try_days(count),
        "w" => Span::new().try_weeks(count),
        _ => return None,
    };
    Some(now.checked_sub(span.ok()?).ok()?.timestamp().as_millisecond())
}

/// The length of the last unit that a time gives: `09:30` lasts a minute.
fn precision(time: &str) -> Millis {
    let clock = time.split(['T', 't', ' ']).nth(1).unwrap_or_default();
    let clock = clock.split(['Z', 'z', '+', '-', '[']).next().unwrap_or_default();
    match clock.bytes().filter(u8::is_ascii_digit).count() {
        2 => 3_600_000,
        4 => 60_000,
        6 => 1000,
        _ => 1,
    }
}

/// The milliseconds of `count` whole local days, however long the clock makes them.
pub fn days(first: Date, count: i32, zone: &TimeZone) -> Result<std::ops::Range<Millis>, jiff::Error> {
    let start =
        |date: Date| date.to_zoned_datetime(zone.clone()).map(|start| start.timestamp().as_millisecond());
    Ok(start(first)?..start(first.checked_add(Span::new().days(count))?)?)
}
