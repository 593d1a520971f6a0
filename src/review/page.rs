//! A page of ratings, newest first.

use std::mem;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::Review;
use super::mentions::Match;
use super::sieve::{BATCH, Sieve, Sifted};
use crate::model::{Filter, Record};
use crate::store::queries::{self, Cursor};
use crate::{Fault, Result};

pub const MAX_PAGE: u32 = 1000;
pub const DEFAULT_PAGE: u32 = 50;
/// Enough to fill most pages, and few enough that a common word is found at once.
const FIRST_SIFTED: u32 = 1024;

/// Asks for a page of ratings, newest first by `createdAt`.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PageRequest {
    #[ts(as = "Option<_>")]
    pub filter: Filter,
    /// 1 to 1,000; 50 by default.
    pub limit: Option<u32>,
    /// `next` of the page before.
    pub cursor: Option<String>,
}

/// A page of ratings. Changes made between pages neither repeat nor skip a rating.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct Page {
    pub ratings: Vec<Listed>,
    /// Absent on the last page.
    pub next: Option<String>,
    /// How many ratings this page passed over because `mentions` or `tool` could not search their log.
    pub unsearched: Option<u64>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(rename = "ListedRating", optional_fields)]
pub struct Listed {
    #[serde(flatten)]
    pub record: Record,
    /// Where it has the text that `mentions` asked for.
    #[serde(rename = "match")]
    pub found: Option<Match>,
}

impl Page {
    fn count_unsearched(&mut self, more: u64) {
        self.unsearched = Some(self.unsearched.unwrap_or_default() + more).filter(|count| *count > 0);
    }
}

impl Review<'_> {
    pub fn page(&self, request: &PageRequest) -> Result<Page> {
        let limit = page_limit(request.limit)?;
        let mut after = request.cursor.as_deref().map(parse_cursor).transpose()?;
        let (selection, sieve) = (request.filter.selection()?, Sieve::of(&request.filter, &self.turns)?);
        let mut page = Page { ratings: Vec::new(), next: None, unsearched: None };
        // Those after the page's last row are the next page's to count, if there is one.
        let mut unsearched_since = 0;
        let mut batch = if sieve.is_some() { FIRST_SIFTED } else { limit + 1 };
        loop {
            let records = self.store.read(|db| queries::newest_first(db, &selection, after, batch))?;
            let outcomes = match &sieve {
                Some(sieve) => sieve.sift(&records)?,
                None => vec![Sifted::Kept(None); records.len()],
            };
            after = records.get(batch as usize - 1).map(queries::cursor);
            for (record, outcome) in records.into_iter().zip(outcomes) {
                match outcome {
                    Sifted::Kept(_) if page.ratings.len() == limit as usize => {
                        let last = page.ratings.last().map(|listed| queries::cursor(&listed.record));
                        page.next = last.map(|(created_at, id)| format!("{created_at}-{id}"));
                        return Ok(page);
                    }
                    Sifted::Kept(found) => {
                        page.count_unsearched(mem::take(&mut unsearched_since));
                        page.ratings.push(Listed { record, found });
                    }
                    Sifted::Unsearched => unsearched_since += 1,
                    Sifted::Dropped => {}
                }
            }
            if after.is_none() {
                page.count_unsearched(unsearched_since);
                return Ok(page);
            }
            batch = BATCH;
        }
    }
}

fn parse_cursor(text: &str) -> Result<Cursor> {
    let parse = |(created_at, id): (&str, &str)| Some((created_at.parse().ok()?, id.parse().ok()?));
    let cursor = text.rsplit_once('-').and_then(parse);
    cursor.ok_or_else(|| Fault::Invalid(format!("cursor: {text:?} did not come from a page")))
}

pub(super) fn page_limit(limit: Option<u32>) -> Result<u32> {
    let limit = limit.unwrap_or(DEFAULT_PAGE);
    if !(1..=MAX_PAGE).contains(&limit) {
        return Err(Fault::Invalid(format!("limit: {limit} is not between 1 and {MAX_PAGE}")));
    }
    Ok(limit)
}
