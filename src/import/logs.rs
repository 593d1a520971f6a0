//! What a session's log gives: the ratings that dsh 0.2's stock plugin wrote into it, and the model
//! behind each answer whose rating was imported without one.

use std::collections::HashMap;
use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::task::{block_in_place, yield_now};

use super::row::{self, STOCK_ACTOR};
use super::{Importer, Progress, Report};
use crate::barrier::{Barrier, Need, Session};
use crate::feedback::{Author, Lifecycle, Millis, Origin};
use crate::journal::{ANSWER_EVENT, Folder, LogFile, STOCK_EVENTS, Stamp, StockEvent};
use crate::store::merge::{Arrival, News, Rated};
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

/// The outcome of a log's events for one answer.
#[derive(Default)]
struct Story {
    deleted_at: Option<Millis>,
    rated: Option<Rated>,
}

/// Folds events into what they leave standing, so that a note which was deleted is never stored.
fn fold(session: &Lifecycle, events: &[StockEvent], report: &mut Report) -> Vec<Arrival> {
    let mut stories = IndexMap::<Id, Story>::new();
    for event in events {
        let mut apply = || -> Result<(), String> {
            let data: EventData = wire::parse(event.data.get())?;
            if data.session_id != session.id {
                // A fork's log begins with a copy of its parent's.
            } else if event.deletes {
                let message_id = data.message_id.ok_or("missing field `messageId`")?;
                stories.insert(message_id, Story { deleted_at: Some(event.time), rated: None });
            } else if let Arrival { message_id, news: News::Rated(mut rated), .. } =
                row::stock(data.item.ok_or("missing field `item`")?.get(), session)?
            {
                let mut story = stories.get_mut(&message_id).map(std::mem::take).unwrap_or_default();
                match story.rated.take() {
                    Some(Rated { mut earlier, current, .. }) => {
                        earlier.push(current);
                        earlier.retain(|revision| revision.at <= rated.current.at);
                        rated.earlier = earlier;
                    }
                    // A rating that is made again goes to the end of the list.
                    None => drop(stories.shift_remove(&message_id)),
                }
                stories.insert(message_id, Story { rated: Some(rated), ..story });
            }
            Ok(())
        };
        if let Err(reason) = apply() {
            report.skip(format!("a rating in the log of session {}", session.id), reason);
        }
    }

    let mut arrivals = Vec::new();
    for (message_id, Story { deleted_at, rated }) in stories {
        // The log's order counts for more than its clock: the deletion came before what follows it.
        let before_rating = rated.as_ref().map_or(Millis::MAX, |rated| rated.created_at - 1);
        let deletion = deleted_at.map(|at| Author { actor: STOCK_ACTOR.into(), now: at.min(before_rating) });
        for news in deletion.map(News::Deleted).into_iter().chain(rated.map(News::Rated)) {
            arrivals.push(Arrival { session: session.clone(), message_id: message_id.clone(), news });
        }
    }
    arrivals
}

