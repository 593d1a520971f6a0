//! Which rated sessions may be forks of one another.

use std::collections::HashSet;

use rusqlite::{Connection, Result, Row};

use super::ratings;
use super::selection::Query;
use crate::model::{Id, Selection, Session};

/// Visits the rated sessions of each workspace that has a selected rating, until `visit` fails.
pub fn each_neighbour<E>(
    db: &Connection,
    selection: &Selection,
    mut visit: impl FnMut(Session) -> Result<(), E>,
) -> Result<Result<(), E>> {
    let workspaces: Vec<Id> = Query::of(selection).run(db, "DISTINCT workspace", "", |row| row.get(0))?;
    let mut sessions = db.prepare(
        "SELECT DISTINCT session_id, session_created_at, workspace FROM ratings WHERE workspace = ?",
    )?;
    for workspace in workspaces {
        for session in sessions.query_map([workspace], ratings::session)? {
            if let Err(error) = visit(session?) {
                return Ok(Err(error));
            }
        }
    }
    Ok(Ok(()))
}

/// The sessions in which a selected rating's message is rated, where that is more than one.
pub fn sharing_messages(db: &Connection, selection: &Selection) -> Result<HashSet<Id>> {
    const REPEATED: &str = "message_id IN (SELECT message_id FROM ratings GROUP BY message_id HAVING min(session_id) <> max(session_id))";
    let repeated = |selection: &Selection| -> Result<Vec<(Id, Id)>> {
        let ids = |row: &Row| Ok((row.get("message_id")?, row.get("session_id")?));
        Query::of(selection).and(REPEATED, []).run(db, "message_id, session_id", "", ids)
    };
    let selected: HashSet<_> = repeated(selection)?.into_iter().map(|(message, _)| message).collect();
    let all = if selected.is_empty() { Vec::new() } else { repeated(&Selection::default())? };
    Ok(all
        .into_iter()
        .filter(|(message, _)| selected.contains(message))
        .map(|(_, session)| session)
        .collect())
}
