//! A conversation as the user saw it: the messages that were appended, not the compacted context.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::event::{ANSWER_EVENT, Body, Event, Message, leading_kind};
use super::{LogFile, Unreadable};
use crate::model::{Id, Text};

pub const TRANSCRIPT_EVENTS: [&str; 7] = [
    "turn/start",
    "request/header",
    "system/message",
    "developer/message",
    "user/message",
    ANSWER_EVENT,
    "tool/result",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Deserialize)]
pub struct ToolCall {
    pub id: Text,
    pub name: Text,
    /// JSON if the model wrote it well.
    pub arguments: Text,
}

#[derive(Debug, Default)]
pub struct Entry {
    pub role: Role,
    pub text: String,
    pub reasoning: String,
    pub calls: Vec<ToolCall>,
    /// For a tool's result, the id and the tool of the call that it answers.
    pub call_id: Option<Text>,
    pub tool: Option<Text>,
    /// The type of a block that is not text, such as `image`.
    pub unsupported: Option<String>,
    /// Whether a person typed it.
    pub typed: bool,
    /// Whether the harness added it, in the user's name, to a turn that a person began.
    pub context: bool,
    pub interrupted: bool,
    /// Counts the turns started so far.
    pub turn: usize,
    pub seq: Option<u64>,
    /// The system prompt and the tool definitions in force.
    pub system: Option<Arc<str>>,
    pub tools: Option<Arc<RawValue>>,
}

/// Reads events until it has seen the answers wanted.
#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    answers: HashMap<Id, usize>,
    awaited: HashSet<Id>,
    turn: usize,
    /// Up to format 2 the system prompt is in the request's header. Later formats log each as a message,
    /// with its `seq` here, and the last that is not empty holds.
    header_system: Option<Arc<str>>,
    systems: Vec<(Option<u64>, Arc<str>)>,
    tools: Option<Arc<RawValue>>,
    /// Whether the log ends in a record that is cut off or still being written.
    pub torn: bool,
}

/// Blocks of unknown types may use these names for anything, so most are read only once the type is known.
#[derive(Deserialize)]
struct Block<'a> {
    r#type: Text,
    text: Option<Text>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    #[serde(rename = "toolCallId")]
    tool_call_id: Option<Text>,
}

impl Transcript {
    pub fn until(answers: impl IntoIterator<Item = Id>) -> Self {
        Self { awaited: answers.into_iter().collect(), ..Self::default() }
    }

    pub fn is_complete(&self) -> bool {
        self.awaited.is_empty()
    }

    /// The conversation up to and including an answer.
    pub fn through(&self, answer: &Id) -> Option<&[Entry]> {
        self.answers.get(answer).map(|&place| &self.entries[..=place])
    }

    pub fn read_log(&mut self, log: &LogFile) -> Result<(), Unreadable> {
        let (mut records, mut last) = (log.records_after(log.header)?, log.header);
        // Streamed chunks are most of format 0. Only without a checksum could damage hide a message in one.
        let can_skip = |line: &[u8]| {
            log.format.compressed && leading_kind(line).is_some_and(|kind| !TRANSCRIPT_EVENTS.contains(&kind))
        };
        while !self.is_complete() {
            let whole = self.entries.len();
            let read =
                |line: &[u8]| if can_skip(line) { Ok(()) } else { Ok(self.push(&Event::parse(line)?)?) };
            let Some(record) = records.next(read)? else {
                self.answers.retain(|_, place| *place < whole);
                self.torn = !log.ends_with(last);
                break;
            };
            last = record;
        }
        Ok(())
    }

    pub fn push(&mut self, event: &Event) -> serde_json::Result<()> {
        match (&*event.kind, &event.body) {
            _ if self.is_complete() => {}
            ("turn/start", _) => self.turn += 1,
            (_, Body::Request(request)) => {
                self.tools = request.tools.map(|tools| tools.to_owned().into());
                let system = request.system.map(|system| serde_json::from_str::<Text>(system.get()));
                self.header_system = system.transpose()?.map(|system| system.0.into());
            }
            ("system/message", Body::Message(message)) => {
                let prompt = (event.seq, self.entry(Role::System, message)?.text.into());
                let replaced =
                    event.replaces().and_then(|seq| self.systems.iter().position(|old| old.0 == Some(seq)));
                match replaced {
                    Some(place) => self.systems[place] = prompt,
                    None => self.systems.push(prompt),
                }
            }
            (kind, Body::Message(message)) if event.is_appended() => self.append(kind, message, event.seq)?,
            _ => {}
        }
        if let Some(answer) = event.answer().filter(|answer| self.awaited.remove(&answer.id)) {
            self.answers.insert(answer.id.clone(), self.entries.len() - 1);
        }
        Ok(())
    }

    fn append(&mut self, kind: &str, message: &Message, seq: Option<u64>) -> serde_json::Result<()> {
        let role = match kind {
            "user/message" => Role::User,
            "tool/result" => Role::Tool,
            ANSWER_EVENT => Role::Assistant,
            _ => Role::System,
        };
        let mut entry = Entry { seq, ..self.entry(role, message)? };
        if let Some(id) = &entry.call_id {
            let asking = self.entries.iter().rfind(|earlier| earlier.role == Role::Assistant);
            let call = asking.and_then(|asking| asking.calls.iter().find(|call| call.id == *id));
            entry.tool = call.map(|call| call.name.clone());
        }
        // Left out: a record of usage alone, and a notice that only changes the tools.
        let says_nothing = match role {
            Role::Assistant => message.content.is_empty(),
            Role::System => entry.text.is_empty(),
            Role::User | Role::Tool => false,
        };
        if !says_nothing {
            self.entries.push(entry);
        }
        if role == Role::User {
            let turn = self.entries.partition_point(|earlier| earlier.turn < self.turn);
            let turn = &mut self.entries[turn..];
            if turn.iter().any(|entry| entry.typed) {
                turn.iter_mut().for_each(|entry| entry.context = entry.role == Role::User && !entry.typed);
            }
        }
        Ok(())
    }

    fn entry(&self, role: Role, message: &Message) -> serde_json::Result<Entry> {
        let logged_system = self.systems.iter().map(|(_, prompt)| prompt).rfind(|prompt| !prompt.is_empty());
        let mut entry = Entry {
            role,
            call_id: message.tool_call_id.clone(),
            typed: message.is_typed(),
            turn: self.turn,
            interrupted: message.interrupted,
            system: logged_system.or(self.header_system.as_ref()).cloned(),
            tools: self.tools.clone(),
            ..Entry::default()
        };
        for block in &message.content {
            // Up to format 3, a tool's output is wrapped in a block of its own.
            for inner in entry.add(block)? {
                if !entry.add(inner)?.is_empty() {
                    entry.unsupported = Some("nested tool-result".into());
                }
            }
        }
        Ok(entry)
    }
}

impl Entry {
    /// Takes in a block, and returns the blocks that it wraps.
    fn add<'a>(&mut self, json: &'a RawValue) -> serde_json::Result<Vec<&'a RawValue>> {
        let block: Block = serde_json::from_str(json.get())?;
        let text = block.text.unwrap_or_default();
        match &*block.r#type {
            "text" => self.text += &text,
            "reasoning" => self.reasoning += &text,
            "tool-call" => self.calls.push(serde_json::from_str(json.get())?),
            "tool-result" => {
                self.call_id = block.tool_call_id;
                return serde_json::from_str(block.content.map_or("[]", RawValue::get));
            }
            "tool-addition" | "tool-removal" => {}
            other => self.unsupported = Some(other.into()),
        }
        Ok(Vec::new())
    }
}
