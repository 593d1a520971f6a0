//! The formats that hold ratings and no conversation.

use serde::Serialize;

use super::{Output, SkipReason, Source};
use crate::Result;
use crate::model::{Id, Millis, Record, WholeRating, by_session, wire};

/// `owner` is the name under which another database keeps ratings whose history names nobody.
pub fn jsonl(source: &Source, owner: &str, output: &mut Output) -> Result<()> {
    #[serde_with::skip_serializing_none]
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Row<'a> {
        #[serde(flatten)]
        rating: WholeRating,
        exported_by: Option<&'a str>,
    }
    source.snapshot.ratings(&source.selection).try_for_each(|rating| {
        let rating = rating?;
        let exported_by = (rating.record.rater.is_empty() && rating.last_actor().is_none()).then_some(owner);
        output.row(&[&wire::json(&Row { rating, exported_by }), "\n"])?;
        output.advance(1)
    })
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
