//! Brings ratings in: the stock plugin's by itself, and files on request. Sources are only read.
//!
//! Everything ends in [`merge`], so importing anything twice changes nothing. Marks only spare the
//! work of reading a source that has not changed.

mod file;
mod input;
mod logs;
mod moves;
pub(crate) mod row;
mod sidecar;

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde::Serialize;

pub use self::file::Progress;
pub use self::input::{Input, Kind};
pub use self::sidecar::unseen_in_sidecar;
use crate::Result;
use crate::barrier::Session;
use crate::host::Notice;
use crate::journal::Reader;
use crate::query::Library;
use crate::store::merge::{self, Incoming, Tally};
use crate::store::{Tx, marks};
use crate::text::Id;

/// Ratings to a commit: other writers wait for about a tenth of a second.
const BATCH: usize = 5000;
const MAX_UNSAVED_MARKS: usize = 1024;
const MAX_LISTED_PROBLEMS: usize = 100;

/// Something that was skipped. It never quotes a note.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Problem {
    pub source: String,
    pub reason: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub tally: Tally,
    /// Sidecar ratings of an earlier session that had the same id.
    pub ignored: u64,
    pub skipped: u64,
    /// The first of the skipped.
    pub problems: Vec<Problem>,
    /// Whether something was skipped that may succeed later.
    #[serde(skip)]
    worth_retrying: bool,
}

impl Report {
    fn postpone(&mut self, source: impl ToString, reason: impl ToString) {
        self.worth_retrying = true;
        self.skip(source, reason);
    }

    fn skip(&mut self, source: impl ToString, reason: impl ToString) {
        self.skipped += 1;
        if self.problems.len() < MAX_LISTED_PROBLEMS {
            self.problems.push(Problem { source: source.to_string(), reason: reason.to_string() });
        }
    }
}

pub struct Importer {
    library: Arc<Library>,
    reader: Option<Arc<Reader>>,
    ratings_in_logs: bool,
    /// What is remembered of past imports holds only for the store's epoch in which they were made.
    epoch: AtomicU64,
    sidecar: tokio::sync::Mutex<(u64, sidecar::Watch)>,
    /// Marks are saved in batches, so that a `list` needs no commit.
    unsaved_marks: Mutex<HashMap<Id, String>>,
    /// Stands for the state of a log that cannot be seen, which is then read once in each process.
    this_run: String,
    /// What is tried again and again is reported once.
    announced: Mutex<HashSet<Problem>>,
}

impl Importer {
    /// For the command line, which has no host.
    pub fn new(library: Arc<Library>) -> Self {
        let reader = library.logs.clone().map(|folder| Arc::new(Reader::new(folder)));
        Self::hosted(library, reader, true)
    }

    pub(crate) fn hosted(library: Arc<Library>, reader: Option<Arc<Reader>>, ratings_in_logs: bool) -> Self {
        let this_run = uuid::Uuid::new_v4().to_string();
        Self {
            library,
            reader,
            ratings_in_logs,
            epoch: AtomicU64::new(0),
            sidecar: Default::default(),
            unsaved_marks: Mutex::default(),
            this_run,
            announced: Mutex::default(),
        }
    }

    /// Imports whatever the stock plugin has stored for a session and we have not seen.
    pub(crate) async fn catch_up(&self, session: &mut Session<'_>) -> Result<()> {
        let mut report = Report::default();
        let epoch = self.epoch()?;
        // The sidecar is the older source, so its ratings come first in a list.
        self.catch_up_with_sidecar(epoch, &mut report).await?;
        self.catch_up_with_log(session, epoch, &mut report).await?;
        self.announce(report).await;
        Ok(())
    }

    fn epoch(&self) -> Result<u64> {
        let epoch = self.library.store.epoch()?;
        if self.epoch.swap(epoch, Ordering::Relaxed) != epoch {
            self.unsaved_marks.lock().clear();
        }
        Ok(epoch)
    }

    pub(crate) async fn save_marks(&self) {
        if self.unsaved_marks.lock().is_empty() || self.epoch().is_err() {
            return;
        }
        let marks = mem::take(&mut *self.unsaved_marks.lock());
        // Losing them only costs reading the logs again.
        let save = move |tx: &Tx| marks.iter().try_for_each(|(source, stamp)| marks::mark(tx, source, stamp));
        let _ = self.library.store.write(save).await;
    }

    fn is_marked(&self, source: &Id, stamp: &str) -> Result<bool> {
        if let Some(unsaved) = self.unsaved_marks.lock().get(source) {
            return Ok(unsaved == stamp);
        }
        self.library.store.read(|db| marks::is_marked(db, source, stamp))
    }

    async fn mark(&self, source: Id, stamp: String) {
        let unsaved = {
            let mut marks = self.unsaved_marks.lock();
            marks.insert(source, stamp);
            marks.len()
        };
        if unsaved >= MAX_UNSAVED_MARKS {
            self.save_marks().await;
        }
    }

    /// Commits `batch` and leaves the vector empty.
    async fn merge(&self, batch: &mut Vec<Incoming>, report: &mut Report) -> Result<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let batch = mem::take(batch);
        let tally = self.library.store.write(|tx| merge::merge(tx, batch)).await?;
        report.tally += tally;
        if tally.changed() > 0 {
            self.library.tell(Notice::Import { changed: tally.changed() }).await;
        }
        Ok(())
    }

    async fn merge_if_full(&self, batch: &mut Vec<Incoming>, report: &mut Report) -> Result<()> {
        if batch.len() < BATCH {
            return Ok(());
        }
        self.merge(batch, report).await
    }

    async fn announce(&self, report: Report) {
        for problem @ Problem { source, reason } in &report.problems {
            if !report.worth_retrying || self.announced.lock().insert(problem.clone()) {
                self.library.tell(Notice::Problem { source, reason }).await;
            }
        }
        let unlisted = report.skipped - report.problems.len() as u64;
        if unlisted > 0 {
            let source = &format!("{unlisted} more rows");
            self.library.tell(Notice::Problem { source, reason: "skipped like those before" }).await;
        }
    }
}
