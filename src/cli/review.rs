//! `list`, `show`, `delete` and `stats`.

use std::num::NonZeroU64;
use std::sync::Arc;

use itertools::Itertools;
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::args::{FilterFlags, request};
use super::{Exit, Terminal, now};
use crate::Result;
use crate::model::{Field, Filter, Millis, Opinion, Record, Revision, WholeRating, wire};
use crate::rating::{Editor, RemoveRequest};
use crate::review::{
    DEFAULT_PAGE, Detail, Exchange, Group, MAX_PAGE, Page, PageRequest, Review, Stats, StatsRequest,
};

const MAX_BAR_CELLS: usize = 20;

#[derive(clap::Args)]
pub struct ListArgs {
    /// How many to list [default: 50]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<NonZeroU64>,
    /// List them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Go on from where an earlier list ended
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    pub filter: FilterFlags,
}

fn local_time(at: Millis, zone: &TimeZone, format: &str) -> String {
    Timestamp::from_millisecond(at)
        .map_or(at.to_string(), |at| zone.to_datetime(at).strftime(format).to_string())
}

fn or_dash(text: Option<&str>) -> String {
    text.unwrap_or("-").to_owned()
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).into()
}

pub fn list(review: Review, args: ListArgs, terminal: &Terminal) -> Result<Exit> {
    let filter: Filter = request(&args.filter)?;
    let zone = filter.zone()?;
    let mut wanted =
        if args.all { u64::MAX } else { args.limit.map_or(DEFAULT_PAGE.into(), NonZeroU64::get) };
    let mut request = PageRequest { filter, limit: None, cursor: args.cursor };
    let mut heading = Some(cells(["ID", "RATED", "RATING", "MODEL", "CATEGORY", "NOTE"]));
    let time_format = if terminal.is_narrow() { "%F" } else { "%F %R" };
    let row = |Record { id, item, origin, .. }: &Record| {
        let Opinion { rating, note, category } = &item.opinion;
        let (rated, model) =
            (local_time(item.created_at, &zone, time_format), or_dash(origin.model.as_deref()));
        let (category, note) =
            (or_dash(category.map(Into::into)), note.as_deref().unwrap_or_default().into());
        vec![id.to_string(), rated, rating.to_string(), model, category, note]
    };
    loop {
        request.limit = Some(wanted.min(MAX_PAGE.into()) as u32);
        let Page { ratings, next } = review.page(&request)?;
        if terminal.json {
            terminal.print_json(&ratings)?;
        } else if !ratings.is_empty() {
            terminal.print_table(
                &heading.take().into_iter().chain(ratings.iter().map(row)).collect::<Vec<_>>(),
            )?;
        } else if heading.is_some() {
            terminal.remark("No ratings match.");
        }
        wanted -= ratings.len() as u64;
        match next {
            Some(cursor) if wanted > 0 => request.cursor = Some(cursor),
            Some(cursor) => {
                let words = format!("There are more: add --cursor {cursor}, or --all.");
                terminal.remark(&if terminal.json {
                    serde_json::json!({ "next": cursor }).to_string()
                } else {
                    words
                });
                return Ok(Exit::Done);
            }
            None => return Ok(Exit::Done),
        }
    }
}

fn not_found(id: i64, terminal: &Terminal) -> Result<Exit> {
    terminal.fail("rating-not-found", &format!("no rating has the id {id}"));
    Ok(Exit::NotFound)
}

