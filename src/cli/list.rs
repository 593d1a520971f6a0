//! `list`.

use std::num::{NonZeroU64, NonZeroUsize};

use jiff::tz::TimeZone;
use serde_json::json;

use super::args::{FilterFlags, request};
use super::terminal::{cells, counted, local_time, or_dash, word};
use super::{Exit, Terminal};
use crate::Result;
use crate::model::{Filter, Opinion, Record};
use crate::review::{
    DEFAULT_PAGE, Exchange, Listed, MAX_PAGE, Match, PageRequest, Review, UnratedPage, UnratedRequest,
};

const REQUEST_CHARS: Option<NonZeroUsize> = NonZeroUsize::new(120);

#[derive(clap::Args)]
pub struct ListArgs {
    /// How many to list [default: 50]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<NonZeroU64>,
    /// List them all
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// List the finished turns that you, or --rater, have not rated
    #[arg(long)]
    unrated: bool,
    /// Go on from where an earlier list ended
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    pub filter: FilterFlags,
}

pub fn list(review: &Review, args: ListArgs, terminal: &Terminal) -> Result<Exit> {
    let filter: Filter = request(&args.filter)?;
    let zone = filter.zone()?;
    let mut wanted =
        if args.all { u64::MAX } else { args.limit.map_or(DEFAULT_PAGE.into(), NonZeroU64::get) };
    if args.unrated {
        let request = UnratedRequest { filter, cursor: args.cursor, ..UnratedRequest::default() };
        return unrated(
            review.unrated_up_to(wanted.try_into().unwrap_or(usize::MAX), &request)?,
            &zone,
            terminal,
        );
    }
    let mut request = PageRequest { filter, limit: None, cursor: args.cursor };
    let (mut listed, mut unsearched) = (0, 0);
    let more = loop {
        request.limit = Some(wanted.min(MAX_PAGE.into()) as u32);
        let page = review.page(&request)?;
        if terminal.json {
            terminal.print_json(&page.ratings)?;
        } else {
            print_rows(&page.ratings, listed == 0, review, &zone, terminal)?;
        }
        (listed, wanted) = (listed + page.ratings.len(), wanted - page.ratings.len() as u64);
        unsearched += page.unsearched.unwrap_or_default();
        match page.next {
            Some(cursor) if wanted > 0 => request.cursor = Some(cursor),
            more => break more,
        }
    };
    if listed == 0 && !terminal.json {
        terminal.remark("No ratings match.");
    }
    terminal.remark_unsearched(unsearched);
    Ok(remark_more(more, terminal))
}

fn remark_more(cursor: Option<String>, terminal: &Terminal) -> Exit {
    if let Some(cursor) = cursor {
        terminal.remark_as(
            json!({ "next": cursor }),
            &format!("There are more: add --cursor {cursor}, or --all."),
        );
    }
    Exit::Done
}

/// Each row has the answer's id, for `rate --message`.
fn unrated(page: UnratedPage, zone: &TimeZone, terminal: &Terminal) -> Result<Exit> {
    if terminal.json {
        terminal.print_json(&page.turns)?;
    } else if page.turns.is_empty() {
        terminal.remark("No unrated turns match.");
    } else {
        let rows = page.turns.into_iter().filter_map(|turn| {
            let Exchange::Available { text, .. } = turn.exchange else { return None };
            let (finished, model) =
                (local_time(turn.finished_at, zone, "%F %R"), or_dash(turn.origin.model.as_deref()));
            let request = [format!("> {}", text.question)].into_iter().filter(|_| !text.question.is_empty());
            Some((
                vec![finished, model, turn.message_id.to_string()],
                request.chain(asides(text.summary.text, &turn.found)).collect(),
            ))
        });
        let heading = (cells(["FINISHED", "MODEL", "MESSAGE"]), Vec::new());
        let (rows, asides): (Vec<_>, Vec<_>) = [heading].into_iter().chain(rows).unzip();
        terminal.print_table_with(&rows, &asides)?;
    }
    if let Some(count) = page.unread {
        terminal
            .remark_as(json!({ "unread": count }), &format!("{} could not be read.", counted(count, "log")));
    }
    Ok(remark_more(page.next, terminal))
}

fn asides(summary: String, found: &Option<Match>) -> Vec<String> {
    let found = found.iter().map(|Match { place, tool, before, text, after }| {
        format!("{}: {before}{text}{after}", tool.clone().unwrap_or_else(|| word(place)))
    });
    [summary].into_iter().filter(|summary| !summary.is_empty()).chain(found).collect()
}

fn print_rows(
    ratings: &[Listed],
    with_heading: bool,
    review: &Review,
    zone: &TimeZone,
    terminal: &Terminal,
) -> Result<()> {
    let records: Vec<_> = ratings.iter().map(|listed| listed.record.clone()).collect();
    let texts = review.texts(&records, REQUEST_CHARS)?;
    let time_format = if terminal.is_narrow() { "%F" } else { "%F %R" };
    let heading = (cells(["ID", "RATED", "RATING", "MODEL", "CATEGORY", "NOTE"]), Vec::new());
    let rows = ratings.iter().zip(texts).map(|(Listed { record, found }, text)| {
        let Record { id, rater, item, origin, .. } = record;
        let Opinion { rating, note, category } = &item.opinion;
        let (request, summary) = text.map(|text| (text.question, text.summary.text)).unwrap_or_default();
        let about = match note {
            Some(note) => note.to_string(),
            None if request.is_empty() => request,
            None => format!("> {request}"),
        };
        let cells = vec![
            id.to_string(),
            local_time(item.created_at, zone, time_format),
            if rater.is_empty() { rating.to_string() } else { format!("{rating} ({rater})") },
            or_dash(origin.model.as_deref()),
            or_dash(category.map(Into::into)),
            about,
        ];
        (cells, asides(summary, found))
    });
    let heading = (with_heading && !ratings.is_empty()).then_some(heading);
    let (rows, asides): (Vec<_>, Vec<_>) = heading.into_iter().chain(rows).unzip();
    terminal.print_table_with(&rows, &asides)
}
