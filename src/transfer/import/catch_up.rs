//! Keeps a host's service up with the stock plugin. Marks spare it reading a source that has not changed.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::{Input, Intake, Problem, Report};
use crate::host::{FoundSession, Logs, Sidecar};
use crate::journal::{Folder, Stamp};
use crate::model::{Id, Session};
use crate::store::{Store, Tx, marks};
use crate::{Fault, Result};

const MAX_UNSAVED_MARKS: usize = 1024;
/// How long a storage back end that did not answer is left alone.
const RETRY_AFTER: Duration = Duration::from_mins(1);

/// What is remembered of past imports holds only for the store's epoch in which they were made.
pub struct CatchUp {
    logs: Logs,
    /// Where there is no host to ask for it.
    sidecar_file: Option<PathBuf>,
    sidecar: tokio::sync::Mutex<(u64, SidecarState)>,
    /// Marks are saved in batches, so that a `list` needs no commit.
    unsaved_marks: Mutex<(u64, HashMap<Id, String>)>,
    /// Stands for the state of a log that cannot be seen, which is then read once in each process.
    this_run: uuid::Uuid,
    /// What is tried again and again is reported once.
    announced: Mutex<HashSet<Problem>>,
}

enum SidecarState {
    /// To be asked for, but not before then.
    Unasked(Instant),
    File(PathBuf, Option<Stamp>),
    Done,
}

impl CatchUp {
    pub fn new(logs: Logs, sidecar_file: Option<PathBuf>) -> Self {
        let (sidecar, this_run) = ((0, SidecarState::Done).into(), uuid::Uuid::new_v4());
        Self {
            logs,
            sidecar_file,
            sidecar,
            unsaved_marks: Mutex::default(),
            this_run,
            announced: Mutex::default(),
        }
    }

    pub fn intake<'a>(&'a self, store: &'a Store) -> Intake<'a> {
        Intake::new(store, &self.logs)
    }

    /// Imports whatever the stock plugin has stored for a session and we have not seen.
    pub async fn before_call(&self, store: &Store, found: &mut FoundSession<'_>) -> Result<()> {
        let mut intake = self.intake(store);
        // The sidecar is the older source, so its ratings come first in a list.
        self.with_sidecar(&mut intake).await?;
        self.with_log(found, &mut intake).await?;
        self.announce(&intake.report).await;
        Ok(())
    }

