//! The formats that hold ratings and no conversation.

use std::borrow::Cow;

use jiff::Timestamp;
use serde::Serialize;

use super::{Output, SkipReason, Source};
use crate::Result;
use crate::model::{Id, Millis, Record, by_session, wire};

const CSV_COLUMNS: &str = "id,createdAt,updatedAt,rating,category,note,model,provider,workspace,sessionId,sessionCreatedAt,turn,messageId,version";

pub fn jsonl(source: &Source, output: &mut Output) -> Result<()> {
    source.snapshot.ratings(&source.selection).try_for_each(|rating| {
        output.row(&[&wire::json(&rating?), "\n"])?;
        output.advance(1)
    })
}

pub fn csv(source: &Source, output: &mut Output) -> Result<()> {
    // Without the byte order mark, Excel reads UTF-8 in the system's code page.
    output.write(&format!("\u{FEFF}{CSV_COLUMNS}\r\n"));
    // Every cell is quoted, so that a spreadsheet which splits on `;` finds no new cell inside a note.
    let mut builder = csv::WriterBuilder::new();
    builder.quote_style(csv::QuoteStyle::Always).terminator(csv::Terminator::CRLF).buffer_capacity(512);
    source.snapshot.records(&source.selection).try_for_each(|record| {
        let Record { id, session, item, origin } = record?;
        let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
        let time =
            |at: Millis| Timestamp::from_millisecond(at).map_or(at.to_string(), |at| format!("{at:.3}"));
        let cells = [
            id.to_string(),
            time(item.created_at),
            time(item.updated_at),
            item.opinion.rating.to_string(),
            text(item.opinion.category.map(Into::into)),
            text(item.opinion.note.as_deref()),
            text(origin.model.as_deref()),
            text(origin.provider.as_deref()),
            session.workspace.to_string(),
            session.id.to_string(),
            time(session.created_at),
            origin.turn.map(|turn| turn.to_string()).unwrap_or_default(),
            item.message_id.to_string(),
            text(Some(&item.version)),
        ];
        let mut row = Vec::new();
        (builder.from_writer(&mut row).write_record(cells.iter().map(|cell| inert(cell).into_owned())))
            .expect("writing to memory");
        output.row(&[&String::from_utf8_lossy(&row)])?;
        output.advance(1)
    })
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

pub fn stock(source: &Source, output: &mut Output) -> Result<()> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Identity<'a> {
        created_at: Millis,
        #[serde(skip_serializing_if = "Id::is_empty")]
        cwd: &'a Id,
    }

    output.write(r#"{"unit":{"name":"message_feedback","version":0},"global":null,"tables":{"sessions":{"#);
    let mut separator = "\n";
    for records in source.snapshot.sessions(&source.selection) {
        let records = records?;
        let count = records.len();
        // The sidecar holds one life of each id: the one that has the log, or else the latest.
        let mut lives: Vec<_> = by_session(records).collect();
        let logged = lives.get(1).and_then(|life| source.logs.owner_of_id(&life[0].session));
        lives.sort_by_key(|life| (Some(&life[0].session) == logged.as_ref(), life[0].session.created_at));
        let Some((kept, others)) = lives.split_last() else { continue };

        for Record { id, session, .. } in others.iter().flatten() {
            output.skip(
                *id,
                SkipReason::OtherLifecycle,
                format!("another session has the id {}", session.id),
            );
        }
        let session = &kept[0].session;
        let identity = wire::json(&Identity { created_at: session.created_at, cwd: &session.workspace });
        output.write(&format!(r#"{separator}{}:{{"session":{identity},"items":["#, wire::json(&session.id)));
        for (place, record) in kept.iter().enumerate() {
            output.row(&[if place == 0 { "" } else { "," }, &wire::json(&record.item)])?;
        }
        output.write("]}");
        separator = ",\n";
        output.advance(count)?;
    }
    output.write("\n}}}\n");
    Ok(())
}
