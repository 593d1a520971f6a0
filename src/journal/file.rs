//! One open log file, with its header checked.

use std::fs::{File, Metadata};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::time::UNIX_EPOCH;
use std::{fmt, io};

use serde::Deserialize;
use tokio::task::block_in_place;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::Unreadable;
use super::layout::{Folder, Format, LogPath};
use super::records::{Records, Span};
use crate::model::{Id, Session};

const HEADER_BUFFER: u64 = 1 << 10;
const READ_BUFFER: u64 = 128 << 10;

/// Changes whenever a file does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    inode: u64,
    size: u64,
    modified: u128,
    status_changed: (i64, i64),
}

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        let (inode, status_changed) = cfg_select! {
            unix => {{
                use std::os::unix::fs::MetadataExt;
                (file.ino(), (file.ctime(), file.ctime_nsec()))
            }}
            _ => Default::default(),
        };
        let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self { inode, size: file.len(), modified: modified.unwrap_or_default().as_nanos(), status_changed }
    }

    pub fn digest(&self) -> u64 {
        xxh3_64(self.to_string().as_bytes())
    }

    pub(super) fn grew_from(&self, earlier: &Self) -> bool {
        self.inode == earlier.inode && self.size > earlier.size
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { inode, size, modified, status_changed: (seconds, nanos) } = self;
        write!(f, "{inode}:{size}:{modified}:{seconds}.{nanos}")
    }
}

/// What a header must have beside the session's identity.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HeaderLine<'a> {
    r#type: &'a str,
    version: u32,
    delegation_depth: u64,
    is_seeded: Option<bool>,
    parent_session: Option<Id>,
}

#[derive(Clone)]
pub(super) struct Header {
    pub session: Session,
    parent: Option<Id>,
    is_subagent: bool,
    format: Format,
    span: Span,
}

impl Header {
    fn read(file: &File, size: u64, format: Format) -> Result<Self, Unreadable> {
        let (mut session, mut parent, mut is_subagent) = (None, None, false);
        let input = section(file, 0, size, HEADER_BUFFER);
        let header = Records::new(input, 0, format.compressed)?.next(|line| {
            let header: HeaderLine = serde_json::from_slice(line)?;
            let known = header.r#type == "session"
                && header.version == format.version
                && header.is_seeded.is_some() == (format.version >= 2);
            parent = header.parent_session;
            is_subagent = header.delegation_depth > 0;
            match session.replace(serde_json::from_slice::<Session>(line)?) {
                None if known => Ok(()),
                _ => Err(Unreadable::Format),
            }
        })?;
        let (span, session) = header.zip(session).ok_or(Unreadable::Damaged("it has no header"))?;
        Ok(Self { session, parent, is_subagent, format, span })
    }
}

pub struct LogFile {
    pub session: Session,
    /// The session that this one was forked from, or that delegated to it.
    pub parent: Option<Id>,
    /// Whether another agent started the session.
    pub is_subagent: bool,
    /// Taken when the file was opened. Nothing appended later is read.
    pub stamp: Stamp,
    pub(super) format: Format,
    pub(super) header: Span,
    file: File,
}

impl LogFile {
    /// Opens a session's newest log. `None` means that it has none.
    pub fn open(folder: &Folder, session: &Id, workspace: Option<&Id>) -> Result<Option<Self>, Unreadable> {
        Self::reopen(folder, session, workspace, None)
    }

    /// Like [`Self::open`], but does not decode a header whose bytes are still those that were `seen`.
    pub(super) fn reopen(
        folder: &Folder,
        session: &Id,
        workspace: Option<&Id>,
        seen: Option<Header>,
    ) -> Result<Option<Self>, Unreadable> {
        folder.find(session, workspace)?.map(|log| Self::open_at(folder, session, log, seen)).transpose()
    }

    pub(super) fn open_at(
        folder: &Folder,
        session: &Id,
        LogPath { path, format }: LogPath,
        seen: Option<Header>,
    ) -> Result<Self, Unreadable> {
        if !folder.reads(format) {
            return Err(Unreadable::Format);
        }
        let file = File::open(&path)?;
        let stamp = Stamp::of(&file.metadata()?);

        let Header { session: found, parent, is_subagent, span: header, .. } = match seen {
            Some(seen) if seen.format == format && holds(&file, seen.span) => seen,
            _ => Header::read(&file, stamp.size, format)?,
        };
        if found.id != *session
            || !path.parent().is_some_and(|dir| folder.is_place_of(dir, session, &found.workspace))
        {
            return Err(Unreadable::Damaged("its header belongs in another folder"));
        }
        Ok(Self { session: found, parent, is_subagent, stamp, format, header, file })
    }

    /// Whether the file ends where this record does.
    pub(super) fn ends_with(&self, record: Span) -> bool {
        record.end == self.stamp.size
    }

    pub(super) fn records_after(&self, record: Span) -> Result<Records<impl BufRead>, Unreadable> {
        self.records_in(record.end..self.stamp.size)
    }

    /// All that follows the header.
    pub(super) fn body(&self) -> Range<u64> {
        self.header.end..self.stamp.size
    }

    pub(super) fn records_in(
        &self,
        Range { start, end }: Range<u64>,
    ) -> Result<Records<impl BufRead>, Unreadable> {
        Records::new(section(&self.file, start, end, READ_BUFFER), start, self.format.compressed)
    }

    pub(super) fn digest(&self, bytes: Range<u64>) -> io::Result<u64> {
        digest(&self.file, bytes)
    }

    /// Reads a record again, and says whether it is byte for byte the one that was decoded and checked.
    pub(super) fn still_holds(&self, record: Span) -> bool {
        holds(&self.file, record)
    }

    pub(super) fn seen(&self) -> Header {
        Header {
            session: self.session.clone(),
            parent: self.parent.clone(),
            is_subagent: self.is_subagent,
            format: self.format,
            span: self.header,
        }
    }

    /// Runs `read`, which reads the log from `offset`, and keeps a long one from holding up other calls.
    pub(super) fn reading_from<T>(&self, offset: u64, read: impl FnOnce() -> T) -> T {
        if self.stamp.size.saturating_sub(offset) > READ_BUFFER { block_in_place(read) } else { read() }
    }
}

fn holds(file: &File, record: Span) -> bool {
    digest(file, record.start..record.end).is_ok_and(|digest| digest == record.digest)
}

fn digest(file: &File, Range { start, end }: Range<u64>) -> io::Result<u64> {
    let mut digest = Xxh3Default::new();
    io::copy(&mut section(file, start, end, READ_BUFFER), &mut digest)?;
    Ok(digest.digest())
}

/// Some bytes of a file. It keeps its own place, so that two can be read in turns.
struct Section<'a> {
    file: &'a File,
    left: Range<u64>,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left.is_empty() {
            return Ok(0);
        }
        self.file.seek(SeekFrom::Start(self.left.start))?;
        let read = self.file.take(self.left.end - self.left.start).read(buffer)?;
        self.left.start += read as u64;
        Ok(read)
    }
}

fn section(file: &File, start: u64, end: u64, buffer: u64) -> BufReader<Section<'_>> {
    BufReader::with_capacity(
        buffer.min(end.saturating_sub(start)) as usize,
        Section { file, left: start..end },
    )
}

impl Folder {
    /// The digest of the stamp of a session's log, which is not opened for it.
    pub fn stamp(&self, session: &Session) -> Option<u64> {
        let log = self.find(&session.id, Some(&session.workspace)).ok()??;
        Some(Stamp::of(&log.path.metadata().ok()?).digest())
    }
}
