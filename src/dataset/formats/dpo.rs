//! TRL's preference pairs: two steps that follow one prompt.

use serde::Serialize;

use super::chat::{self, Function, Message, Metadata};
use crate::dataset::example::{self, Example};
use crate::dataset::options::Options;
use crate::dataset::part::Tool;
use crate::journal::{Digest, digest};
use crate::model::wire;

#[derive(Serialize)]
pub struct Row<'a> {
    prompt: Vec<Message<'a>>,
    chosen: [Message<'a>; 1],
    rejected: [Message<'a>; 1],
    tools: Vec<Function<'a, &'a Tool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Sides>,
}

#[derive(Serialize)]
pub struct Sides {
    pub chosen: Metadata,
    pub rejected: Metadata,
}

/// The prompt and the tools are those of the chosen side.
pub fn row<'a>(chosen: &'a Example, rejected: &'a example::Message, options: &Options) -> Row<'a> {
    Row {
        prompt: chat::prompt(chosen, options),
        chosen: [Message::new(&chosen.step, options)],
        rejected: [Message::new(rejected, options)],
        tools: chat::tools(chosen),
        metadata: None,
    }
}

impl Row<'_> {
    /// Digests of what the prompt, the chosen step and the rejected one say as they are written.
    pub fn digests(&self) -> [Digest; 3] {
        [&self.prompt[..], &self.chosen, &self.rejected]
            .map(|messages| digest(wire::json(&messages.iter().map(Message::words).collect::<Vec<_>>())))
    }
}
