//! The file as it is written, in chunks, and the account of what went into it.

use std::collections::BTreeMap;
use std::mem;
use std::time::{Duration, Instant};

use serde::Serialize;
use ts_rs::TS;

use super::lengths::{Histogram, Lengths};
use crate::Result;
use crate::host::UnavailableReason;
use crate::model::wire;

const CHUNK_BYTES: usize = 512 << 10;
/// Progress is reported this often even when no row is written.
const CHUNK_INTERVAL: Duration = Duration::from_millis(100);
const MAX_EXAMPLES: usize = 20;

/// Why a rating gave no row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SkipReason {
    UnsupportedContent,
    CutOff,
    TooLong,
    Contradictory,
    OtherLifecycle,
    Duplicate,
    Negative,
    Unpaired,
    OtherSplit,
    #[serde(untagged)]
    Unavailable(UnavailableReason),
}

impl SkipReason {
    /// Whether leaving it out is just what the format means, and needs nobody's attention.
    pub fn is_routine(self) -> bool {
        matches!(self, Self::Duplicate | Self::Negative | Self::Unpaired | Self::OtherSplit)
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
#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ExportReport", optional_fields)]
pub struct Report {
    pub ratings: u64,
    pub rows: u64,
    /// The ratings that gave no row.
    pub skipped: Vec<Skipped>,
    /// The ratings that gave rows but lost some of their steps, if any did.
    pub partial: Option<Vec<Skipped>>,
    /// For a dataset that has rows.
    pub tokens: Option<Lengths>,
    /// How many different values were removed, by kind. Absent if none were looked for.
    pub redacted: Option<BTreeMap<String, u64>>,
    /// In a dataset, answers that have no verdict because the other raters are evenly split.
    pub ties: Option<u64>,
    /// Ratings that may have matched, had `mentions` or `tool` been able to search their log.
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
    skipped: Tally,
    partial: Tally,
    ties: u64,
    lengths: Histogram,
    redacted: Option<BTreeMap<String, u64>>,
}

#[derive(Default)]
struct Tally(BTreeMap<SkipReason, Skipped>);

impl Tally {
    fn add(&mut self, id: i64, reason: SkipReason, detail: impl ToString) {
        let skipped = self.0.entry(reason).or_insert(Skipped { reason, count: 0, examples: Vec::new() });
        skipped.count += 1;
        if skipped.examples.len() < MAX_EXAMPLES {
            skipped.examples.push(SkippedRating { id, detail: detail.to_string() });
        }
    }

    fn take(&mut self) -> Vec<Skipped> {
        mem::take(&mut self.0).into_values().collect()
    }
}

impl<'a> Output<'a> {
    pub fn new(total: u64, redacts: bool, sink: &'a mut dyn FnMut(Chunk) -> Result<()>) -> Self {
        Self {
            sink,
            text: String::new(),
            sent_at: Instant::now(),
            done: 0,
            total,
            rows: 0,
            skipped: Tally::default(),
            partial: Tally::default(),
            ties: 0,
            lengths: Histogram::default(),
            redacted: redacts.then(BTreeMap::new),
        }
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

    /// A dataset's row. The first is sent at once, for a reader that only wants a preview.
    pub fn example(&mut self, row: &impl Serialize, tokens: usize) -> Result<()> {
        self.lengths.add(tokens);
        self.row(&[&wire::json(row), "\n"])?;
        if self.rows == 1 && !self.text.is_empty() { self.send(None) } else { Ok(()) }
    }

    pub fn skip(&mut self, id: i64, reason: SkipReason, detail: impl ToString) {
        self.skipped.add(id, reason, detail);
    }

    pub fn skip_steps(&mut self, id: i64, reason: SkipReason, detail: impl ToString) {
        self.partial.add(id, reason, detail);
    }

    pub fn count_ties(&mut self, answers: u64) {
        self.ties += answers;
    }

    pub fn count_removed(&mut self, by_kind: BTreeMap<String, u64>) {
        for (kind, count) in by_kind {
            *self.redacted.get_or_insert_default().entry(kind).or_default() += count;
        }
    }

    pub fn advance(&mut self, ratings: usize) -> Result<()> {
        self.done += ratings as u64;
        if self.sent_at.elapsed() >= CHUNK_INTERVAL { self.send(None) } else { Ok(()) }
    }

    pub fn finish(mut self, unsearched: u64) -> Result<()> {
        let report = Report {
            ratings: self.total,
            rows: self.rows,
            skipped: self.skipped.take(),
            partial: Some(self.partial.take()).filter(|partial| !partial.is_empty()),
            tokens: self.lengths.lengths(),
            redacted: self.redacted.take(),
            ties: (self.ties > 0).then_some(self.ties),
            unsearched: (unsearched > 0).then_some(unsearched),
        };
        self.send(Some(report))
    }

    fn send(&mut self, report: Option<Report>) -> Result<()> {
        (self.sink)(Chunk { text: mem::take(&mut self.text), done: self.done, total: self.total, report })?;
        self.sent_at = Instant::now();
        Ok(())
    }
}
