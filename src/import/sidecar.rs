//! dsh 0.1's sidecar: `{unit, tables: {sessions: {<id>: {session, items}}}}`.

use std::fmt;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;
use tokio::task::block_in_place;

use super::file::Manner;
use super::{Importer, Input, Progress, Report, row};
use crate::feedback::{Lifecycle, Millis, WholeRating};
use crate::host::Sidecar;
use crate::journal::{Folder, LogFile, Stamp};
use crate::query::Library;
use crate::store::merge::{self, Incoming};
use crate::text::{Id, Text};
use crate::{Fault, Result, wire};

/// How long a storage back end that did not answer is left alone.
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// What is known of the host's sidecar.
#[derive(Default)]
pub(super) enum Watch {
    #[default]
    Unasked,
    TimedOut(Instant),
    File {
        path: PathBuf,
        seen: Option<Stamp>,
    },
    Done,
}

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

impl Importer {
    /// Imports the host's sidecar if it has changed. Until that is done, every call waits here.
    pub(super) async fn catch_up_with_sidecar(&self, epoch: u64, report: &mut Report) -> Result<()> {
        let mut guard = self.sidecar.lock().await;
        if guard.0 != epoch {
            *guard = (epoch, Watch::Unasked);
        }
        let watch = &mut guard.1;
        let ask = match *watch {
            Watch::Unasked => true,
            Watch::TimedOut(when) => when.elapsed() > RETRY_AFTER,
            Watch::File { .. } | Watch::Done => false,
        };
        if ask && let Some(host) = &self.library.host {
            const SOURCE: &str = "the stock plugin's storage";
            *watch = match host.sidecar().await {
                Ok(None) => Watch::Done,
                Ok(Some(Sidecar::File(path))) => Watch::File { path, seen: None },
                Ok(Some(Sidecar::Tables(tables))) => {
                    let ratings = block_in_place(|| {
                        read(SOURCE, tables.get(), &["sessions"], self.library.logs.as_ref(), report)
                    });
                    self.take(ratings, Incoming::Imported, report, &|_, _| ()).await?;
                    Watch::Done
                }
                Err(Fault::Closed) => return Err(Fault::Closed),
                Err(fault) => {
                    report.postpone(SOURCE, &fault);
                    if matches!(fault, Fault::HostTimeout { .. }) {
                        Watch::TimedOut(Instant::now())
                    } else {
                        Watch::Unasked
                    }
                }
            };
        }
        if let Watch::File { path, seen } = &mut *watch {
            let stamp = match path.metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
                found => found.as_ref().map(Stamp::of).unwrap_or_default(),
            };
            if *seen != Some(stamp) && !self.is_marked(&Id::default(), &stamp.to_string())? {
                let skipped = report.skipped;
                self.import_sidecar_file(Input::open(path), Incoming::Imported, report, &|_, _| ()).await?;
                // One with problems stays unmarked, to be reported again after a restart.
                if report.skipped == skipped {
                    self.mark(Id::default(), stamp.to_string()).await;
                    self.save_marks().await;
                }
            }
            *seen = Some(stamp);
        }
        Ok(())
    }

    pub(super) async fn import_sidecar_file(
        &self,
        input: Result<Input>,
        manner: Manner,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        match block_in_place(|| read_file(input?, self.library.logs.as_ref(), report)) {
            Ok(ratings) => return self.take(ratings, manner, report, progress).await,
            Err(Fault::Io { subject, cause }) => report.skip(subject, cause),
            Err(fault) => report.skip("the sidecar", fault),
        }
        Ok(())
    }

    async fn take(
        &self,
        ratings: Vec<WholeRating>,
        manner: Manner,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (total, mut batch) = (ratings.len() as u64, Vec::new());
        for (done, rating) in (1..).zip(ratings) {
            self.unsaved_marks.lock().remove(&rating.record.session.id);
            batch.push(manner(rating));
            self.merge_if_full(&mut batch, report).await?;
            progress(done, total);
        }
        self.merge(&mut batch, report).await
    }
}

/// How many of a sidecar's ratings would be lost with it: those that are neither here nor erased here.
pub fn unseen_in_sidecar(library: &Library, input: Input) -> Result<u64> {
    let mut report = Report::default();
    let ratings = read_file(input, library.logs.as_ref(), &mut report)?;
    library.store.read(|db| {
        ratings
            .iter()
            .try_fold(report.skipped, |unseen, rating| Ok(unseen + u64::from(!merge::has_seen(db, rating)?)))
    })
}

fn read_file(mut input: Input, logs: Option<&Folder>, report: &mut Report) -> Result<Vec<WholeRating>> {
    let json = input.read_all()?;
    Ok(read(&input.name, &json, &["tables", "sessions"], logs, report))
}

fn read(
    source: &str,
    json: &str,
    path: &[&str],
    logs: Option<&Folder>,
    report: &mut Report,
) -> Vec<WholeRating> {
    let (mut rows, mut parser) = (Rows::new(), serde_json::Deserializer::from_str(json));
    if let Err(error) =
        (Descent { path, rows: &mut rows }).deserialize(&mut parser).and_then(|()| parser.end())
    {
        report.skip(source, format!("{error}; the {} sessions before that were read", rows.len()));
    }
    let logs = logs.and_then(|logs| logs.list().ok());
    // Whether the id now belongs to another session. One whose log is absent may yet come back.
    let is_superseded = |session: &Lifecycle| {
        let open =
            |(logs, _): &(Folder, _)| LogFile::open(logs, &session.id, Some(&session.workspace)).ok()?;
        logs.as_ref().and_then(open).is_some_and(|log| !session.may_be(&log.lifecycle))
    };

    let mut ratings = Vec::new();
    for (id, json) in rows {
        let source = format!("{source}, session {id}");
        match wire::parse::<SessionRow>(json.get()) {
            Err(reason) => report.skip(source, reason),
            Ok(_) if id.is_empty() => report.skip(source, "its id is empty"),
            Ok(SessionRow { session: Identity { created_at, cwd }, items }) => {
                let session = Lifecycle { id, created_at, workspace: cwd.unwrap_or_default() };
                if is_superseded(&session) {
                    report.ignored += items.len() as u64;
                    continue;
                }
                for (number, item) in (1..).zip(items) {
                    match row::stock(item.get(), &session) {
                        Ok(rating) => ratings.push(rating),
                        Err(reason) => report.skip(format!("{source}, item {number}"), reason),
                    }
                }
            }
        }
    }
    ratings
}
