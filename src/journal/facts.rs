//! What may be stored of a turn: nothing in it is text from the conversation.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3Default;

use super::message::Usage;
use super::turn::Turn;
use crate::model::Millis;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facts {
    /// The same for an answer and its copies in forks, and for no other.
    pub answer_digest: u64,
    pub steps: u32,
    pub usage: Option<Usage>,
    pub began: Option<Millis>,
    pub duration: Option<Millis>,
    /// How often each tool was called.
    pub tools: BTreeMap<String, u32>,
    /// False while the log could still add a result or the turn's end.
    pub settled: bool,
}

impl Turn<'_> {
    pub fn facts(&self) -> Facts {
        let mut tools = BTreeMap::new();
        self.actions().for_each(|action| *tools.entry(action.call.name.clone()).or_default() += 1);
        Facts {
            answer_digest: self.answer_digest(),
            steps: self.steps.len().try_into().unwrap_or(u32::MAX),
            usage: self.usage(),
            began: self.began,
            duration: self.duration,
            tools,
            settled: self.settled,
        }
    }

    /// A fork copies ids and times, and a migration keeps them. An id alone would do for the hosts' own,
    /// which are random, but a plugin that imports conversations may count from one in each.
    fn answer_digest(&self) -> u64 {
        let (answer, mut digest) = (self.last_step().message, Xxh3Default::new());
        digest.update(&self.answer.time.unwrap_or_default().to_le_bytes());
        for part in [answer.id.as_bytes(), self.question().as_bytes(), answer.text().as_bytes()] {
            digest.update(&(part.len() as u64).to_le_bytes());
            digest.update(part);
        }
        digest.digest()
    }
}
