//! Where an export sets things aside, so that its memory does not grow. SQLite keeps a small cache
//! and spills to a private temporary file, which goes when the export does.

use std::hash::Hash;

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use crate::model::wire;
use crate::{Fault, Result};

/// Values grouped by a key, each group in the order added.
pub struct Scratch(Connection);

/// A key for equal things. It holds within one run.
pub fn key(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

fn fault(error: impl std::error::Error + Send + Sync + 'static) -> Fault {
    Fault::io("the export's temporary file")(std::io::Error::other(error))
}

impl Scratch {
    pub fn new() -> Result<Self> {
        let db = Connection::open("").map_err(fault)?;
        db.execute_batch(
            "PRAGMA journal_mode = OFF;
             CREATE TABLE aside (key BLOB NOT NULL, value TEXT NOT NULL);
             CREATE INDEX aside_by_key ON aside (key);
             BEGIN",
        )
        .map_err(fault)?;
        Ok(Self(db))
    }

    pub fn add(&self, key: u128, value: &impl Serialize) -> Result<()> {
        let mut insert = self.0.prepare_cached("INSERT INTO aside VALUES (?, ?)").map_err(fault)?;
        insert.execute((key.to_be_bytes(), wire::json(value))).map(drop).map_err(fault)
    }

    pub fn group<T: DeserializeOwned>(&self, key: u128) -> Result<Vec<T>> {
        let mut select =
            self.0.prepare_cached("SELECT value FROM aside WHERE key = ? ORDER BY rowid").map_err(fault)?;
        let values = select.query_map([key.to_be_bytes()], |row| row.get::<_, String>(0)).map_err(fault)?;
        values.map(|value| serde_json::from_str(&value.map_err(fault)?).map_err(fault)).collect()
    }

    pub fn each_group<T: DeserializeOwned>(&self, mut visit: impl FnMut(Vec<T>) -> Result<()>) -> Result<()> {
        let mut keys = self.0.prepare("SELECT DISTINCT key FROM aside").map_err(fault)?;
        for key in keys.query_map([], |row| row.get(0)).map_err(fault)? {
            visit(self.group(u128::from_be_bytes(key.map_err(fault)?))?)?;
        }
        Ok(())
    }
}
