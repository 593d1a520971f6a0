//! Ratings whose session or message is gone, and whether that is sure enough to erase them.

use itertools::Itertools;
use serde::Serialize;

use crate::host::{Logs, Reach, SessionLog, Unavailable, UnavailableReason};
use crate::journal::{Folder, answers_in_older_logs};
use crate::model::{Author, Id, Progress, Record, Selection};
use crate::store::{Store, Tx, ratings};
use crate::{Fault, Result};

const ERASE_BATCH: usize = 1000;

/// A rating whose answer cannot be found.
#[derive(Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub id: i64,
    session_id: Id,
    message_id: Id,
    #[serde(flatten)]
    pub why: Unavailable,
    #[serde(skip)]
    record: Record,
}

/// The selected ratings whose answer cannot be found.
#[derive(Default, Serialize, ts_rs::TS)]
pub struct Findings {
    /// How many were looked for.
    pub ratings: u64,
    /// Their session or message is gone.
    pub orphans: Vec<Finding>,
    /// A log that cannot be read says nothing about what is in it.
    pub unreadable: Vec<Finding>,
}

impl Findings {
    /// Why the orphans fit a wrong or unmounted folder of logs as well as they fit a deletion.
    pub fn doubt(&self, logs: &Folder) -> Option<String> {
        let workspaces = self.orphans.iter().map(|orphan| &orphan.record.session.workspace);
        if let Some(absent) = workspaces.unique().find(|workspace| !logs.workspace_dir(workspace).is_dir()) {
            return Some(format!("{} has no folder for the workspace {absent:?}", logs.root().display()));
        }
        let (gone, all) = (self.orphans.len() as u64, self.ratings);
        (gone * 2 > all)
            .then(|| format!("{gone} of all {all} ratings have no answer in {}", logs.root().display()))
    }
}

pub fn find(store: &Store, logs: &Logs, selection: &Selection, progress: Progress) -> Result<Findings> {
    let snapshot = store.snapshot()?;
    let (total, mut done) = (snapshot.count(selection)?, 0);
    let is_narrowed = selection.filter.session.is_some() || selection.filter.workspace.is_some();
    // A disk that is not mounted looks just like one from which everything was deleted.
    if let Some(folder) = logs.folder.as_ref().filter(|_| total > 0 && !is_narrowed)
        && folder.list().map_err(Fault::file(folder.root()))?.1.sessions.is_empty()
    {
        let cause = "it is missing or holds no session, which is not taken for deletion";
        return Err(Fault::file(folder.root())(std::io::Error::other(cause)));
    }

    let mut findings = Findings { ratings: total, ..Findings::default() };
    let visit = |records: &[Record], log: &SessionLog, ()| {
        let mut older = None;
        for record @ Record { id, session, item, .. } in records {
            let Err(mut why) = log.place(record) else { continue };
            if let (UnavailableReason::MessageMissing, Some(folder)) = (why.reason, &logs.folder) {
                let doubt = match older.get_or_insert_with(|| answers_in_older_logs(folder, session)) {
                    Ok(answers) => answers.contains(&item.message_id).then(|| "has".to_owned()),
                    Err(cause) => Some(format!("cannot be read: {cause}")),
                };
                if let Some(doubt) = doubt {
                    why.detail += &format!(", but an older generation of that log {doubt}");
                    why.reason = UnavailableReason::LogUnreadable;
                }
            }
            let is_gone = why.reason != UnavailableReason::LogUnreadable;
            let (session_id, message_id) = (session.id.clone(), item.message_id.clone());
            let list = if is_gone { &mut findings.orphans } else { &mut findings.unreadable };
            list.push(Finding { id: *id, session_id, message_id, why, record: record.clone() });
        }
        done += records.len() as u64;
        progress(done, total);
        Ok(())
    };
    logs.each_log(snapshot.sessions(selection), |_| Reach::Answers, |_| (), visit)?;
    Ok(findings)
}

/// Erases those of `orphans` that nobody has changed since, and counts them.
pub async fn erase(store: &Store, orphans: &[Finding], author: Author) -> Result<u64> {
    let mut erased = 0;
    for batch in orphans.chunks(ERASE_BATCH) {
        let (batch, author) =
            (batch.iter().map(|orphan| orphan.record.clone()).collect_vec(), author.clone());
        let erase = move |tx: &Tx| {
            batch.iter().try_fold(0, |erased, seen| match ratings::by_id(tx, seen.id)? {
                Some(current) if current == *seen => ratings::erase(tx, seen, &author).map(|()| erased + 1),
                _ => Ok(erased),
            })
        };
        erased += store.write(erase).await?;
    }
    Ok(erased)
}
