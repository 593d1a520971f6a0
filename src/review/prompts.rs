//! The prompt that each rated turn answered. Unlike the turn's other facts it takes the whole log up to
//! there, so it is read only when asked for. Nothing appended to a log can change it.

use std::collections::HashMap;

use super::Review;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Contexts, Prompt, Turn};
use crate::model::Selection;
use crate::store::{prompts, ratings};

/// What the model had before the first step of the turn.
pub(super) fn prompt_of(turn: &Turn, log: &SessionLog, contexts: &Contexts) -> Option<Prompt> {
    Some(Prompt::of(&log.session.workspace, &contexts.at(turn.steps.first()?.place)?))
}

impl Review<'_> {
    /// By the id of each selected rating whose prompt can be had. Logs are read only for those that are `wanted`.
    pub(super) fn prompts(
        &self,
        selection: &Selection,
        wanted: impl Fn(i64) -> bool,
    ) -> Result<HashMap<i64, Prompt>> {
        let stored = self.store.read(|db| prompts::of(db, selection))?;
        let unknown =
            stored.iter().filter(|(id, prompt)| prompt.is_none() && wanted(**id)).map(|(id, _)| *id);
        let mut unread = self.store.read(|db| ratings::by_ids(db, unknown))?;
        unread.retain(|record| self.turns.may_have_log(record.session.id.as_bytes()));

        let mut learnt = Vec::new();
        self.logs.each_log(
            [Ok(unread)],
            |_| Reach::Answers,
            |_| (),
            |ratings, log, ()| {
                let contexts = Contexts::of(&log.entries);
                learnt.extend(ratings.iter().filter_map(|record| {
                    let turn = Turn::at(&log.entries, log.place(record).ok()?)?;
                    Some((record.id, record.item.message_id.clone(), prompt_of(&turn, log, &contexts)?))
                }));
                self.turns.check_cancelled()
            },
        )?;
        self.turns.keep_rows(learnt.iter().cloned(), prompts::keep);

        let stored = stored.into_iter().filter_map(|(id, prompt)| Some((id, prompt?)));
        Ok(stored.chain(learnt.into_iter().map(|(id, _, prompt)| (id, prompt))).collect())
    }
}
