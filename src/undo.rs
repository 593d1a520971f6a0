//! Taking a delete back. The database keeps no word of an erased rating, so the caller holds it meanwhile.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::feedback::{Outcome, Record, Refusal, WholeRating};
use crate::host::Notice;
use crate::import::row;
use crate::query::Library;
use crate::store::{merge, ratings};
use crate::text::{Id, Text};
use crate::{Fault, Result};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct RecordRequest {
    pub session_id: Id,
    pub message_id: Id,
    /// Chooses among sessions that have had the same id. By default the latest counts.
    pub version: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UndeleteRequest {
    pub rating: Box<RawValue>,
}

impl Library {
    /// All that is stored of an answer's rating. No log is read.
    pub fn record(&self, request: &RecordRequest) -> Result<Outcome<WholeRating>> {
        self.store.read(|db| {
            let found = ratings::of_answer(db, &request.session_id, &request.message_id)?.into_iter();
            let chosen = found.max_by_key(|record| Some(&record.item.version) == request.version.as_ref());
            Ok(chosen.map(|record| ratings::whole(db, record)).transpose()?.ok_or(Refusal::NotRated))
        })
    }

    /// Brings back what [`Self::record`] gave, if it was erased in this database.
    pub fn undelete(
        self: &Arc<Self>,
        request: UndeleteRequest,
    ) -> impl Future<Output = Result<Outcome<Record>>> + use<> {
        let (this, admitted) = (self.clone(), self.queue.admit());
        async move {
            let _admitted = admitted?;
            let rating = row::exported(request.rating.get(), &this.actor)
                .map_err(|problem| Fault::Invalid(format!("rating: {problem}")))?;
            let outcome = this.store.write(move |tx| merge::undelete(tx, &rating)).await?;
            if let Ok((Record { session, item, .. }, true)) = &outcome {
                this.tell(Notice::Put { session_id: &session.id, item }).await;
            }
            Ok(outcome.map(|(record, _)| record))
        }
    }
}
