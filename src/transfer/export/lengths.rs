//! How long the rows are, so that a trainer's limit can be set to hold them.

use std::collections::BTreeMap;

use serde::Serialize;
use ts_rs::TS;

/// The rows' estimated lengths in tokens. The estimate errs high.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(rename = "RowLengths")]
pub struct Lengths {
    pub min: usize,
    pub median: usize,
    /// Nineteen rows in twenty are no longer than this.
    pub p95: usize,
    pub max: usize,
}

/// How many rows have each length.
#[derive(Default)]
pub struct Histogram(BTreeMap<usize, u64>);

impl Histogram {
    pub fn add(&mut self, tokens: usize) {
        *self.0.entry(tokens).or_default() += 1;
    }

    /// `None` when there was no row.
    pub fn lengths(&self) -> Option<Lengths> {
        Some(Lengths {
            min: self.percentile(0)?,
            median: self.percentile(50)?,
            p95: self.percentile(95)?,
            max: self.percentile(100)?,
        })
    }

    fn percentile(&self, percent: u64) -> Option<usize> {
        let rank = (self.0.values().sum::<u64>() * percent).div_ceil(100);
        let mut passed = 0;
        self.0.iter().find_map(|(&tokens, rows)| {
            passed += rows;
            (passed >= rank).then_some(tokens)
        })
    }
}
