//! Brings ratings in: the stock plugin's by itself, and files on request. Sources are only read.
//! Everything goes through an [`Intake`] to [`merge`], so importing anything twice changes nothing.

mod catch_up;
mod file;
mod input;
mod log;
mod moves;
pub(crate) mod row;
mod sidecar;

use serde::Serialize;
use ts_rs::TS;

pub use self::catch_up::CatchUp;
pub use self::input::{Input, Kind};
use crate::Result;
use crate::host::{Change, Logs};
use crate::model::{Id, WholeRating};
use crate::store::Store;
use crate::store::merge::{self, Incoming, Tally};

/// Ratings to a commit: other writers wait for about a tenth of a second.
const BATCH: usize = 5000;
const MAX_LISTED_PROBLEMS: usize = 100;

/// How ratings are taken in.
enum Manner {
    /// Those that name no rater are this one's, if it is given.
    Import(Option<Id>),
    Restore,
}

/// Something that could not be imported. The rest was. It never quotes a note.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, TS)]
#[ts(rename = "ImportProblem")]
pub struct Problem {
    /// The file, session or row.
    pub source: String,
    pub reason: String,
}

/// What an import or a restore did.
#[derive(Debug, Default, Serialize, TS)]
#[ts(rename = "ImportReport")]
pub struct Report {
    #[serde(flatten)]
    pub tally: Tally,
    /// Sidecar ratings of an earlier session that had the same id.
    pub ignored: u64,
    pub skipped: u64,
    /// The first of the skipped.
    pub problems: Vec<Problem>,
    #[serde(skip)]
    pub worth_retrying: bool,
}

impl Report {
    fn skip(&mut self, source: impl ToString, reason: impl ToString) {
        self.skipped += 1;
        if self.problems.len() < MAX_LISTED_PROBLEMS {
            self.problems.push(Problem { source: source.to_string(), reason: reason.to_string() });
        }
    }

    /// Skips something that may succeed later.
    pub fn postpone(&mut self, source: impl ToString, reason: impl ToString) {
        self.worth_retrying = true;
        self.skip(source, reason);
    }
}

/// One import: it commits what it is given in batches, and keeps the account.
pub struct Intake<'a> {
    store: &'a Store,
    logs: &'a Logs,
    manner: Manner,
    batch: Vec<Incoming>,
    pub report: Report,
}

impl<'a> Intake<'a> {
    pub fn new(store: &'a Store, logs: &'a Logs) -> Self {
        Self { store, logs, manner: Manner::Import(None), batch: Vec::new(), report: Report::default() }
    }

    async fn take_rating(&mut self, mut rating: WholeRating) -> Result<()> {
        match &self.manner {
            Manner::Restore => return self.take(Incoming::Restored(rating)).await,
            Manner::Import(Some(rater)) if rating.record.rater.is_empty() => {
                rating.record.rater = rater.clone()
            }
            Manner::Import(_) => {}
        }
        self.take(Incoming::Imported(rating)).await
    }

    async fn take(&mut self, incoming: Incoming) -> Result<()> {
        self.batch.push(incoming);
        if self.batch.len() < BATCH { Ok(()) } else { self.commit().await }
    }

    async fn commit(&mut self) -> Result<()> {
        if !self.batch.is_empty() {
            let (batch, tally) = (std::mem::take(&mut self.batch), self.report.tally.clone());
            let before = tally.changed();
            self.report.tally = self.store.write(move |tx| merge::merge(tx, batch, tally)).await?;
            self.tell(self.report.tally.changed() - before).await;
        }
        Ok(())
    }

    async fn tell(&self, changed: u64) {
        if let Some(host) = self.logs.host.as_ref().filter(|_| changed > 0) {
            host.tell(Change::Import { changed }).await;
        }
    }
}
