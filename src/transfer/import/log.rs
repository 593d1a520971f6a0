//! What a session's log gives: the ratings that dsh 0.2's stock plugin wrote into it, and the model
//! behind each answer whose rating was imported without one.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Input, Intake, Report, row};
use crate::host::{FoundSession, Stored};
use crate::journal::{ANSWER_EVENT, Event, Folder, LogFile, Reader, STOCK_EVENTS, StockEvent};
use crate::model::{Id, Progress, Record, Session, WholeRating, wire};
use crate::store::merge::Incoming;
use crate::store::ratings;
use crate::store::tombstones::Tombstone;
use crate::{Fault, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventData<'a> {
    session_id: Id,
    message_id: Option<Id>,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
}

/// Folds events into what they leave standing, so that a note which was deleted is never stored.
fn fold(session: &Session, events: &[StockEvent], report: &mut Report) -> Vec<Incoming> {
    let (mut standing, mut deleted) = (IndexMap::<Id, WholeRating>::new(), Vec::new());
    for event in events {
        let mut apply = || -> Result<(), String> {
            let data: EventData = wire::parse(event.data.get())?;
            if data.session_id != session.id {
                // A fork's log begins with a copy of its parent's.
            } else if event.deletes {
                let message_id = data.message_id.ok_or("missing field `messageId`")?;
                let revisions =
                    standing.shift_remove(&message_id).into_iter().flat_map(|rating| rating.revisions);
                let versions = revisions.map(|revision| revision.version).collect();
                deleted.push(Tombstone {
                    session: session.clone(),
                    message_id,
                    rater: Id::default(),
                    versions,
                    deleted_at: event.time,
                });
            } else {
                let mut rating = row::stock(data.item.ok_or("missing field `item`")?.get(), session)?;
                if let Some(before) = standing.get_mut(&rating.record.item.message_id) {
                    before.revisions.retain(|revision| revision.version != rating.record.item.version);
                    rating.revisions.splice(..0, before.revisions.drain(..));
                }
                standing.insert(rating.record.item.message_id.clone(), rating);
            }
            Ok(())
        };
        if let Err(reason) = apply() {
            report.skip(format!("a rating in the log of session {}", session.id), reason);
        }
    }
    deleted
        .into_iter()
        .map(Incoming::DeletedByStock)
        .chain(standing.into_values().map(Incoming::Imported))
        .collect()
}

impl Intake<'_> {
    /// Imports a home's sidecar and all its logs without a host, whatever was read before.
    pub async fn home(mut self, sidecar: &Path, progress: Progress<'_>) -> Result<Report> {
        if sidecar.exists() {
            self.sidecar_file(Input::open(sidecar), progress).await?;
        }
        let Some((folder, ids)) = self.list_sessions()? else { return Ok(self.report) };
        let reader = Reader::new(folder.clone());
        for (done, id) in (1..).zip(&ids) {
            if let Some(mut found) = reader.open(id, None).map(FoundSession::from) {
                self.log(&mut found).await?;
            } else if let Err(reason) = LogFile::open(&folder, id, None) {
                self.report.skip(format!("the log of session {id}"), reason);
            }
            progress(done, ids.len() as u64);
        }
        Ok(self.report)
    }

    pub fn list_sessions(&mut self) -> Result<Option<(Folder, Vec<Id>)>> {
        let Some(folder) = &self.logs.folder else { return Ok(None) };
        let (folder, listing) = folder.list().map_err(Fault::file(folder.root()))?;
        listing.problems.iter().for_each(|(workspace, error)| self.report.skip(workspace.display(), error));
        Ok(Some((folder, listing.sessions.clone())))
    }

    pub(super) async fn log(&mut self, found: &mut FoundSession<'_>) -> Result<()> {
        self.follow_move(found).await?;
        let (FoundSession { session, log, .. }, epoch) = (&mut *found, self.store.epoch());
        if log.as_ref().is_none_or(|log| log.may_hold_ratings()) {
            match (log.as_mut().map(|log| log.scan().map(|()| log)), &self.logs.host) {
                (Some(Ok(log)), _) => {
                    self.batch = fold(session, log.stock_events_unless_imported(epoch), &mut self.report);
                    self.commit().await?;
                    log.set_imported(epoch);
                }
                (Some(Err(damage)), None) => {
                    self.report.skip(format!("the log of session {}", session.id), damage)
                }
                (_, Some(host)) if host.ratings_in_logs => {
                    let stored = host.read(&session.id, &STOCK_EVENTS, None).await?;
                    let events =
                        stored.iter().filter(|stored| stored.header == *session).flat_map(Stored::events);
                    let events: Vec<_> = events.filter_map_ok(Event::stock).try_collect()?;
                    self.batch = fold(session, &events, &mut self.report);
                    self.commit().await?;
                }
                _ => {}
            }
        }

        let lacking = self.store.read(|db| ratings::without_origin(db, session))?;
        let mut filled = self.with_origins(found, lacking).await?;
        filled.retain(|record| record.origin.model.is_some());
        if let changed @ 1.. = filled.len() as u64 {
            self.store
                .write(move |tx| filled.iter().try_for_each(|it| ratings::set_origin(tx, it.id, &it.origin)))
                .await?;
            self.tell(changed).await;
        }
        Ok(())
    }

    /// Those of `records` whose answers are in the session's log, each with the origin that it gives.
    pub(super) async fn with_origins(
        &self,
        found: &mut FoundSession<'_>,
        records: Vec<Record>,
    ) -> Result<Vec<Record>> {
        if records.is_empty() {
            return Ok(records);
        }
        let log = found.log.as_mut().and_then(|log| log.scan().is_ok().then_some(&*log));
        let mut from_host = None;
        if let (None, Some(host)) = (log, &self.logs.host) {
            let stored = host.read(&found.session.id, &[ANSWER_EVENT], None).await?;
            from_host =
                stored.filter(|stored| stored.header == found.session).map(|it| it.answers()).transpose()?;
        }
        let origin = |id: &Id| log.map_or_else(|| from_host.as_ref()?.get(id), |log| log.origin(id)).cloned();
        Ok(records
            .into_iter()
            .filter_map(|it| Some(Record { origin: origin(&it.item.message_id)?, ..it }))
            .collect())
    }
}