    /// Imports the host's sidecar if it has changed. Until that is done, every call waits here.
    pub async fn with_sidecar(&self, intake: &mut Intake<'_>) -> Result<()> {
        const SOURCE: &str = "the stock plugin's storage";
        let (store, mut guard) = (intake.store, self.sidecar.lock().await);
        let epoch = store.refresh_epoch()?;
        if guard.0 != epoch {
            let file = self.sidecar_file.clone().map(|path| SidecarState::File(path, None));
            *guard = (epoch, file.unwrap_or_else(|| SidecarState::Unasked(Instant::now())));
        }
        let (state, before) = (&mut guard.1, intake.report.tally.added);
        if let (SidecarState::Unasked(due), Some(host)) = (&mut *state, &self.logs.host)
            && *due <= Instant::now()
        {
            match host.sidecar().await {
                Ok(None) => *state = SidecarState::Done,
                Ok(Some(Sidecar::File(path))) => *state = SidecarState::File(path, None),
                Ok(Some(Sidecar::Tables(tables))) => {
                    intake.sidecar_tables(SOURCE, tables.get()).await?;
                    *state = SidecarState::Done;
                }
                Err(Fault::Closed) => return Err(Fault::Closed),
                Err(fault) => {
                    if matches!(fault, Fault::HostTimeout { .. }) {
                        *due = Instant::now() + RETRY_AFTER;
                    }
                    intake.report.postpone(SOURCE, fault);
                }
            }
        }
        if let SidecarState::File(path, seen) = state {
            let stamp = match path.metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
                found => found.as_ref().map(Stamp::of).unwrap_or_default(),
            };
            if *seen != Some(stamp) && !self.is_marked(store, &Id::default(), &stamp.to_string())? {
                let skipped = intake.report.skipped;
                intake.sidecar_file(Input::open(path), &|_, _| ()).await?;
                // One with problems stays unmarked, to be reported again after a restart.
                if intake.report.skipped == skipped {
                    store.write(move |tx| marks::mark(tx, &Id::default(), &stamp.to_string())).await?;
                }
            }
            *seen = Some(stamp);
        }
        // The new ratings lack their models, which the logs have.
        if intake.report.tally.added > before {
            self.unsaved_marks(store).clear();
        }
        Ok(())
    }

    pub async fn with_log(&self, found: &mut FoundSession<'_>, intake: &mut Intake<'_>) -> Result<()> {
        let (store, id, stamp) = (intake.store, found.session.id.clone(), self.stamp(found));
        if self.is_marked(store, &id, &stamp)? {
            return Ok(());
        }
        match intake.log(found).await {
            Ok(()) => drop(self.unsaved_marks(store).insert(id, stamp)),
            // The header is sound, so the ratings that we have can still be listed and deleted.
            Err(fault @ (Fault::HostThrew(_) | Fault::HostAnswer { .. })) if found.log.is_some() => {
                intake.report.postpone(format!("the log of session {id}"), fault);
            }
            Err(fault) => return Err(fault),
        }
        if self.unsaved_marks(store).len() >= MAX_UNSAVED_MARKS {
            self.save_marks(store).await;
        }
        Ok(())
    }

    /// The best evidence that there is of the state of a session's log.
    fn stamp(&self, found: &FoundSession) -> String {
        let Session { id, created_at, workspace } = &found.session;
        let of_file =
            |folder: &Folder| Some(Stamp::of(&folder.find(id, Some(workspace)).ok()??.path.metadata().ok()?));
        (found.log.as_ref().map(|log| log.stamp()).or_else(|| self.logs.folder.as_ref().and_then(of_file)))
            .map(|stamp| stamp.to_string())
            .or_else(|| found.revision.as_ref().map(|revision| revision.0.clone()))
            .unwrap_or_else(|| format!("{}:{created_at}", self.this_run))
    }

    fn unsaved_marks(&self, store: &Store) -> MappedMutexGuard<'_, HashMap<Id, String>> {
        let (mut guard, epoch) = (self.unsaved_marks.lock(), store.epoch());
        if guard.0 != epoch {
            *guard = (epoch, HashMap::new());
        }
        MutexGuard::map(guard, |(_, marks)| marks)
    }

    fn is_marked(&self, store: &Store, source: &Id, stamp: &str) -> Result<bool> {
        let unsaved = self.unsaved_marks(store).get(source).map(|unsaved| unsaved == stamp);
        unsaved.map_or_else(|| store.read(|db| marks::is_marked(db, source, stamp)), Ok)
    }

    pub async fn save_marks(&self, store: &Store) {
        if self.unsaved_marks(store).is_empty() || store.refresh_epoch().is_err() {
            return;
        }
        let marks = std::mem::take(&mut *self.unsaved_marks(store));
        // Losing them only costs reading the logs again.
        let save = move |tx: &Tx| marks.iter().try_for_each(|(source, stamp)| marks::mark(tx, source, stamp));
        let _ = store.write(save).await;
    }

    pub async fn announce(&self, report: &Report) {
        let unlisted = report.skipped - report.problems.len() as u64;
        let rest = || Problem {
            source: format!("{unlisted} more rows"),
            reason: "skipped like those before".into(),
        };
        for problem in report.problems.iter().cloned().chain((unlisted > 0).then(rest)) {
            let is_news = !report.worth_retrying || self.announced.lock().insert(problem.clone());
            if let Some(host) = self.logs.host.as_ref().filter(|_| is_news) {
                host.complain(&problem).await;
            }
        }
    }
}
