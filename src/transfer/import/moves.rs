//! Sessions that a tool has moved to another workspace take their ratings along.

use super::Intake;
use crate::Result;
use crate::host::FoundSession;
use crate::journal::Reader;
use crate::store::{merge, ratings};

impl Intake<'_> {
    /// Files under this session the ratings that it got in another workspace, if no log is left there
    /// and their answers are still in this one.
    pub(super) async fn follow_move(&self, found: &mut FoundSession<'_>) -> Result<()> {
        let (now, mut left_behind) = (found.session.clone(), Vec::new());
        for old in self.store.read(|db| ratings::sessions_with_id(db, &now.id))? {
            if old != now && old.may_be(&now) && self.logs.owner_of_id(&old).is_none_or(|owner| owner != old)
            {
                left_behind.extend(self.store.read(|db| ratings::of_session(db, &old))?);
            }
        }
        let moved = self.with_origins(found, left_behind).await?;
        if moved.is_empty() {
            return Ok(());
        }
        self.store
            .write(move |tx| moved.iter().try_for_each(|record| merge::relocate(tx, record.id, &now)))
            .await
    }

    /// Follows every move in the folder of logs. It opens only the logs of sessions that may have moved.
    pub async fn follow_moves(&self) -> Result<()> {
        let Some(Ok((folder, listing))) = self.logs.folder.as_ref().map(|folder| folder.list()) else {
            return Ok(());
        };
        let reader = Reader::new(folder.clone());
        for id in &listing.sessions {
            let rated = self.store.read(|db| ratings::sessions_with_id(db, id))?;
            if rated.iter().any(|rated| !listing.has(id, &folder.workspace_dir(&rated.workspace)))
                && let Some(log) = reader.open(id, None)
            {
                self.follow_move(&mut log.into()).await?;
            }
        }
        Ok(())
    }
}
