//! Sessions that a tool has moved to another workspace take their ratings along.

use super::Importer;
use crate::Result;
use crate::barrier::Session;
use crate::feedback::Lifecycle;
use crate::journal::LogFile;
use crate::store::{Tx, merge, ratings};

impl Importer {
    /// Files under this session the ratings that it got in another workspace, if no log is left there
    /// and their answers are still in this one.
    pub(super) async fn follow_move(&self, session: &mut Session<'_>) -> Result<()> {
        let (store, now) = (&self.library.store, session.lifecycle.clone());
        let still_has_log = |old: &Lifecycle| {
            let open = |folder| LogFile::open(folder, &old.id, Some(&old.workspace));
            self.library
                .logs
                .as_ref()
                .map(open)
                .is_some_and(|log| matches!(log, Ok(Some(log)) if log.lifecycle == *old))
        };
        let mut left_behind = Vec::new();
        for old in store.read(|db| ratings::sessions_with_id(db, &now.id))? {
            if old != now && old.may_be(&now) && !still_has_log(&old) {
                left_behind.extend(store.read(|db| ratings::of_session(db, &old))?);
            }
        }
        if left_behind.is_empty() {
            return Ok(());
        }
        let answers = self.answers(session, left_behind.iter().map(|record| &record.item.message_id)).await?;
        left_behind.retain(|record| answers.contains_key(&record.item.message_id));
        if left_behind.is_empty() {
            return Ok(());
        }
        store
            .write(move |tx: &Tx| {
                left_behind.iter().try_for_each(|record| merge::relocate(tx, record.id, &now))
            })
            .await
    }

    /// Follows every move in the folder of logs. It opens only the logs of sessions that may have moved.
    pub async fn follow_moves(&self) -> Result<()> {
        let Some(reader) = &self.reader else { return Ok(()) };
        let Ok((folder, listing)) = reader.folder().list() else { return Ok(()) };
        for id in &listing.sessions {
            let rated = self.library.store.read(|db| ratings::sessions_with_id(db, id))?;
            if rated.iter().any(|rated| !listing.has(id, &folder.workspace_dir(&rated.workspace)))
                && let Some(log) = reader.open_in(&folder, id, None)
            {
                self.follow_move(&mut log.into()).await?;
            }
        }
        Ok(())
    }
}
