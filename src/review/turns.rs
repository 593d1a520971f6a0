//! Reads rated turns from their logs, on every core, and keeps what may be kept of them.

use std::cell::{Cell, OnceCell};
use std::num::NonZeroUsize;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use crate::host::{Logs, Unavailable, give_way, open_log};
use crate::journal::{ENTRY_EVENTS, Facts, Findings, Folder, Found, Listing, Lookup, Sift, Turn, Unreadable};
use crate::model::{Id, Record, Session};
use crate::store::turns::{self, Learnt};
use crate::store::{Store, Tx};
use crate::{Fault, Result};

/// To learn that a log is missing takes a look into every workspace. For more sessions than this, one
/// listing of them all is cheaper.
const FEW_SESSIONS: usize = 64;
/// A put that comes meanwhile waits for no more rows than this.
const ROWS_PER_WRITE: usize = 1000;
/// No answer depends on what is kept, so a query does not wait for a busy database.
const WRITE_PATIENCE: Duration = Duration::from_millis(250);

/// What was made of a turn, or `None` if it did not pass the sift.
pub type Reading<T> = Result<Option<T>, Unavailable>;

/// The rated turns, for the length of one query.
pub struct Turns<'a> {
    store: &'a Store,
    logs: &'a Logs,
    cancel: &'a CancellationToken,
    keeps: Cell<bool>,
    listing: OnceCell<Option<(Folder, Arc<Listing>)>>,
}

/// A turn's facts, and what was made of it for each of its ratings, the last first.
type Made<T> = (Facts, Vec<T>);

/// One rating, as it goes through a read.
struct Job<'a, T> {
    record: &'a Record,
    before: Learnt,
    after: Learnt,
    /// `None` until the log has been asked.
    reading: Option<Reading<T>>,
}

/// What is to be made of each turn.
struct Task<'a, T> {
    extract: &'a (dyn Fn(&Record, &Turn) -> T + Sync),
    sift: Option<Sift<'a>>,
    /// A log is not opened if it is as it was when its turns were last read.
    facts_suffice: bool,
    cancel: &'a CancellationToken,
}

impl<'a> Turns<'a> {
    pub fn new(store: &'a Store, logs: &'a Logs, cancel: &'a CancellationToken) -> Self {
        Self { store, logs, cancel, keeps: Cell::new(!store.database().is_named), listing: OnceCell::new() }
    }

    /// What `extract` makes of each rating's turn, in the order given.
    pub fn read<T: Send>(
        &self,
        records: &[Record],
        extract: impl Fn(&Record, &Turn) -> T + Sync,
    ) -> Result<Vec<Result<T, Unavailable>>> {
        let readings = self.search(records, None, extract)?.into_iter();
        Ok(readings.map_ok(|value| value.expect("without a sift every turn is read")).collect())
    }

    /// Like [`Self::read`], but spares the parsing of most turns that cannot be of interest.
    pub fn search<T: Send>(
        &self,
        records: &[Record],
        sift: Option<Sift>,
        extract: impl Fn(&Record, &Turn) -> T + Sync,
    ) -> Result<Vec<Reading<T>>> {
        let jobs =
            self.run(records, &Task { extract: &extract, sift, facts_suffice: false, cancel: self.cancel })?;
        Ok(jobs
            .into_iter()
            .map(|job| job.reading.unwrap_or_else(|| Err(Unavailable::missing(&job.record.session))))
            .collect())
    }

    /// The facts of each rating's turn. Those that were kept outlive a log that is gone or damaged.
    pub fn facts(&self, records: &[Record]) -> Result<Vec<Option<Facts>>> {
        let task = Task { extract: &|_, _| (), sift: None, facts_suffice: true, cancel: self.cancel };
        Ok(self.run(records, &task)?.into_iter().map(|job| job.after.facts).collect())
    }

    /// False only if the session surely has no log.
    pub fn may_have_log(&self, session_id: &[u8]) -> bool {
        self.listed().is_none_or(|(_, listing)| listing.may_have(session_id))
    }

