//! The file as it is written, in chunks, and the account of what went into it.

use std::collections::BTreeMap;
use std::mem;
use std::time::{Duration, Instant};

use serde::Serialize;
use ts_rs::TS;

use crate::Result;
use crate::host::{Unavailable, UnavailableReason};

const CHUNK_BYTES: usize = 512 << 10;
/// Progress is reported this often even when no row is written.
const CHUNK_INTERVAL: Duration = Duration::from_millis(100);
const MAX_EXAMPLES: usize = 20;

/// Why a rating gave no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    UnsupportedContent,
    Contradictory,
    OtherLifecycle,
    Duplicate,
    Negative,
    Unpaired,
    #[serde(untagged)]
    Unavailable(UnavailableReason),
}

impl SkipReason {
    /// Whether leaving it out is just what the format means, and needs nobody's attention.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Duplicate | Self::Negative | Self::Unpaired)
    }
}

#[derive(Debug, Serialize, TS)]
pub struct SkippedRating {
    pub id: i64,
    pub detail: String,
}

/// The ratings left out for one reason.
#[derive(Debug, Serialize, TS)]
pub struct Skipped {
    pub reason: SkipReason,
    pub count: u64,
    /// The first 20.
    pub examples: Vec<SkippedRating>,
}

/// What became of the ratings that matched.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ExportReport")]
pub struct Report {
    pub ratings: u64,
    pub rows: u64,
    pub skipped: Vec<Skipped>,
    /// Ratings that may have matched, had `mentions` or `tool` been able to search their log.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub unsearched: Option<u64>,
}

/// A piece of the file. The last piece, and no other, has the `report`.
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ExportChunk", optional_fields)]
pub struct Chunk {
    /// May be empty. Written as UTF-8, the pieces in order are the file.
    // It reaches JavaScript beside the JSON, so that it is not escaped and parsed again.
    #[serde(skip_serializing_if = "always")]
    pub text: String,
    /// How many of the `total` matching ratings have been dealt with.
    pub done: u64,
    pub total: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report: Option<Report>,
}

fn always(_: &str) -> bool {
    true
}

pub struct Output<'a> {
    sink: &'a mut dyn FnMut(Chunk) -> Result<()>,
    text: String,
    sent_at: Instant,
    done: u64,
    total: u64,
    rows: u64,
    skipped: BTreeMap<SkipReason, Skipped>,
}

impl<'a> Output<'a> {
    pub fn new(total: u64, sink: &'a mut dyn FnMut(Chunk) -> Result<()>) -> Self {
        let (text, sent_at, skipped) = (String::new(), Instant::now(), BTreeMap::new());
        Self { sink, text, sent_at, done: 0, total, rows: 0, skipped }
    }

    /// Text that is not a row.
    pub fn write(&mut self, text: &str) {
        self.text += text;
    }

    pub fn row(&mut self, parts: &[&str]) -> Result<()> {
        self.text.reserve(parts.iter().map(|part| part.len()).sum());
        self.text.extend(parts.iter().copied());
        self.rows += 1;
        if self.text.len() >= CHUNK_BYTES { self.send(None) } else { Ok(()) }
    }

    pub fn skip(&mut self, id: i64, reason: SkipReason, detail: impl ToString) {
        let skipped =
            self.skipped.entry(reason).or_insert(Skipped { reason, count: 0, examples: Vec::new() });
        skipped.count += 1;
        if skipped.examples.len() < MAX_EXAMPLES {
            skipped.examples.push(SkippedRating { id, detail: detail.to_string() });
        }
    }

    pub fn unavailable(&mut self, id: i64, Unavailable { reason, detail }: Unavailable) {
        self.skip(id, SkipReason::Unavailable(reason), detail);
    }

    pub fn advance(&mut self, ratings: usize) -> Result<()> {
        self.done += ratings as u64;
        if self.sent_at.elapsed() >= CHUNK_INTERVAL { self.send(None) } else { Ok(()) }
    }

    pub fn finish(mut self, unsearched: u64) -> Result<()> {
        let skipped = mem::take(&mut self.skipped).into_values().collect();
        let unsearched = (unsearched > 0).then_some(unsearched);
        self.send(Some(Report { ratings: self.total, rows: self.rows, skipped, unsearched }))
    }

    fn send(&mut self, report: Option<Report>) -> Result<()> {
        (self.sink)(Chunk { text: mem::take(&mut self.text), done: self.done, total: self.total, report })?;
        self.sent_at = Instant::now();
        Ok(())
    }
}
