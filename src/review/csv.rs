//! Ratings with their turns, for a spreadsheet.

use std::borrow::Cow;

use itertools::Itertools;
use jiff::Timestamp;

use super::{Figures, MAX_PAGE, Review, TurnText};
use crate::Result;
use crate::model::{Millis, Record};
use crate::transfer::export::{Output, Source};

/// Without the byte order mark, Excel reads UTF-8 in the system's code page.
pub const HEADING: &str = "\u{FEFF}id,createdAt,updatedAt,rating,category,note,model,provider,workspace,sessionId,sessionCreatedAt,turn,messageId,version,request,answer,actions,steps,inputTokens,outputTokens,seconds\r\n";

/// Excel spills what is over 32,767 into the next row, where it could run as a formula.
const MAX_CELL_UNITS: usize = 32_000;

pub fn write(review: &Review, source: &Source, output: &mut Output) -> Result<()> {
    output.write(HEADING);
    for records in &source.snapshot.records(&source.selection).chunks(MAX_PAGE as usize) {
        let records: Vec<_> = records.collect::<Result<_>>()?;
        for (record, text) in records.iter().zip(review.texts(&records, None)?) {
            output.row(&[&row(record, text.ok())])?;
        }
        output.advance(records.len())?;
    }
    Ok(())
}

/// The turn's cells are empty if it could not be read.
pub fn row(Record { id, session, item, origin, .. }: &Record, turn: Option<TurnText>) -> String {
    let time = |at: Millis| Timestamp::from_millisecond(at).map_or(at.to_string(), |at| format!("{at:.3}"));
    let of_rating = [
        id.to_string(),
        time(item.created_at),
        time(item.updated_at),
        item.opinion.rating.to_string(),
        or_empty(item.opinion.category),
        or_empty(item.opinion.note.as_deref()),
        or_empty(origin.model.as_deref()),
        or_empty(origin.provider.as_deref()),
        session.workspace.to_string(),
        session.id.to_string(),
        time(session.created_at),
        or_empty(origin.turn),
        item.message_id.to_string(),
        item.version.0.clone(),
    ];
    let of_turn = turn.map(|TurnText { question, answer, summary, figures, .. }| {
        let Figures { steps, input_tokens, output_tokens, seconds } = figures;
        let [question, answer, actions] = [question, answer, summary.text].map(fitted);
        [
            question,
            answer,
            actions,
            steps.to_string(),
            or_empty(input_tokens),
            or_empty(output_tokens),
            or_empty(seconds),
        ]
    });
    let cells = of_rating.into_iter().chain(of_turn.unwrap_or_default());

    // Every cell is quoted, so that a spreadsheet which splits on `;` finds no new cell inside a note.
    let (mut builder, mut row) = (csv::WriterBuilder::new(), Vec::new());
    builder.quote_style(csv::QuoteStyle::Always).terminator(csv::Terminator::CRLF).buffer_capacity(512);
    builder
        .from_writer(&mut row)
        .write_record(cells.map(|cell| inert(&cell).into_owned()))
        .expect("writing to memory");
    String::from_utf8_lossy(&row).into_owned()
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn fitted(text: String) -> String {
    let mut units = 0;
    let overflow = text.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > MAX_CELL_UNITS
    });
    match overflow {
        Some((cut, _)) => format!("{}…", &text[..cut]),
        None => text,
    }
}

/// Puts an apostrophe before what a spreadsheet would run as a formula.
fn inert(cell: &str) -> Cow<'_, str> {
    let visible = cell.trim_start_matches(|c: char| c.is_whitespace() || c.is_control() || c == '\u{FEFF}');
    if cell.starts_with(['\t', '\r']) || visible.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
    {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}