    fn listed(&self) -> Option<&(Folder, Arc<Listing>)> {
        self.listing.get_or_init(|| self.logs.folder.as_ref()?.list().ok()).as_ref()
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Fault::Closed) } else { Ok(()) }
    }

    fn run<'r, T: Send>(&self, records: &'r [Record], task: &Task<T>) -> Result<Vec<Job<'r, T>>> {
        let mut jobs: Vec<_> = self.store.read(|db| {
            let job = |record: &'r Record| {
                let before = turns::learnt(db, record.id)?;
                Ok(Job { record, after: before.clone(), before, reading: None })
            };
            records.iter().map(job).collect()
        })?;
        let mut sessions = jobs.iter_mut().into_group_map_by(|job| &job.record.session);
        let mut folder = self.logs.folder.as_ref();
        if sessions.len() > FEW_SESSIONS {
            folder = self.listed().map(|(listed, _)| listed).or(folder);
            sessions.retain(|session, _| self.may_have_log(session.id.as_bytes()));
        }

        let unread = in_parallel(sessions.into_iter().collect(), |(session, mut jobs)| {
            let read = folder.is_some_and(|folder| task.read_file(folder, session, &mut jobs));
            (!read).then_some((session, jobs))
        })?;
        // The host reads on its event loop, so it is asked for one log at a time.
        for (session, mut jobs) in unread {
            self.check_cancelled()?;
            self.read_from_host(task, session, &mut jobs)?;
        }
        self.keep(&jobs);
        self.check_cancelled().map(|()| jobs)
    }

    fn read_from_host<T>(
        &self,
        task: &Task<T>,
        session: &Session,
        jobs: &mut Vec<&mut Job<T>>,
    ) -> Result<()> {
        jobs.retain(|job| !matches!(job.reading, Some(Ok(_))));
        let Some(host) = self.logs.host.as_ref().filter(|_| !jobs.is_empty()) else { return Ok(()) };
        match wait(self.cancel.run_until_cancelled(host.stored(session, &ENTRY_EVENTS)))
            .ok_or(Fault::Closed)??
        {
            Ok(stored) => {
                let answers = jobs.iter().map(|job| job.record.item.message_id.clone()).collect();
                task.look_up(jobs, None, |lookup| lookup.in_events(stored.lines(), answers))
            }
            Err(why) => fail(jobs, &why),
        };
        Ok(())
    }

    fn keep<T>(&self, jobs: &[Job<T>]) {
        let news = jobs.iter().filter(|job| job.after != job.before);
        let rows = news.map(|job| (job.record.id, job.record.item.message_id.clone(), job.after.clone()));
        self.keep_rows(rows, turns::keep);
    }

    /// Stores something learnt of each rating, given with its id and its message's, if the database allows.
    pub fn keep_rows<T: Send + 'static>(
        &self,
        rows: impl Iterator<Item = (i64, Id, T)>,
        keep: fn(&Tx, i64, &Id, &T) -> rusqlite::Result<()>,
    ) {
        for rows in rows.chunks(ROWS_PER_WRITE).into_iter().take_while(|_| self.keeps.get()) {
            let rows: Vec<_> = rows.collect();
            let write = self.store.write(move |tx| {
                rows.iter().try_for_each(|(id, message_id, learnt)| keep(tx, *id, message_id, learnt))
            });
            let written = wait(async { tokio::time::timeout(WRITE_PATIENCE, write).await });
            self.keeps.set(matches!(written, Ok(Ok(()))));
        }
    }
}

impl<T> Task<'_, T> {
    /// Says whether the file left nothing to ask the host.
    fn read_file(&self, folder: &Folder, session: &Session, jobs: &mut [&mut Job<T>]) -> bool {
        let is_unchanged = |stamp| jobs.iter().all(|job| job.before.log_stamp == Some(stamp));
        if self.cancel.is_cancelled()
            || (self.facts_suffice && folder.stamp(session).is_some_and(is_unchanged))
        {
            return true;
        }
        let log = match open_log(folder, session) {
            Ok(log) => log,
            Err(why) => return fail(jobs, &why),
        };
        let stamp = Some(log.stamp.digest());
        let answers = jobs.iter().map(|Job { record, before, .. }| {
            let is_whole =
                before.log_stamp == stamp || before.facts.as_ref().is_some_and(|facts| facts.settled);
            (record.item.message_id.clone(), before.hint.filter(|_| is_whole))
        });
        let answers = answers.collect();
        self.look_up(jobs, stamp, |lookup| lookup.in_file(&log, answers))
    }

    /// Says whether the log was sound as far as it was read.
    fn look_up(
        &self,
        jobs: &mut [&mut Job<T>],
        log_stamp: Option<u64>,
        find: impl FnOnce(&Lookup<Made<T>>) -> Findings<Made<T>>,
    ) -> bool {
        let records =
            jobs.iter().map(|job| job.record).rev().into_group_map_by(|record| &record.item.message_id);
        let extract = |id: &Id, turn: &Turn| {
            (turn.facts(), records[id].iter().map(|record| (self.extract)(record, turn)).collect())
        };
        let Findings { mut turns, damage } =
            find(&Lookup { extract: &extract, sift: self.sift, cancel: self.cancel });
        // A read that was cut short proves no answer absent.
        if self.cancel.is_cancelled() {
            return true;
        }
        for Job { record, after, reading, .. } in jobs.iter_mut().map(|job| &mut **job) {
            // The next try may not meet a fault of the disk, but will meet the same bytes.
            if !matches!(damage, Some(Unreadable::Io(_))) {
                after.log_stamp = log_stamp.or(after.log_stamp);
            }
            *reading = Some(match (turns.get_mut(&record.item.message_id), &damage) {
                (Some(Found::Read((facts, values), hint)), _) => {
                    (after.facts, after.hint) = (Some(facts.clone()), *hint);
                    Ok(values.pop())
                }
                (Some(Found::Sifted), _) => Ok(None),
                (Some(Found::Malformed(cause)), _) => Err(Unavailable::unreadable(&record.session, cause)),
                (None, Some(damage)) => Err(Unavailable::unreadable(&record.session, damage)),
                (None, None) => {
                    (after.facts, after.hint) = (None, None);
                    Err(Unavailable::no_such_answer(&record.session, &record.item.message_id))
                }
            });
        }
        damage.is_none()
    }
}

pub(super) fn wait<T>(future: impl Future<Output = T>) -> T {
    tokio::task::block_in_place(|| Handle::current().block_on(future))
}

fn fail<T>(jobs: &mut [&mut Job<T>], why: &Unavailable) -> bool {
    jobs.iter_mut().for_each(|job| job.reading = Some(Err(why.clone())));
    false
}

/// Like `filter_map`, in any order. The threads are this call's own, so a long search delays no other.
fn in_parallel<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> Option<U> + Sync) -> Result<Vec<U>> {
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get).min(items.len());
    let items = Mutex::new(items.into_iter());
    let work = || {
        give_way();
        std::iter::from_fn(|| items.lock().next()).filter_map(&work).collect::<Vec<_>>()
    };
    thread::scope(|scope| {
        let started: Result<Vec<_>, _> =
            (0..threads).map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        let started = started.map_err(Fault::io("a thread to read a log"))?.into_iter();
        Ok(started.flat_map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))).collect())
    })
}
