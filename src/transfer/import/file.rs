//! Files that a user hands over: a `jsonl` export, a sidecar, or a backup.

use std::io::{BufRead, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::input::{Input, Kind};
use super::{Intake, Manner, Report, row};
use crate::model::{Id, Progress, Selection};
use crate::store::merge::Incoming;
use crate::store::{Database, Store, tombstones};
use crate::{Fault, Result};

/// One rating with its history.
const MAX_RECORD_BYTES: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

impl Intake<'_> {
    /// `actor` is the importer's own name. `rater` says whose the file's own ratings are, if not its actors'.
    pub async fn file(
        self,
        path: &Path,
        actor: &str,
        rater: Option<Id>,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let rater = rater.map(|rater| if rater == actor.into() { Id::default() } else { rater });
        Self { manner: Manner::Import(rater), ..self }.text(Input::open(path)?, actor, progress).await
    }

    /// Merges a backup or an export: what it holds comes back even if it was deleted since.
    pub async fn restore(mut self, path: &Path, actor: &str, progress: Progress<'_>) -> Result<Report> {
        let refuse = |cause: &str| Fault::Invalid(format!("cannot restore from {}: {cause}", path.display()));
        let (input, backup) = (Input::open(path)?, Database::named(path.into()));
        self.manner = Manner::Restore;
        match input.kind {
            Kind::Unknown => Err(refuse("it is neither a backup nor a jsonl export")),
            Kind::Database if input.size == 0 => Err(refuse("a database must be given as a file")),
            Kind::Database => {
                drop(input);
                self.database(&Store::new(backup.clone()), progress).await.map_err(|fault| match fault {
                    // The remedies for the live database do not apply to a backup.
                    Fault::Storage { path, cause, .. } if path == backup.path => refuse(&cause),
                    other => other,
                })
            }
            _ => self.text(input, actor, progress).await,
        }
    }

    async fn text(mut self, input: Input, actor: &str, progress: Progress<'_>) -> Result<Report> {
        let refuse = |what| Err(Fault::Invalid(format!("{} is {what}", input.name)));
        match input.kind {
            Kind::Database => refuse("a database; use `restore` for a backup"),
            Kind::SessionLog => {
                refuse("a session log or a zstd file; `import` with no file reads a home's logs")
            }
            Kind::Other(what) => refuse(what),
            Kind::Sidecar => self.sidecar_file(Ok(input), progress).await,
            Kind::Jsonl | Kind::Unknown => self.jsonl(input, actor, progress).await,
        }?;
        Ok(self.report)
    }

    /// A record starts at a line that starts with `{`. So a re-indented file reads as the clean one
    /// does, and a broken record takes no other with it.
    async fn jsonl(&mut self, mut input: Input, actor: &str, progress: Progress<'_>) -> Result<()> {
        let (mut record, mut lines, mut first_line, mut done) = (Vec::new(), 0, 1, 0);
        loop {
            input.check_size(done)?;
            let Input { name, text, size, .. } = &mut input;
            let room = (MAX_RECORD_BYTES + 1 - record.len()) as u64;
            done += text.take(room).read_until(b'\n', &mut record).map_err(Fault::io(&*name))? as u64;
            lines += 1;
            let source = || format!("{name}, line {first_line}");
            if record.len() > MAX_RECORD_BYTES {
                return Err(Fault::Limit(format!("{}: a rating is over the limit of 256 MiB", source())));
            }
            let next = text.fill_buf().map_err(Fault::io(&*name))?.first().copied();
            if next.is_some_and(|byte| byte != b'{' && byte != BYTE_ORDER_MARK[0]) {
                continue;
            }
            for value in json_values(&record) {
                match value.and_then(|json| row::exported(json.get(), actor)) {
                    Ok(row) => {
                        let rating = match &self.manner {
                            Manner::Import(rater) => row.attributed(actor, rater.is_none()),
                            Manner::Restore => row.rating,
                        };
                        self.take_rating(rating).await?;
                    }
                    Err(reason) => self.report.skip(source(), reason),
                }
            }
            record.clear();
            first_line = lines + 1;
            progress(done, done.max(*size));
            if next.is_none() {
                return self.commit().await;
            }
        }
    }

    async fn database(mut self, backup: &Store, progress: Progress<'_>) -> Result<Report> {
        let (backup, all) = (backup.snapshot()?, Selection::default());
        // Or what was deleted before the backup would return from the stock plugin's files.
        for tombstone in backup.read(tombstones::all)? {
            self.take(Incoming::Tombstone(tombstone)).await?;
        }
        let total = backup.count(&all)?;
        for (done, rating) in (1..).zip(backup.ratings(&all)) {
            match rating? {
                rating if rating.holds(&rating.record.item.version) => self.take_rating(rating).await?,
                rating => self
                    .report
                    .skip(format!("rating {} of the backup", rating.record.id), "it has no revision"),
            }
            progress(done, total);
        }
        self.commit().await.map(|()| self.report)
    }
}

/// Files that were joined end to end leave their byte order marks between values.
fn json_values(mut text: &[u8]) -> impl Iterator<Item = Result<&RawValue, String>> {
    std::iter::from_fn(move || {
        while let Some(rest) = text.trim_ascii_start().strip_prefix(BYTE_ORDER_MARK) {
            text = rest;
        }
        let mut values = serde_json::Deserializer::from_slice(text).into_iter();
        let value = values.next()?;
        text = if value.is_ok() { &text[values.byte_offset()..] } else { &[] };
        Some(value.map_err(|error| format!("not JSON in UTF-8 ({:?} error)", error.classify())))
    })
}
