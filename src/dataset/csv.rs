//! Ratings with their turns, for a spreadsheet.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::options::Options;
use super::scrubber::Scrubber;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::Turn;
use crate::model::{Millis, Record};
use crate::review::{Figures, TurnText};
use crate::transfer::export::{Output, Source};

/// A log is read once, for all its ratings. So many rows may wait for their place in the order of ids.
const MAX_WAITING: usize = 1000;

/// Without the byte order mark, Excel reads UTF-8 in the system's code page.
const HEADING: &str = "\u{FEFF}id,createdAt,updatedAt,rating,category,note,model,provider,workspace,sessionId,sessionCreatedAt,turn,messageId,version,request,answer,actions,steps,inputTokens,outputTokens,seconds,rater,correction\r\n";

/// Excel spills what is over 32,767 into the next row, where it could run as a formula.
const MAX_CELL_UNITS: usize = 32_000;

pub fn write(source: &Source, options: &Options, output: &mut Output) -> Result<()> {
    output.write(HEADING);
    let scan = |log: &SessionLog| Scrubber::of(log, options.redaction.as_ref());
    let mut waiting = BTreeMap::new();
    let write = |ratings: &[Record], log: &SessionLog, scrubber: Scrubber| {
        scrubber.learn_ratings(ratings);
        for record in ratings {
            let turn = log.place(record).ok().and_then(|place| Turn::at(&log.entries, place));
            let turn = turn.map(|turn| TurnText::of(&record.session, &turn, None));
            waiting.insert(record.id, row(record, turn, &scrubber));
        }
        while waiting.len() > MAX_WAITING
            && let Some((_, row)) = waiting.pop_first()
        {
            output.row(&[&row])?;
        }
        output.count_removed(scrubber.removed());
        output.advance(ratings.len())
    };
    source.logs.each_log(source.selected_oldest_first(), |_| Reach::End, scan, write)?;
    waiting.values().try_for_each(|row| output.row(&[row]))
}

/// The turn's cells are empty if it could not be read.
fn row(
    Record { id, session, rater, item, correction, origin }: &Record,
    turn: Option<TurnText>,
    scrubber: &Scrubber,
) -> String {
    let time = |at: Millis| Timestamp::from_millisecond(at).map_or(at.to_string(), |at| format!("{at:.3}"));
    let of_rating = [
        id.to_string(),
        time(item.created_at),
        time(item.updated_at),
        item.opinion.rating.to_string(),
        or_empty(item.opinion.category),
        or_empty(item.opinion.note.as_deref().map(|note| scrubber.text(note))),
        or_empty(origin.model.as_deref()),
        or_empty(origin.provider.as_deref()),
        scrubber.text(&session.workspace.to_string()).into(),
        session.id.to_string(),
        time(session.created_at),
        or_empty(origin.turn),
        item.message_id.to_string(),
        item.version.0.clone(),
    ];
    let of_turn = turn.map(|TurnText { question, answer, summary, figures, .. }| {
        let Figures { steps, input_tokens, output_tokens, seconds } = figures;
        let [question, answer, actions] =
            [question, answer, summary.text].map(|text| fitted(scrubber.text(&text).into()));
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
    let cells = of_rating.into_iter().chain(of_turn.unwrap_or_default()).chain([
        rater.to_string(),
        or_empty(correction.as_deref().map(|text| fitted(scrubber.text(text).into()))),
    ]);

    // Every cell is quoted, so that a spreadsheet which splits on `;` finds no new cell inside a note.
    let (mut builder, mut row) = (csv::WriterBuilder::new(), Vec::new());
    builder.quote_style(csv::QuoteStyle::Always).terminator(csv::Terminator::CRLF).buffer_capacity(512);
    builder
        .from_writer(&mut row)
        .write_record(cells.map(|cell| inert(&cell).into_owned()))
        .expect("writing to memory");
    String::from_utf8_lossy_owned(row)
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
