//! `show` and `delete`.

use std::sync::Arc;

use itertools::Itertools;
use jiff::tz::TimeZone;

use super::story::{self, Teller};
use super::terminal::local_time;
use super::{Exit, Terminal, now};
use crate::Result;
use crate::model::{Field, Opinion, Record, Revision, WholeRating, wire};
use crate::rating::{Editor, RemoveRequest};
use crate::review::{Detail, Exchange, Review, ShowRequest};

fn not_found(id: i64, terminal: &Terminal) -> Result<Exit> {
    terminal.fail("rating-not-found", &format!("no rating has the id {id}"));
    Ok(Exit::NotFound)
}

pub fn show(review: &Review, request: &ShowRequest, terminal: &Terminal) -> Result<Exit> {
    let Ok(detail) = review.show(request)? else { return not_found(request.id, terminal) };
    if terminal.json {
        return terminal.print_json([detail]).map(|()| Exit::Done);
    }
    let changed = detail.rating.changed();
    let Detail { rating: WholeRating { record, revisions }, exchange, correction_diff, .. } = detail;
    let Record { session, rater, item, correction, origin, .. } = record;
    let text = match exchange {
        Exchange::Available { text, .. } => Ok(text),
        Exchange::Unavailable { why, .. } => Err(why),
    };
    let facts = [
        ("Rating", Some(item.opinion.rating.to_string())),
        ("Rater", (!rater.is_empty()).then(|| rater.to_string())),
        ("Category", item.opinion.category.map(|category| category.to_string())),
        ("Model", origin.model.map(|model| model.0)),
        ("Provider", origin.provider.map(|provider| provider.0)),
        ("Workspace", (!session.workspace.is_empty()).then(|| session.workspace.to_string())),
        ("Session", Some(session.id.to_string())),
        ("Turn", origin.turn.map(|turn| turn.to_string())),
        ("Message", Some(item.message_id.to_string())),
        (
            "Did",
            text.as_ref().ok().map(|text| text.summary.text.clone()).filter(|summary| !summary.is_empty()),
        ),
        ("Took", text.as_ref().ok().map(|text| story::cost(&text.figures))),
    ];
    terminal.print_table(
        &facts.into_iter().filter_map(|(name, fact)| Some(vec![name.into(), fact?])).collect::<Vec<_>>(),
    )?;

    let teller = Teller { terminal, full: request.full };
    item.opinion.note.iter().try_for_each(|note| teller.section("Note", note))?;
    match text {
        Ok(text) => text.turn.iter().try_for_each(|story| teller.tell(story, &text.answer)),
        Err(why) => teller.section("Conversation", &format!("Not available: {}.", why.detail)),
    }?;
    correction.iter().try_for_each(|correction| teller.section("Correction", correction))?;
    correction_diff.iter().try_for_each(|words| teller.difference(words))?;

    let zone = TimeZone::system();
    let history = revisions.iter().zip(changed).map(|(revision @ Revision { at, actor, .. }, fields)| {
        let changes = fields.iter().map(|field| change(*field, revision)).join(", ");
        let changes = if changes.is_empty() { "no change" } else { &changes };
        format!("{}  {}: {changes}", local_time(*at, &zone, "%F %T"), actor.0)
    });
    teller.section("History", &history.collect::<Vec<_>>().join("\n")).map(|()| Exit::Done)
}

fn change(field: Field, Revision { opinion, correction, .. }: &Revision) -> String {
    let Opinion { rating, note, category } = opinion;
    match field {
        Field::Correction => {
            if correction.is_some() { "wrote a correction" } else { "cleared the correction" }.into()
        }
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
