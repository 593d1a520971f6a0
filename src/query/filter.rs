//! A filter as users write it, in JSON or as flags.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::feedback::{Category, Millis, Rating};
use crate::store::Selection;
use crate::text::{Id, Text};
use crate::{Fault, Result};

const MAX_SEARCH_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
#[command(next_help_heading = "Filters")]
pub struct Filter {
    #[arg(long)]
    pub rating: Option<Rating>,
    #[arg(long)]
    pub category: Option<Category>,
    /// The model that answered
    #[arg(long)]
    pub model: Option<Text>,
    /// The provider of that model
    #[arg(long)]
    pub provider: Option<Text>,
    /// The session's working directory
    #[arg(long, value_name = "DIR", value_parser = absolute_workspace)]
    pub workspace: Option<Id>,
    /// One session's id
    #[arg(long, value_name = "ID")]
    pub session: Option<Id>,
    /// Only ratings with a note
    #[arg(long)]
    pub has_note: bool,
    /// First rated on or after this date, local time or RFC 3339 instant
    #[arg(long, value_name = "WHEN")]
    pub since: Option<String>,
    /// First rated on or before it; a bare date includes the whole day
    #[arg(long, value_name = "WHEN")]
    pub until: Option<String>,
    /// Text that the note contains, literally and in any case
    #[arg(long, value_name = "TEXT")]
    pub search: Option<Text>,
    /// The IANA zone in which days are counted [default: the system's]
    #[arg(long, value_name = "ZONE")]
    pub time_zone: Option<String>,
}

/// At a shell, `.` and `src/` name workspaces too.
pub fn absolute_workspace(dir: &str) -> std::io::Result<Id> {
    let path = std::path::PathBuf::from(dir);
    let absolute = if path.is_relative() { path.canonicalize().unwrap_or(path) } else { path };
    Ok((&*absolute.components().as_path().to_string_lossy()).into())
}

impl Filter {
    pub fn zone(&self) -> Result<TimeZone> {
        let Some(name) = &self.time_zone else { return Ok(TimeZone::system()) };
        TimeZone::get(name).map_err(|_| Fault::Invalid(format!("timeZone: {name:?} is not a known zone")))
    }

    pub(crate) fn selection(&self) -> Result<Selection> {
        let Self { rating, category, model, provider, workspace, session, has_note, search, .. } =
            self.clone();
        if search.as_ref().is_some_and(|search| search.len() > MAX_SEARCH_BYTES) {
            return Err(Fault::Invalid(format!("search: longer than {MAX_SEARCH_BYTES} bytes")));
        }
        let period =
            |field, text: &Option<String>| text.as_deref().map(|text| self.period(field, text)).transpose();
        let since = period("since", &self.since)?.map(|(first, _)| first);
        let until = period("until", &self.until)?.map(|(_, last)| last);
        let search = search.filter(|search| !search.is_empty());
        Ok(Selection {
            session,
            workspace,
            category,
            model,
            provider,
            rating,
            has_note,
            search,
            since,
            until,
        })
    }

    /// The first and the last millisecond that `text` names.
    fn period(&self, field: &str, text: &str) -> Result<(Millis, Millis)> {
        let zone = self.zone()?;
        let period = || -> Result<_, jiff::Error> {
            let instant = match text.parse::<Timestamp>() {
                Ok(instant) => instant,
                Err(_) if text.contains([':', 'T', 't', ' ']) => {
                    zone.to_timestamp(text.parse::<DateTime>()?)?
                }
                Err(_) => {
                    let date: Date = text.parse()?;
                    // The calendar's first and last days lie partly outside what an instant can be.
                    let beyond = if date.year() > 0 { Millis::MAX } else { Millis::MIN };
                    return Ok(days(date, 1, &zone).map_or((beyond, beyond), |day| (day.start, day.end - 1)));
                }
            };
            Ok((instant.as_millisecond(), instant.as_millisecond() + precision(text) - 1))
        };
        period().map_err(|_| {
            Fault::Invalid(format!(
                "{field}: {text:?} is not a date like 2027-01-31 or a time like 2027-01-31T09:30"
            ))
        })
    }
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
pub(super) fn days(first: Date, count: i32, zone: &TimeZone) -> Result<std::ops::Range<Millis>, jiff::Error> {
    let start =
        |date: Date| date.to_zoned_datetime(zone.clone()).map(|start| start.timestamp().as_millisecond());
    Ok(start(first)?..start(first.checked_add(jiff::Span::new().days(count))?)?)
}
