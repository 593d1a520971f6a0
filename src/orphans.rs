//! Ratings whose session or message is gone, and whether that is sure enough to erase them.

use std::io;
use std::path::Path;

use itertools::Itertools;

use crate::feedback::{Millis, Record};
use crate::import::Progress;
use crate::journal::{Folder, answers_in_older_logs};
use crate::query::{Library, Unavailable, UnavailableReason};
use crate::store::{Selection, queries, ratings};
use crate::{Fault, Result};

const ERASE_BATCH: usize = 1000;

pub struct Finding {
    pub record: Record,
    pub why: Unavailable,
}

/// The selected ratings whose answer cannot be found.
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

/// A disk that is not mounted looks just like one from which everything was deleted.
fn nothing_in(root: &Path) -> Fault {
    Fault::file(root)(io::Error::other("it is missing or holds no session, which is not taken for deletion"))
}

impl Library {
    pub fn findings(&self, selection: &Selection, progress: Progress) -> Result<Findings> {
        let snapshot = self.store.snapshot()?;
        let ratings = snapshot.read(|db| queries::count(db, selection))?;
        let is_narrowed = selection.session.is_some() || selection.workspace.is_some();
        if let Some(logs) = self.logs.as_ref().filter(|_| ratings > 0 && !is_narrowed)
            && logs.list().map_err(Fault::file(logs.root()))?.1.sessions.is_empty()
        {
            return Err(nothing_in(logs.root()));
        }

        let (mut findings, mut done) = (Findings { ratings, orphans: Vec::new(), unreadable: Vec::new() }, 0);
        self.each_conversation(
            snapshot.sessions(selection),
            |_| true,
            |records, conversation| {
                let mut older = None;
                for record in records {
                    let Err(mut why) = conversation.through(record) else { continue };
                    if let Some(logs) =
                        self.logs.as_ref().filter(|_| why.reason == UnavailableReason::MessageMissing)
                    {
                        let detail =
                            match older.get_or_insert_with(|| answers_in_older_logs(logs, &record.session)) {
                                Ok(answers) if !answers.contains(&record.item.message_id) => None,
                                Ok(_) => Some("but an older generation of that log has".to_owned()),
                                Err(cause) => Some(format!(
                                    "and an older generation of that log cannot be read: {cause}"
                                )),
                            };
                        if let Some(detail) = detail {
                            why = Unavailable {
                                reason: UnavailableReason::LogUnreadable,
                                detail: format!("{}, {detail}", why.detail),
                            };
                        }
                    }
                    let is_gone = why.reason != UnavailableReason::LogUnreadable;
                    let list = if is_gone { &mut findings.orphans } else { &mut findings.unreadable };
                    list.push(Finding { record: record.clone(), why });
                }
                done += records.len() as u64;
                progress(done, ratings);
                Ok(())
            },
        )?;
        Ok(findings)
    }

    /// Erases those of `orphans` that nobody has changed since, and counts them.
    pub async fn erase_unchanged(&self, orphans: &[Finding], now: Millis) -> Result<u64> {
        let mut erased = 0;
        for batch in orphans.chunks(ERASE_BATCH) {
            let (batch, author) =
                (batch.iter().map(|orphan| orphan.record.clone()).collect_vec(), self.author(now));
            erased += (self.store.write(move |tx| {
                batch.iter().try_fold(0, |erased, seen| match ratings::by_id(tx, seen.id)? {
                    Some(current) if current == *seen => {
                        ratings::erase(tx, seen, &author).map(|()| erased + 1)
                    }
                    _ => Ok(erased),
                })
            }))
            .await?;
        }
        Ok(erased)
    }
}
