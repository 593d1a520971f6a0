//! The direct reader: proves from the bytes on disk that a session or an answer is stored.
//!
//! It only ever says yes. What it remembers tells it where to look, and never stands in for looking.

use std::mem;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;

use super::event::StockEvent;
use super::file::{Header, LogFile, Stamp};
use super::index::Index;
use super::layout::Folder;
use crate::model::{Id, Origin, Session};

/// Room for about 45,000 answers. A session that was pushed out is read again when next needed.
const MEMORY_BYTES: u64 = 16 << 20;

struct Memory {
    header: Header,
    index: Index,
}

#[derive(Clone)]
struct Bytes;

impl Weighter<Id, Box<Memory>> for Bytes {
    fn weight(&self, session: &Id, memory: &Box<Memory>) -> u64 {
        let names = session.as_bytes().len() + memory.header.session.workspace.as_bytes().len();
        (2 * size_of::<Memory>() + names + memory.index.bytes()) as u64
    }
}

pub struct Reader {
    folder: Folder,
    memory: Mutex<Cache<Id, Box<Memory>, Bytes>>,
}

/// An open log. It has its session's memory to itself, and gives it back when dropped.
pub struct Log<'a> {
    reader: &'a Reader,
    file: LogFile,
    index: Index,
}

impl Reader {
    pub fn new(folder: Folder) -> Self {
        Self { folder, memory: Mutex::new(Cache::with_weighter(MEMORY_BYTES, Bytes)) }
    }

    /// Opens a session's newest log and reads its header, if both are in order.
    pub fn open(&self, session: &Id, workspace: Option<&Id>) -> Option<Log<'_>> {
        self.open_in(&self.folder, session, workspace)
    }

    /// Like [`Self::open`], but tells a log that cannot be read from one that is not there.
    pub fn open_or_explain(&self, session: &Id) -> Result<Option<Log<'_>>, super::Unreadable> {
        self.open(session, None)
            .map_or_else(|| LogFile::open(&self.folder, session, None).map(|_| None), |log| Ok(Some(log)))
    }

    /// Like [`Self::open`], through a listing of the same folder.
    pub fn open_in(&self, folder: &Folder, session: &Id, workspace: Option<&Id>) -> Option<Log<'_>> {
        let seen = self.memory.lock().get(session).map(|memory| memory.header.clone());
        let workspace = workspace.or(seen.as_ref().map(|seen| &seen.session.workspace)).cloned();
        let file = LogFile::reopen(folder, session, workspace.as_ref(), seen).ok()??;
        let index = self.memory.lock().remove(session).map(|(_, memory)| memory.index).unwrap_or_default();
        Some(Log { reader: self, file, index })
    }
}

impl Log<'_> {
    pub fn session(&self) -> &Session {
        &self.file.session
    }

    pub fn stamp(&self) -> Stamp {
        self.file.stamp
    }

    /// Format 0 is older than the stock plugin's events.
    pub fn may_hold_ratings(&self) -> bool {
        self.file.format.version > 0
    }

    /// Where the answer came from, if its record is on disk now.
    pub fn prove(&mut self, message_id: &Id) -> Option<Origin> {
        self.scan().ok()?;
        let (record, origin) = self.index.answers.get(message_id)?;
        self.index.doubted |= !self.file.still_holds(*record);
        (!self.index.doubted).then(|| origin.clone())
    }

    /// Records that the host has read this log without complaint.
    pub fn host_accepted(&mut self) {
        if self.index.is_current(&self.file) {
            self.index.doubted = false;
        }
    }

    /// Reads whatever has not been read yet, and says what is wrong with the log, if anything.
    pub fn scan(&mut self) -> Result<(), String> {
        self.index.refresh(&self.file);
        self.index.damage.clone().map_or(Ok(()), Err)
    }

    /// As of the last [`Self::scan`], and without proof.
    pub fn origin(&self, message_id: &Id) -> Option<&Origin> {
        self.index.answers.get(message_id).map(|(_, origin)| origin)
    }

    /// All of the stock plugin's events in the log, or none if they were imported in this epoch.
    pub fn stock_events_unless_imported(&self, epoch: u64) -> &[StockEvent] {
        let Index { stock, stock_imported, .. } = &self.index;
        if *stock_imported == (epoch, stock.len()) { &[] } else { stock }
    }

    pub fn set_imported(&mut self, epoch: u64) {
        self.index.stock_imported = (epoch, self.index.stock.len());
    }
}

impl Drop for Log<'_> {
    fn drop(&mut self) {
        let memory = Memory { header: self.file.seen(), index: mem::take(&mut self.index) };
        self.reader.memory.lock().insert(self.file.session.id.clone(), Box::new(memory));
    }
}
