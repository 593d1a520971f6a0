//! dsh 0.1's sidecar: `{unit, tables: {sessions: {<id>: {session, items}}}}`.

use std::fmt;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use tokio::task::block_in_place;

use super::{Input, Intake, row};
use crate::model::{Id, Millis, Progress, Session, Text, WholeRating, wire};
use crate::store::merge;
use crate::{Fault, Result};

#[derive(Deserialize)]
struct Unit {
    name: Text,
    version: u32,
}

#[derive(Deserialize)]
struct SessionRow<'a> {
    session: Identity,
    #[serde(borrow)]
    items: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    created_at: Millis,
    cwd: Option<Id>,
}

type Rows<'a> = IndexMap<Id, &'a RawValue>;

/// Walks down `path` and collects the rows there as it meets them, so that a file which was cut
/// short still gives the rows before the cut.
struct Descent<'a, 'json> {
    path: &'a [&'a str],
    rows: &'a mut Rows<'json>,
}

impl<'json> DeserializeSeed<'json> for Descent<'_, 'json> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'json>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'json> Visitor<'json> for Descent<'_, 'json> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'json>>(self, mut map: M) -> Result<(), M::Error> {
        let mut found = self.path != ["tables", "sessions"];
        while let Some(key) = map.next_key::<Id>()? {
            match self.path {
                [] => drop(self.rows.insert(key, map.next_value()?)),
                [step, path @ ..] if key.as_bytes() == step.as_bytes() => {
                    map.next_value_seed(Descent { path, rows: self.rows })?;
                    found = true;
                }
                ["tables", ..] if key.as_bytes() == b"unit" => {
                    let Unit { name, version } = map.next_value()?;
                    if (&*name, version) != ("message_feedback", 0) {
                        self.rows.clear();
                        return Err(de::Error::custom("its unit is not message_feedback, version 0"));
                    }
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        if found { Ok(()) } else { Err(de::Error::missing_field("tables")) }
    }
}

impl Intake<'_> {
    pub(super) async fn sidecar_file(&mut self, input: Result<Input>, progress: Progress<'_>) -> Result<()> {
        match block_in_place(|| self.read_sidecar_file(input?)) {
            Ok(ratings) => return self.take_all(ratings, progress).await,
            Err(Fault::Io { subject, cause }) => self.report.skip(subject, cause),
            Err(fault) => self.report.skip("the sidecar", fault),
        }
        Ok(())
    }

    /// For a host that keeps the sidecar's tables in another back end.
    pub(super) async fn sidecar_tables(&mut self, source: &str, json: &str) -> Result<()> {
        let ratings = block_in_place(|| self.read_sidecar(source, json, &["sessions"]));
        self.take_all(ratings, &|_, _| ()).await
    }

    /// How many of a sidecar's ratings would be lost with it: those that are neither here nor erased here.
    pub fn unseen_in_sidecar(mut self, input: Input) -> Result<u64> {
        let ratings = self.read_sidecar_file(input)?;
        let unseen = |db: &_| {
            ratings.into_iter().map(|rating| merge::has_seen(db, rating).map(|seen| u64::from(!seen))).sum()
        };
        self.store.read(unseen).map(|unseen: u64| unseen + self.report.skipped)
    }

    async fn take_all(&mut self, ratings: Vec<WholeRating>, progress: Progress<'_>) -> Result<()> {
        let total = ratings.len() as u64;
        for (done, rating) in (1..).zip(ratings) {
            self.take_rating(rating).await?;
            progress(done, total);
        }
        self.commit().await
    }

    fn read_sidecar_file(&mut self, mut input: Input) -> Result<Vec<WholeRating>> {
        input.read_all().map(|json| self.read_sidecar(&input.name, &json, &["tables", "sessions"]))
    }

    fn read_sidecar(&mut self, source: &str, json: &str, path: &[&str]) -> Vec<WholeRating> {
        let (mut rows, mut parser, report) =
            (Rows::new(), serde_json::Deserializer::from_str(json), &mut self.report);
        if let Err(error) =
            (Descent { path, rows: &mut rows }).deserialize(&mut parser).and_then(|()| parser.end())
        {
            report.skip(source, format!("{error}; the {} sessions before that were read", rows.len()));
        }
        let listed = self.logs.listed();

        let mut ratings = Vec::new();
        for (id, json) in rows {
            let source = format!("{source}, session {id}");
            match wire::parse::<SessionRow>(json.get()) {
                Err(reason) => report.skip(source, reason),
                Ok(_) if id.is_empty() => report.skip(source, "its id is empty"),
                Ok(SessionRow { session: Identity { created_at, cwd }, items }) => {
                    let session = Session { id, created_at, workspace: cwd.unwrap_or_default() };
                    // A session whose log is merely absent may yet come back.
                    if listed.owner_of_id(&session).is_some_and(|owner| !session.may_be(&owner)) {
                        report.ignored += items.len() as u64;
                        continue;
                    }
                    for (number, item) in (1..).zip(items) {
                        let skip = |reason| report.skip(format!("{source}, item {number}"), reason);
                        ratings.extend(row::stock(item.get(), &session).map_err(skip));
                    }
                }
            }
        }
        ratings
    }
}