pub fn show(review: Review, id: i64, terminal: &Terminal) -> Result<Exit> {
    let Ok(detail) = review.show(id)? else { return not_found(id, terminal) };
    if terminal.json {
        return terminal.print_json([detail]).map(|()| Exit::Done);
    }
    let Detail { rating: WholeRating { record, revisions }, changed, exchange } = detail;
    let Record { session, item, origin, .. } = record;
    let facts = [
        ("Rating", Some(item.opinion.rating.to_string())),
        ("Category", item.opinion.category.map(|category| category.to_string())),
        ("Model", origin.model.map(|model| model.0)),
        ("Provider", origin.provider.map(|provider| provider.0)),
        ("Workspace", (!session.workspace.is_empty()).then(|| session.workspace.to_string())),
        ("Session", Some(session.id.to_string())),
        ("Turn", origin.turn.map(|turn| turn.to_string())),
        ("Message", Some(item.message_id.to_string())),
    ];
    terminal.print_table(
        &facts.into_iter().filter_map(|(name, fact)| Some(vec![name.into(), fact?])).collect::<Vec<_>>(),
    )?;

    let section = |title, text: &str| {
        terminal.print(&format!("\n{title}\n  {}", text.trim_end().replace('\n', "\n  ")))
    };
    item.opinion.note.iter().try_for_each(|note| section("Note", note))?;
    match exchange {
        Exchange::Available { question, answer, .. } => {
            section("Question", &question).and_then(|()| section("Answer", &answer))
        }
        Exchange::Unavailable { why, .. } => {
            section("Conversation", &format!("Not available: {}.", why.detail))
        }
    }?;

    let zone = TimeZone::system();
    let history = revisions.iter().zip(changed).map(|(Revision { at, actor, opinion, .. }, fields)| {
        let changes = fields.iter().map(|field| change(*field, opinion)).join(", ");
        let changes = if changes.is_empty() { "no change" } else { &changes };
        format!("{}  {}: {changes}", local_time(*at, &zone, "%F %T"), actor.0)
    });
    section("History", &history.collect::<Vec<_>>().join("\n")).map(|()| Exit::Done)
}

fn change(field: Field, Opinion { rating, note, category }: &Opinion) -> String {
    match field {
        Field::Rating => format!("rated {rating}"),
        Field::Category => category.map_or("cleared the category".into(), |it| format!("category {it}")),
        Field::Note => {
            note.as_ref().map_or("cleared the note".into(), |it| format!("note {}", wire::json(it)))
        }
    }
}

pub async fn delete(editor: &Arc<Editor>, id: i64, terminal: &Terminal) -> Result<Exit> {
    if editor.remove(RemoveRequest { id, if_version: None }, now()).await?.is_err() {
        return not_found(id, terminal);
    }
    terminal
        .conclude(serde_json::json!({ "deleted": id }), &format!("Erased rating {id}."))
        .map(|()| Exit::Done)
}

pub fn stats(review: Review, request: &StatsRequest, terminal: &Terminal) -> Result<Exit> {
    let Stats { groups } = review.stats(request)?;
    if terminal.json {
        terminal.print_json(&groups)?;
    } else if groups.is_empty() {
        terminal.remark("No ratings match.");
    } else {
        let heading = cells([
            &request.by.to_string().to_uppercase(),
            "TOTAL",
            "UP",
            "DOWN",
            "SHARE",
            "95% INTERVAL",
            "",
        ]);
        let row = |group: &Group| {
            vec![
                group.key.as_ref().map_or("(none)".into(), ToString::to_string),
                group.total.to_string(),
                group.positive.to_string(),
                group.negative.to_string(),
                format!("{:4.0}%", group.share * 100.0),
                format!("{:3.0}% to {:3.0}%", group.low * 100.0, group.high * 100.0),
                String::new(),
            ]
        };
        let mut rows: Vec<_> = [heading].into_iter().chain(groups.iter().map(row)).collect();
        if let Some(room) = terminal.room_for_last_column(&rows) {
            for (last, group) in rows[1..].iter_mut().filter_map(|row| row.last_mut()).zip(&groups) {
                *last = bar(group, room.min(MAX_BAR_CELLS));
            }
        }
        terminal.print_table(&rows)?;
    }
    Ok(Exit::Done)
}

/// Solid as far as the interval's low end, dark to the share, and light to the high end.
fn bar(group: &Group, cells: usize) -> String {
    let cell = |cell: usize| match (cell as f64 + 0.5) / cells as f64 {
        middle if middle < group.low => '█',
        middle if middle < group.share => '▓',
        middle if middle < group.high => '░',
        _ => '·',
    };
    (0..cells).map(cell).collect()
}
