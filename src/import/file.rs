//! Files that a user hands over: a `jsonl` export, a sidecar, or a backup.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::value::RawValue;

use super::{BATCH, Importer, Report, row};
use crate::feedback::Record;
use crate::store::backup::Opened;
use crate::store::merge::{Arrival, News, Rated};
use crate::store::{Selection, queries, ratings};
use crate::{Fault, Result};

/// A million ratings take about 0.7 GiB as `jsonl`, and 0.3 GiB as a sidecar.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// One rating with its history.
const MAX_RECORD_BYTES: usize = 256 << 20;
/// How much of a file is looked at to tell what it is.
const OPENING_BYTES: u64 = 64 << 10;

/// Told how much of how much is done.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// The file's text without its byte order mark, and the file's size.
fn open_text(path: &Path) -> io::Result<(impl BufRead + use<>, u64)> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("{size} bytes is over the import limit of 2 GiB")));
    }
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    Ok((BufReader::with_capacity(1 << 16, text), size))
}

pub(super) fn read_text(path: &Path) -> io::Result<String> {
    io::read_to_string(open_text(path)?.0)
}

impl Importer {
    pub async fn import_file(&self, path: &Path, progress: Progress<'_>) -> Result<Report> {
        if !path.metadata().map_err(Fault::file(path))?.is_file() {
            return Err(Fault::Invalid(format!("{} is not a regular file", path.display())));
        }
        let mut opening = Vec::new();
        open_text(path)
            .and_then(|(text, _)| text.take(OPENING_BYTES).read_to_end(&mut opening))
            .map_err(Fault::file(path))?;
        // Inside a JSON string the quotes would be escaped, so no note can match.
        let sidecar = regex::bytes::Regex::new(r#"(?-u)"(unit|tables)"\s*:\s*\{"#).expect("a valid pattern");

        let mut report = Report::default();
        if opening.starts_with(b"SQLite format 3\0") {
            return Err(Fault::Invalid(format!(
                "{} is a database; use `restore` for a backup",
                path.display()
            )));
        } else if sidecar.is_match(&opening) {
            self.import_sidecar_file(path, &mut report, progress).await?;
        } else if opening.trim_ascii_start().starts_with(b"[") {
            return Err(Fault::Invalid(format!(
                "{} is a JSON array; write one rating a line",
                path.display()
            )));
        } else {
            self.import_jsonl(path, &mut report, progress).await?;
        }
        Ok(report)
    }

    /// A record starts at a line that starts with `{`. So a re-indented file reads as the clean one
    /// does, and a broken record takes no other with it.
    async fn import_jsonl(&self, path: &Path, report: &mut Report, progress: Progress<'_>) -> Result<()> {
        let (mut text, size) = open_text(path).map_err(Fault::file(path))?;
        let (mut record, mut arrivals) = (Vec::new(), Vec::new());
        let (mut lines, mut first_line, mut done) = (0, 1, 0);
        loop {
            let room = (MAX_RECORD_BYTES + 1 - record.len()) as u64;
            done +=
                text.by_ref().take(room).read_until(b'\n', &mut record).map_err(Fault::file(path))? as u64;
            lines += 1;
            let source = || format!("{}, line {first_line}", path.display());
            if record.len() > MAX_RECORD_BYTES {
                return Err(Fault::Limit(format!("{}: a rating is over the limit of 256 MiB", source())));
            }
            let next = text.fill_buf().map_err(Fault::file(path))?.first().copied();
            if next.is_some_and(|byte| byte != b'{') {
                continue;
            }
            for value in serde_json::Deserializer::from_slice(&record).into_iter::<&RawValue>() {
                match value
                    .map_err(|error| format!("not JSON in UTF-8 ({:?} error)", error.classify()))
                    .and_then(|json| row::exported(json.get(), &self.library.actor))
                {
                    Ok(arrival) => arrivals.push(arrival),
                    Err(reason) => report.skip(source(), reason),
                }
            }
            record.clear();
            first_line = lines + 1;
            self.merge_if_full(&mut arrivals, report).await?;
            progress(done, size);
            if next.is_none() {
                return self.merge(&mut arrivals, report).await;
            }
        }
    }

    /// Merges a backup: what it holds comes back even if it was deleted since, and later changes stay.
    pub async fn restore(&self, path: &Path, progress: Progress<'_>) -> Result<Report> {
        let (backup, all) = (Opened::new(path)?, Selection::default());
        let (mut report, mut arrivals) = (Report::default(), Vec::new());

        // Or what was deleted before the backup would return from the stock plugin's files.
        for (session, message_id, now) in backup.read(queries::tombstones)? {
            let news = News::Deleted(self.library.author(now));
            arrivals.push(Arrival { session, message_id, news });
            self.merge_if_full(&mut arrivals, &mut report).await?;
        }

        let (total, mut done, mut after) = (backup.read(|db| queries::count(db, &all))?, 0, 0);
        loop {
            let records = backup.read(|db| queries::oldest_first(db, &all, after, BATCH as u32))?;
            let is_last = records.len() < BATCH;
            for Record { id, session, item, origin } in records {
                let mut earlier = backup.read(|db| ratings::revisions(db, id))?;
                match earlier.pop() {
                    Some(current) => {
                        let rated =
                            Rated { origin, created_at: item.created_at, earlier, current, revive: true };
                        arrivals.push(Arrival {
                            session,
                            message_id: item.message_id,
                            news: News::Rated(rated),
                        });
                    }
                    None => report.skip(format!("{}, rating {id}", path.display()), "it has no revision"),
                }
                (after, done) = (id, done + 1);
            }
            self.merge(&mut arrivals, &mut report).await?;
            progress(done, total);
            if is_last {
                return Ok(report);
            }
        }
    }
}
