//! The digest of the prompt that each rated turn answered. Losing a row only costs a read.

use std::collections::HashMap;

use rusqlite::{Connection, Result, params};

use super::Tx;
use super::selection::Query;
use crate::journal::Prompt;
use crate::model::{Id, Selection};

/// For each selected rating, the prompt if it is stored.
pub fn of(db: &Connection, selection: &Selection) -> Result<HashMap<i64, Option<Prompt>>> {
    let columns = "r.id, workspace, (SELECT digest FROM prompts WHERE rating_id = r.id)";
    Query::of(selection).run(db, columns, "", |row| {
        let (workspace, digest): (Id, Option<[u8; 16]>) = (row.get(1)?, row.get(2)?);
        Ok((row.get(0)?, digest.map(|digest| Prompt { workspace, digest: u128::from_be_bytes(digest) })))
    })
}

/// Does nothing if the rating has gone meanwhile. Its workspace is not kept here, since a session can move.
pub fn keep(tx: &Tx, rating_id: i64, message_id: &Id, prompt: &Prompt) -> Result<()> {
    tx.prepare_cached("REPLACE INTO prompts SELECT id, ? FROM ratings WHERE id = ? AND message_id = ?")?
        .execute(params![prompt.digest.to_be_bytes(), rating_id, message_id])
        .map(drop)
}
