//! Ratings whose session or message is gone.

use crate::feedback::{Millis, Record};
use crate::import::Progress;
use crate::query::{Library, Unavailable, UnavailableReason};
use crate::store::{Selection, queries, ratings};
use crate::{Fault, Result};

const ERASE_BATCH: usize = 1000;

pub struct Finding {
    pub record: Record,
    pub why: Unavailable,
}

impl Finding {
    /// A log that cannot be read says nothing about what is in it.
    pub fn is_orphan(&self) -> bool {
        self.why.reason != UnavailableReason::LogUnreadable
    }
}

impl Library {
    /// Every rating whose answer cannot be found, and how many ratings there are.
    pub(crate) fn findings(&self, progress: Progress) -> Result<(Vec<Finding>, u64)> {
        let (snapshot, all) = (self.store.snapshot()?, Selection::default());
        let total = snapshot.read(|db| queries::count(db, &all))?;
        // A disk that is not mounted looks just like one from which everything was deleted.
        if let Some(folder) = &self.logs
            && total > 0
            && folder.sessions().map_err(Fault::file(folder.root()))?.is_empty()
        {
            let cause =
                std::io::Error::other("it is missing or holds no session, which is not taken for deletion");
            return Err(Fault::file(folder.root())(cause));
        }

        let (mut findings, mut done) = (Vec::new(), 0);
        self.each_conversation(
            snapshot.sessions(&all),
            |_| true,
            |records, conversation| {
                let finding = |record: &Record| {
                    Some(Finding { why: conversation.through(record).err()?, record: record.clone() })
                };
                findings.extend(records.iter().filter_map(finding));
                done += records.len() as u64;
                progress(done, total);
                Ok(())
            },
        )?;
        Ok((findings, total))
    }

    /// Erases those of `records` that nobody has changed since, and counts them.
    pub(crate) async fn erase_unchanged(&self, records: &[Record], now: Millis) -> Result<u64> {
        let mut erased = 0;
        for batch in records.chunks(ERASE_BATCH) {
            let (batch, author) = (batch.to_vec(), self.author(now));
            erased += (self.store.write(move |tx| {
                batch.iter().try_fold(0, |erased, seen| match ratings::by_id(tx, seen.id)? {
                    Some(current) if current.item == seen.item => {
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
