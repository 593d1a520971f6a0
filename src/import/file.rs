//! Files that a user hands over: a `jsonl` export, a sidecar, or a backup.

use std::io::{BufRead, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::input::{Input, Kind};
use super::{BATCH, Importer, Report, row};
use crate::feedback::WholeRating;
use crate::store::merge::Incoming;
use crate::store::{Database, Selection, Store, queries, ratings, tombstones};
use crate::{Fault, Result};

/// One rating with its history.
const MAX_RECORD_BYTES: usize = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Told how much of how much is done.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Whether ratings are imported or restored.
pub(super) type Manner = fn(WholeRating) -> Incoming;

impl Importer {
    pub async fn import_file(&self, path: &Path, progress: Progress<'_>) -> Result<Report> {
        self.take_text(Input::open(path)?, Incoming::Imported, progress).await
    }

    /// Merges a backup or an export: what it holds comes back even if it was deleted since.
    pub async fn restore(&self, path: &Path, progress: Progress<'_>) -> Result<Report> {
        let refuse = |cause| Fault::Invalid(format!("cannot restore from {}: {cause}", path.display()));
        let input = Input::open(path)?;
        match input.kind {
            Kind::Unknown => Err(refuse("it is neither a backup nor a jsonl export".to_owned())),
            Kind::Database if input.size == 0 => Err(refuse("a database must be given as a file".to_owned())),
            Kind::Database => {
                drop(input);
                // The remedies for the live database do not apply to a backup.
                let not_a_backup = |fault| match fault {
                    Fault::Storage { cause, .. } => refuse(cause),
                    other => other,
                };
                self.restore_database(&Store::new(Database::named(path.into())), not_a_backup, progress).await
            }
            _ => self.take_text(input, Incoming::Restored, progress).await,
        }
    }

    async fn take_text(&self, input: Input, manner: Manner, progress: Progress<'_>) -> Result<Report> {
        let refuse = |what| Err(Fault::Invalid(format!("{} is {what}", input.name)));
        let mut report = Report::default();
        match input.kind {
            Kind::Database => return refuse("a database; use `restore` for a backup"),
            Kind::SessionLog => {
                return refuse("a session log or a zstd file; `import` with no file reads a home's logs");
            }
            Kind::Other(what) => return refuse(what),
            Kind::Sidecar => self.import_sidecar_file(Ok(input), manner, &mut report, progress).await?,
            Kind::Jsonl | Kind::Unknown => self.take_jsonl(input, manner, &mut report, progress).await?,
        }
        Ok(report)
    }

    /// A record starts at a line that starts with `{`. So a re-indented file reads as the clean one
    /// does, and a broken record takes no other with it.
    async fn take_jsonl(
        &self,
        mut input: Input,
        manner: Manner,
        report: &mut Report,
        progress: Progress<'_>,
    ) -> Result<()> {
        let (mut record, mut batch) = (Vec::new(), Vec::new());
        let (mut lines, mut first_line, mut done) = (0, 1, 0);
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
                match value.and_then(|json| row::exported(json.get(), &self.library.actor)) {
                    Ok(rating) => batch.push(manner(rating)),
                    Err(reason) => report.skip(source(), reason),
                }
            }
            record.clear();
            first_line = lines + 1;
            self.merge_if_full(&mut batch, report).await?;
            progress(done, done.max(*size));
            if next.is_none() {
                return self.merge(&mut batch, report).await;
            }
        }
    }

    async fn restore_database(
        &self,
        backup: &Store,
        not_a_backup: impl Fn(Fault) -> Fault,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let (backup, all) = (backup.snapshot().map_err(&not_a_backup)?, Selection::default());
        let (mut report, mut batch) = (Report::default(), Vec::new());

        // Or what was deleted before the backup would return from the stock plugin's files.
        for tombstone in backup.read(tombstones::all).map_err(&not_a_backup)? {
            batch.push(Incoming::Tombstone(tombstone));
            self.merge_if_full(&mut batch, &mut report).await?;
        }

        let (total, mut done, mut after) =
            (backup.read(|db| queries::count(db, &all)).map_err(&not_a_backup)?, 0, 0);
        loop {
            let ratings: Vec<_> = (backup.read(|db| {
                let records = queries::oldest_first(db, &all, after, BATCH as u32)?;
                records.into_iter().map(|record| ratings::whole(db, record)).collect()
            }))
            .map_err(&not_a_backup)?;
            let is_last = ratings.len() < BATCH;
            for rating in ratings {
                (after, done) = (rating.record.id, done + 1);
                if rating.holds(&rating.record.item.version) {
                    batch.push(Incoming::Restored(rating));
                } else {
                    report.skip(format!("rating {after} of the backup"), "it has no revision");
                }
            }
            self.merge(&mut batch, &mut report).await?;
            progress(done, total);
            if is_last {
                return Ok(report);
            }
        }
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
