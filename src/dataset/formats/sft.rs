//! OpenAI's chat layout: a conversation, with a weight on each of the assistant's messages.

use serde::Serialize;

use super::chat::{self, Function, Message, Metadata};
use crate::dataset::example::Example;
use crate::dataset::options::Options;
use crate::dataset::part::Tool;

#[derive(Serialize)]
pub struct Row<'a> {
    messages: Vec<Message<'a>>,
    /// OpenAI refuses an empty list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Function<'a, &'a Tool>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metadata: Option<Metadata>,
}

pub fn row<'a>(example: &'a Example, metadata: Option<Metadata>, options: &Options) -> Row<'a> {
    let mut messages = chat::prompt(example, options);
    messages.push(Message::new(&example.step, options));
    Row { messages, tools: chat::tools(example), metadata }
}
