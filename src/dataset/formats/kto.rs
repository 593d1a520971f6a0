//! TRL's unpaired preferences: one step, its prompt and its label.

use serde::Serialize;

use super::chat::{self, Function, Message, Metadata};
use crate::dataset::example::Example;
use crate::dataset::options::Options;
use crate::dataset::part::Tool;

#[derive(Serialize)]
pub struct Row<'a> {
    prompt: Vec<Message<'a>>,
    completion: [Message<'a>; 1],
    label: bool,
    /// Even when empty, since the loader wants the same columns in every row.
    tools: Vec<Function<'a, &'a Tool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Metadata>,
}

pub fn row<'a>(example: &'a Example, liked: bool, metadata: Option<Metadata>, options: &Options) -> Row<'a> {
    Row {
        prompt: chat::prompt(example, options),
        completion: [Message::new(&example.step, options)],
        label: liked,
        tools: chat::tools(example),
        metadata,
    }
}
