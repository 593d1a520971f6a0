//! What a session's log gives: the ratings that dsh 0.2's stock plugin wrote into it, and the model
//! behind each answer whose rating was imported without one.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::task::{block_in_place, yield_now};

use super::{Importer, Input, Progress, Report, row};
use crate::barrier::{Barrier, Need, Session};
use crate::feedback::{Lifecycle, Origin, WholeRating};
use crate::host::{Notice, Stored};
use crate::journal::{ANSWER_EVENT, Event, Folder, LogFile, STOCK_EVENTS, Stamp, StockEvent};
use crate::store::merge::Incoming;
use crate::store::tombstones::Tombstone;
use crate::store::{Tx, ratings};
use crate::text::Id;
use crate::{Fault, Result, wire};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventData<'a> {
    session_id: Id,
    message_id: Option<Id>,
    #[serde(borrow)]
    item: Option<&'a RawValue>,
}

/// Folds events into what they leave standing, so that a note which was deleted is never stored.
fn fold(session: &Lifecycle, events: &[StockEvent], report: &mut Report) -> Vec<Incoming> {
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

impl Importer {
    pub(super) async fn catch_up_with_log(
        &self,
        session: &mut Session<'_>,
        epoch: u64,
        report: &mut Report,
    ) -> Result<()> {
        self.follow_move(session).await?;
        let stamp = self.stamp(session);
        if self.is_marked(&session.lifecycle.id, &stamp)? {
            return Ok(());
        }
        match self.import_log(session, epoch, report).await {
            Ok(()) => self.mark(session.lifecycle.id.clone(), stamp).await,
            // The header is sound, so the ratings that we have can still be listed and deleted.
            Err(fault @ (Fault::HostThrew(_) | Fault::HostAnswer { .. })) if session.log.is_some() => {
                report.postpone(format!("the log of session {}", session.lifecycle.id), fault);
            }
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// The best evidence that there is of the state of a session's log.
    fn stamp(&self, session: &Session) -> String {
        let Lifecycle { id, created_at, workspace } = &session.lifecycle;
        let of_file = |folder: &Folder| {
            let log = folder.find(id, Some(workspace)).ok()??;
            Some(Stamp::of(&log.path.metadata().ok()?).to_string())
        };
        (session.log.as_ref().map(|log| log.stamp().to_string()))
            .or_else(|| self.library.logs.as_ref().and_then(of_file))
            .or_else(|| session.revision.as_ref().map(|revision| revision.0.clone()))
            .unwrap_or_else(|| format!("{}:{created_at}", self.this_run))
    }

    async fn import_log(&self, session: &mut Session<'_>, epoch: u64, report: &mut Report) -> Result<()> {
        let Session { lifecycle, log, .. } = session;
        if log.as_ref().map_or(self.ratings_in_logs, |log| log.may_hold_ratings()) {
            match (log.as_mut().map(|log| log.scan().map(|()| log)), &self.library.host) {
                (Some(Ok(log)), _) => {
                    self.merge(&mut fold(lifecycle, log.stock_events_unless_imported(epoch), report), report)
                        .await?;
                    log.set_imported(epoch);
                }
                (Some(Err(damage)), None) => {
                    report.skip(format!("the log of session {}", lifecycle.id), damage)
                }
                (_, Some(host)) if self.ratings_in_logs => {
                    let stored = host.read(&lifecycle.id, &STOCK_EVENTS, None).await?;
                    let events =
                        stored.iter().filter(|stored| stored.header == *lifecycle).flat_map(Stored::events);
                    let events: Vec<_> = events.filter_map_ok(Event::stock).try_collect()?;
                    self.merge(&mut fold(lifecycle, &events, report), report).await?;
                }
                _ => {}
            }
        }
        self.fill_origins(session).await
    }

    /// Where each of the `wanted` answers came from, if it is in the session's log.
    pub(super) async fn answers(
        &self,
        session: &mut Session<'_>,
        wanted: impl Iterator<Item = &Id>,
    ) -> Result<HashMap<Id, Origin>> {
        if let Some(log) = &mut session.log
            && log.scan().is_ok()
        {
            return Ok(wanted.filter_map(|id| Some((id.clone(), log.origin(id)?.clone()))).collect());
        }
        let Some(host) = &self.library.host else { return Ok(HashMap::new()) };
        let stored = host.read(&session.lifecycle.id, &[ANSWER_EVENT], None).await?;
        let events =
            stored.iter().filter(|stored| stored.header == session.lifecycle).flat_map(Stored::events);
        events
            .filter_map_ok(|event| event.answer().map(|answer| (answer.id.clone(), answer.origin())))
            .collect()
    }

    async fn fill_origins(&self, session: &mut Session<'_>) -> Result<()> {
        let lacking = self.library.store.read(|db| ratings::without_origin(db, &session.lifecycle))?;
        if lacking.is_empty() {
            return Ok(());
        }
        let mut answers = self.answers(session, lacking.iter().map(|(_, answer)| answer)).await?;
        let found = lacking.iter().filter_map(|(id, answer)| Some((*id, answers.remove(answer)?)));
        let found = found.filter(|(_, origin)| origin.model.is_some()).collect_vec();
        if found.is_empty() {
            return Ok(());
        }
        let changed = found.len() as u64;
        let set =
            move |tx: &Tx| found.iter().try_for_each(|(id, origin)| ratings::set_origin(tx, *id, origin));
        self.library.store.write(set).await?;
        self.library.tell(Notice::Import { changed }).await;
        Ok(())
    }

    /// Goes through a host's sessions one by one, each in its turn among the calls on it.
    /// Says whether another pass might get further.
    pub(crate) async fn pass(&self, barrier: &Barrier) -> bool {
        let mut report = Report::default();
        if let Err(fault) = self.try_pass(barrier, &mut report).await {
            report.postpone("the stock plugin's ratings", fault);
        }
        let Ok(_admitted) = self.library.queue.admit() else { return true };
        let worth_retrying = report.worth_retrying;
        self.save_marks().await;
        self.announce(report).await;
        worth_retrying
    }

    async fn try_pass(&self, barrier: &Barrier, report: &mut Report) -> Result<()> {
        let admitted = self.library.queue.admit()?;
        self.catch_up_with_sidecar(self.epoch()?, report).await?;
        let (folder, ids) = match &self.library.logs {
            Some(folder) => {
                block_in_place(|| sessions_in(folder, report)).map(|(folder, ids)| (Some(folder), ids))?
            }
            None if self.ratings_in_logs => (None, barrier.host.session_ids().await?),
            None => (None, Vec::new()),
        };
        drop(admitted);

        for id in ids {
            yield_now().await;
            let _turn = self.library.queue.join(&id)?.wait().await;
            let direct = self.reader.as_ref().zip(folder.as_ref());
            let found = match direct.and_then(|(reader, folder)| reader.open_in(folder, &id, None)) {
                Some(log) => Ok(Some(log.into())),
                None if self.ratings_in_logs => {
                    async {
                        barrier
                            .find(&id, Need::Identity, barrier.first_look(&id, Need::Identity).await?)
                            .await
                    }
                    .await
                }
                None => Ok(None),
            };
            let imported = match found {
                Ok(Some(mut session)) => self.catch_up_with_log(&mut session, self.epoch()?, report).await,
                other => other.map(drop),
            };
            match imported {
                Err(fault @ (Fault::Closed | Fault::Storage { .. })) => return Err(fault),
                Err(fault) => report.postpone(format!("the log of session {id}"), fault),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Imports a home's sidecar and all its logs without a host, whatever was read before.
    pub async fn import_home(&self, sidecar: &Path, progress: Progress<'_>) -> Result<Report> {
        let mut report = Report::default();
        if sidecar.exists() {
            self.import_sidecar_file(Input::open(sidecar), Incoming::Imported, &mut report, progress).await?;
        }
        let Some(reader) = &self.reader else { return Ok(report) };
        let (folder, ids) = sessions_in(reader.folder(), &mut report)?;
        for (done, id) in (1..).zip(&ids) {
            if let Some(mut session) = reader.open_in(&folder, id, None).map(Session::from) {
                self.follow_move(&mut session).await?;
                self.import_log(&mut session, self.epoch()?, &mut report).await?;
            } else if let Err(reason) = LogFile::open(&folder, id, None) {
                report.skip(format!("the log of session {id}"), reason);
            }
            progress(done, ids.len() as u64);
        }
        Ok(report)
    }
}

fn sessions_in(folder: &Folder, report: &mut Report) -> Result<(Folder, Vec<Id>)> {
    let (folder, listing) = folder.list().map_err(Fault::file(folder.root()))?;
    listing.problems.iter().for_each(|(workspace, error)| report.skip(workspace.display(), error));
    Ok((folder, listing.sessions.clone()))
}
