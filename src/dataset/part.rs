//! The pieces that rows are made of. Each is redacted and measured once, however many rows repeat it.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::arguments::{Arguments, whole_characters};
use super::scrubber::Scrubber;
use super::tokens::{PER_CALL, PER_TOOL, estimate};
use crate::journal::{Block, Entry, Message, Seen, Setting, SystemPrompt};
use crate::model::{Text, wire};

/// Keeps two texts apart in one message.
pub const SEPARATOR: &str = "\n\n";

/// One message of a log, as text that is fit to be written.
#[derive(Debug, Default)]
pub struct Part {
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<Call>,
    pub tokens: usize,
}

#[derive(Debug)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// `None` if they are not JSON.
    pub arguments: Option<Arguments>,
}

#[derive(Debug, Default)]
pub struct Tools {
    pub definitions: Vec<Tool>,
    pub tokens: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct Tool {
    name: Text,
    #[serde(default)]
    description: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    parameters: Option<Box<RawValue>>,
}

impl Part {
    fn new(text: String, reasoning: String, calls: Vec<Call>) -> Self {
        let call = |Call { id, name, arguments }: &Call| {
            // The result repeats the id and the name.
            let arguments = arguments.as_ref().unwrap_or(Arguments::empty());
            PER_CALL + 2 * (estimate(id) + estimate(name)) + estimate(&arguments.text)
        };
        let words = estimate(&text) + estimate(&reasoning) + estimate(SEPARATOR);
        Self { tokens: words + calls.iter().map(call).sum::<usize>(), text, reasoning, calls }
    }

    /// Stands for the result of a call that the log has none for.
    pub fn no_result() -> &'static Self {
        static PART: LazyLock<Part> =
            LazyLock::new(|| Part::new("[no result]".into(), String::new(), Vec::new()));
        &PART
    }
}

/// The parts of one log, each made when a row first needs it.
pub struct Parts<'a> {
    scrubber: &'a Scrubber,
    pub with_reasoning: bool,
    /// Both are indexed by the place of the entry.
    messages: Vec<OnceCell<Part>>,
    tools: Vec<OnceCell<Result<Tools, String>>>,
}

impl<'a> Parts<'a> {
    /// The scrubber has learnt the entries.
    pub fn new(entries: &[Entry], scrubber: &'a Scrubber, with_reasoning: bool) -> Self {
        let messages = entries.iter().map(|_| OnceCell::new()).collect();
        let tools = entries.iter().map(|_| OnceCell::new()).collect();
        Self { scrubber, with_reasoning, messages, tools }
    }

    pub fn message(&self, seen: &Seen) -> &Part {
        self.messages[seen.place].get_or_init(|| self.part(seen.message))
    }

    pub fn text(&self, text: &str) -> Part {
        Part::new(self.scrubber.text(text).into(), String::new(), Vec::new())
    }

    pub fn system(&self, prompt: Setting<SystemPrompt>) -> &Part {
        self.messages[prompt.place].get_or_init(|| match prompt.value {
            SystemPrompt::Header(text) => self.text(text),
            SystemPrompt::Message(message) => self.part(message),
        })
    }

    /// The error says what is wrong with the definitions.
    pub fn tools(&self, tools: Setting<&RawValue>) -> Result<&Tools, &String> {
        let read = || {
            let definitions: Vec<Tool> =
                wire::parse(&whole_characters(&self.scrubber.json(tools.value.get())))?;
            let tokens = definitions.iter().map(|tool| PER_TOOL + estimate(&wire::json(tool))).sum();
            Ok(Tools { definitions, tokens })
        };
        self.tools[tools.place].get_or_init(read).as_ref()
    }

    fn part(&self, message: &Message) -> Part {
        let joined = |select: fn(&Block) -> Option<Cow<str>>| {
            let blocks = message.blocks.iter().filter_map(select);
            blocks.map(|text| self.scrubber.text(&text).into_owned()).join(SEPARATOR)
        };
        let calls = message.calls().map(|call| Call {
            id: call.id.clone(),
            name: self.scrubber.text(&call.name).into(),
            arguments: Arguments::parse(&self.scrubber.json(&call.arguments)),
        });
        let reasoning = if self.with_reasoning { joined(reasoning) } else { String::new() };
        Part::new(joined(Block::shown), reasoning, calls.collect())
    }
}

pub fn reasoning(block: &Block) -> Option<Cow<'_, str>> {
    match block {
        Block::Reasoning(text) if !text.is_empty() => Some(text.into()),
        _ => None,
    }
}

/// Whether a row would hold anything of it.
pub fn says_something(message: &Message, with_reasoning: bool) -> bool {
    message.blocks.iter().any(|block| {
        matches!(block, Block::Call(_))
            || block.shown().or(reasoning(block).filter(|_| with_reasoning)).is_some()
    })
}
