//! Ratings with their conversations, as rows for a trainer or, in `csv`, for a spreadsheet.
//!
//! | Stage | Files |
//! |---|---|
//! | Find the ratings, and the sessions that began alike | `source`, `family` |
//! | Decide which steps each rating labels | `label`, `copies`, `split`, and for pairs `pairing` |
//! | Redact and measure each message once | `scrubber`, `redact`, `part`, `arguments`, `tokens` |
//! | Make a step and its context a well-formed conversation that fits | `example`, `fit` |
//! | Write it | `rows` or `pairs`, through `formats` |
//! | Account for the rest | `omission` |

mod arguments;
mod copies;
mod csv;
mod example;
mod family;
mod fit;
mod formats;
mod label;
mod omission;
mod options;
mod pairing;
mod pairs;
mod part;
pub mod redact;
mod rows;
mod scrubber;
mod source;
mod split;
pub mod tokens;

use self::options::Options;
use crate::Result;
use crate::store::queries;
use crate::transfer::export::{ExportRequest, Format, Output, Source};

/// Writes any format that holds conversation text.
pub fn write(source: &Source, request: &ExportRequest, output: &mut Output) -> Result<()> {
    let options = &Options::of(request);
    if options.format.is_dataset() {
        output.count_ties(source.snapshot.read(|db| queries::ties(db, &source.selection))?);
    }
    match options.format {
        Format::Csv => csv::write(source, options, output),
        Format::Dpo => pairs::write(source, options, output),
        _ => rows::write(source, options, output),
    }
}