impl Importer {
    pub(super) async fn catch_up_with_log(
        &self,
        session: &mut Session<'_>,
        epoch: u64,
        report: &mut Report,
    ) -> Result<()> {
        let stamp = self.stamp(session);
        if !self.is_marked(&session.lifecycle.id, &stamp)? {
            self.import_log(session, epoch, report).await?;
            self.mark(session.lifecycle.id.clone(), stamp).await;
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
        let may_hold_ratings = log.as_ref().map_or(self.ratings_in_logs, |log| log.may_hold_ratings());
        if !may_hold_ratings && self.without_origin(lifecycle)?.is_empty() {
            return Ok(());
        }
        let Some(log) = log else { return self.import_through_host(lifecycle, report).await };
        match log.scan() {
            Ok(()) => {
                self.merge(&mut fold(lifecycle, log.stock_events_unless_imported(epoch), report), report)
                    .await?;
                log.set_imported(epoch);
                self.set_origins(lifecycle, |answer| log.origin(answer).cloned()).await
            }
            Err(damage) if self.library.host.is_none() => {
                report.skip(format!("the log of session {}", lifecycle.id), damage);
                Ok(())
            }
            // The header is sound, so the ratings that we have can still be listed and deleted.
            Err(_) => match self.import_through_host(lifecycle, report).await {
                Err(fault @ (Fault::HostThrew(_) | Fault::HostAnswer { .. })) => {
                    report.skip(format!("the log of session {}", lifecycle.id), fault);
                    Ok(())
                }
                other => other,
            },
        }
    }

    async fn import_through_host(&self, session: &Lifecycle, report: &mut Report) -> Result<()> {
        let Some(host) = &self.library.host else { return Ok(()) };
        let read = async |types| -> Result<_> {
            Ok(host.read(&session.id, types, None).await?.filter(|stored| stored.header == *session))
        };
        if self.ratings_in_logs
            && let Some(stored) = read(&STOCK_EVENTS[..]).await?
        {
            let events: Vec<_> = stored
                .events()
                .filter_map(|event| event.map(|e| e.stock()).transpose())
                .collect::<Result<_>>()?;
            self.merge(&mut fold(session, &events, report), report).await?;
        }
        if !self.without_origin(session)?.is_empty()
            && let Some(stored) = read(&[ANSWER_EVENT][..]).await?
        {
            let mut origins = HashMap::new();
            for event in stored.events() {
                origins.extend(event?.answer().map(|answer| (answer.id.clone(), answer.origin())));
            }
            self.set_origins(session, |answer| origins.get(answer).cloned()).await?;
        }
        Ok(())
    }

    fn without_origin(&self, session: &Lifecycle) -> Result<Vec<(i64, Id)>> {
        self.library.store.read(|db| ratings::without_origin(db, session))
    }

    async fn set_origins(
        &self,
        session: &Lifecycle,
        origin_of: impl Fn(&Id) -> Option<Origin>,
    ) -> Result<()> {
        let lacking = self.without_origin(session)?;
        let found: Vec<_> =
            lacking.iter().filter_map(|(id, answer)| Some((*id, origin_of(answer)?))).collect();
        if found.is_empty() {
            return Ok(());
        }
        let set =
            move |tx: &Tx| found.iter().try_for_each(|(id, origin)| ratings::set_origin(tx, *id, origin));
        self.library.store.write(set).await
    }

    /// Goes through a host's sessions one by one, each in its turn among the calls on it.
    pub(crate) async fn pass(&self, barrier: &Barrier) {
        let mut report = Report::default();
        if let Err(fault) = self.try_pass(barrier, &mut report).await {
            report.skip("the stock plugin's ratings", fault);
        }
        if let Ok(_admitted) = self.library.queue.admit() {
            self.save_marks().await;
            self.announce(report).await;
        }
    }

    async fn try_pass(&self, barrier: &Barrier, report: &mut Report) -> Result<()> {
        let admitted = self.library.queue.admit()?;
        self.catch_up_with_sidecar(self.epoch()?, report).await?;
        let ids = match &self.library.logs {
            Some(folder) => block_in_place(|| sessions_in(folder, report))?,
            None if self.ratings_in_logs => barrier.host.session_ids().await?,
            None => Vec::new(),
        };
        drop(admitted);

        for id in ids {
            yield_now().await;
            let _turn = self.library.queue.join(&id)?.wait().await;
            let found = match self.reader.as_ref().and_then(|reader| reader.open(&id, None)) {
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
                Err(fault) => report.skip(format!("the log of session {id}"), fault),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Imports a home's sidecar and all its logs without a host, whatever was read before.
    pub async fn import_home(&self, sidecar: &Path, progress: Progress<'_>) -> Result<Report> {
        let mut report = Report::default();
        if sidecar.exists() {
            self.import_sidecar_file(sidecar, &mut report, progress).await?;
        }
        let Some(reader) = &self.reader else { return Ok(report) };
        let ids = sessions_in(reader.folder(), &mut report)?;
        for (done, id) in (1..).zip(&ids) {
            if let Some(log) = reader.open(id, None) {
                self.import_log(&mut log.into(), self.epoch()?, &mut report).await?;
            } else if let Err(reason) = LogFile::open(reader.folder(), id, None) {
                report.skip(format!("the log of session {id}"), reason);
            }
            progress(done, ids.len() as u64);
        }
        Ok(report)
    }
}

fn sessions_in(folder: &Folder, report: &mut Report) -> Result<Vec<Id>> {
    let listed = folder.sessions().map_err(Fault::file(folder.root()))?.into_iter();
    Ok(listed.filter_map(|id| id.map_err(|(path, error)| report.skip(path.display(), error)).ok()).collect())
}
