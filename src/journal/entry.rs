//! The events that make up a conversation, read in full. All that differs between log formats ends here.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::Arc;

use memchr::memmem;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Result;
use serde_json::value::RawValue;

use super::event::{ANSWER_EVENT, leading_kind};
use super::message::{Block, Call, Hunk, Message, Outcome, Placement, Role, Usage};
use super::source::Source;
use super::{LogFile, Unreadable};
use crate::model::{Id, Millis, Text};

pub(super) const TURN_START: &str = "turn/start";
pub(super) const TURN_END: &str = "turn/end";
pub(super) const TOOL_RESULT: &str = "tool/result";
pub(super) const REQUEST_HEADER: &str = "request/header";

/// The kinds of event that give an [`Entry`].
pub const ENTRY_EVENTS: [&str; 10] = [
    TURN_START,
    TURN_END,
    REQUEST_HEADER,
    "system/message",
    "developer/message",
    "user/message",
    ANSWER_EVENT,
    TOOL_RESULT,
    "tool/code-dispatch",
    "tool/ptc-dispatch",
];

#[derive(Clone, Debug)]
pub struct Entry {
    /// A migration renumbers events, so it holds only within one file.
    pub seq: Option<u64>,
    pub time: Option<Millis>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    TurnStart,
    /// With its reason: `completed`, `max-tokens`, `aborted`, `error` and others.
    TurnEnd(String),
    Header(Header),
    Message(Message),
    Dispatch(Dispatch),
}

/// What the model is given beside the messages, from here on.
#[derive(Clone, Debug)]
pub struct Header {
    /// Format 0 only.
    pub system: Option<Arc<str>>,
    /// A JSON array of definitions.
    pub tools: Option<Arc<RawValue>>,
}

/// A call made by a program that the model wrote. The user sees it, and the model does not.
#[derive(Clone, Debug)]
pub struct Dispatch {
    pub call: Call,
    pub output: Vec<Block>,
    /// Its `call_id` is that of the call which ran the program.
    pub outcome: Outcome,
}

/// A field that plugins may fill with anything, and so is read only once its meaning is known.
type Open<'a> = Option<&'a RawValue>;

fn lenient<T: DeserializeOwned>(field: Open) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

fn string(field: Open) -> Option<String> {
    lenient::<Text>(field).map(|text| text.0)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a, Data> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    seq: Option<u64>,
    time: Option<Millis>,
    surface_op: Open<'a>,
    source_event_seqs: Open<'a>,
    data: Data,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoggedMessage<'a> {
    id: Id,
    #[serde(borrow)]
    content: Vec<LoggedBlock<'a>>,
    #[serde(default)]
    source: LoggedSource<'a>,
    tool_call_id: Open<'a>,
    is_error: Open<'a>,
}

#[derive(Default, Deserialize)]
struct LoggedSource<'a> {
    #[serde(borrow)]
    kind: Open<'a>,
    plugin: Open<'a>,
    form: Open<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LoggedBlock<'a> {
    r#type: Text,
    #[serde(borrow)]
    text: Open<'a>,
    id: Open<'a>,
    name: Open<'a>,
    arguments: Open<'a>,
    attachment: Open<'a>,
    content: Open<'a>,
    tool_call_id: Open<'a>,
    is_error: Open<'a>,
}

#[derive(Deserialize)]
struct MessageData<'a> {
    #[serde(borrow)]
    message: LoggedMessage<'a>,
    usage: Open<'a>,
    #[serde(default)]
    interrupted: bool,
    meta: Open<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoggedUsage {
    input_tokens: u32,
    output_tokens: u32,
    cache_read_tokens: u32,
    cache_write_tokens: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DispatchData<'a> {
    root_call_id: Text,
    sub_call_id: Text,
    name: Text,
    #[serde(borrow)]
    arguments: Open<'a>,
    #[serde(default)]
    content: Vec<LoggedBlock<'a>>,
    #[serde(default)]
    is_error: bool,
    meta: Open<'a>,
}

#[derive(Deserialize)]
struct HeaderData {
    header: LoggedHeader,
}

#[derive(Deserialize)]
struct LoggedHeader {
    system: Option<Text>,
    tools: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct EndData<'a> {
    #[serde(borrow, default)]
    reason: LoggedSource<'a>,
}

/// A log may pack a run of numbers into a pair.
#[derive(Deserialize)]
#[serde(untagged)]
enum Seqs {
    One(u64),
    Run(u64, u64),
}

impl Seqs {
    fn into_range(self) -> RangeInclusive<u64> {
        match self {
            Self::One(seq) => seq..=seq,
            Self::Run(first, last) => first..=last,
        }
    }
}

/// The kind of event that a line holds.
pub(super) fn kind_of(line: &[u8]) -> Result<Cow<'_, str>> {
    match leading_kind(line) {
        Some(kind) => Ok(kind.into()),
        None => serde_json::from_slice::<Envelope<IgnoredAny>>(line).map(|envelope| envelope.kind),
    }
}

impl Entry {
    /// `None` for an event that is no part of the conversation.
    pub fn parse(line: &[u8]) -> Result<Option<Self>> {
        let message =
            |role| read(line, |data, placement| Body::Message(message(role, data, placement, line)));
        match &*kind_of(line)? {
            TURN_START => read(line, |_: IgnoredAny, _| Body::TurnStart),
            TURN_END => {
                read(line, |EndData { reason }, _| Body::TurnEnd(string(reason.kind).unwrap_or_default()))
            }
            REQUEST_HEADER => read(line, |HeaderData { header: LoggedHeader { system, tools } }, _| {
                Body::Header(Header {
                    system: system.map(|system| system.0.into()),
                    tools: tools.map(Arc::from),
                })
            }),
            "user/message" => read(line, |message, placement| {
                let data = MessageData { message, usage: None, interrupted: false, meta: None };
                Body::Message(self::message(Role::User, data, placement, line))
            }),
            "system/message" => message(Role::System),
            "developer/message" => message(Role::Developer),
            ANSWER_EVENT => message(Role::Assistant),
            TOOL_RESULT => message(Role::Tool),
            "tool/code-dispatch" | "tool/ptc-dispatch" => {
                read(line, |data, _| Body::Dispatch(dispatch(data)))
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    pub fn message(&self) -> Option<&Message> {
        match &self.body {
            Body::Message(message) => Some(message),
            _ => None,
        }
    }
}

fn read<'a, Data: Deserialize<'a>>(
    line: &'a [u8],
    body: impl FnOnce(Data, Placement) -> Body,
) -> Result<Entry> {
    #[derive(Deserialize)]
    struct Range {
        #[serde(alias = "startSeq")]
        start: u64,
        #[serde(alias = "endSeq")]
        end: u64,
    }
    let Envelope { seq, time, surface_op, source_event_seqs, data, .. } = serde_json::from_slice(line)?;
    let placement = if surface_op.is_some_and(|op| op.get() == r#""append""#) {
        Placement::Append
    } else {
        lenient(surface_op).map_or(Placement::Unknown, |Range { start, end }| Placement::Replace {
            start,
            end,
            sources: lenient::<Vec<_>>(source_event_seqs)
                .into_iter()
                .flatten()
                .map(Seqs::into_range)
                .collect(),
        })
    };
    Ok(Entry { seq, time, body: body(data, placement) })
}

fn message(role: Role, data: MessageData, placement: Placement, line: &[u8]) -> Message {
    let LoggedMessage { id, mut content, source, mut tool_call_id, mut is_error } = data.message;
    if let [wrapper] = &*content
        && &*wrapper.r#type == "tool-result"
        && let Ok(output) = serde_json::from_str(wrapper.content.map_or("[]", RawValue::get))
    {
        (tool_call_id, is_error) = (wrapper.tool_call_id, wrapper.is_error);
        content = output;
    }
    Message {
        id,
        role,
        source: Source::new(
            string(source.kind).unwrap_or_default(),
            string(source.plugin),
            string(source.form),
        ),
        placement,
        blocks: content.into_iter().map(block).collect(),
        usage: lenient(data.usage).map(|usage: LoggedUsage| Usage {
            // The hosts count cached input apart.
            input: usage
                .input_tokens
                .saturating_add(usage.cache_read_tokens)
                .saturating_add(usage.cache_write_tokens),
            output: usage.output_tokens,
        }),
        interrupted: data.interrupted,
        cut_off: (role == Role::Assistant).then(|| ran_out_of_tokens(line)).flatten(),
        outcome: (role == Role::Tool).then(|| Outcome {
            call_id: string(tool_call_id).unwrap_or_default(),
            is_error: lenient(is_error).unwrap_or_default(),
            hunks: hunks(data.meta),
        }),
    }
}

/// From the last of an answer's streamed chunks, which are too many to parse for one word.
/// No text can pass for it, since quotes in a string are escaped.
fn ran_out_of_tokens(line: &[u8]) -> Option<bool> {
    const FINISH: &[u8] = br#"{"type":"finish","reason":{"kind":"#;
    memmem::rfind(line, FINISH).map(|at| line[at + FINISH.len()..].starts_with(br#""max-tokens""#))
}

fn block(logged: LoggedBlock) -> Block {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attachment<'a> {
        #[serde(borrow)]
        name: Open<'a>,
        attachment_id: Open<'a>,
    }
    let text = |field| string(field).unwrap_or_default();
    let attachment = || serde_json::from_str::<Attachment>(logged.attachment?.get()).ok();
    let name = || string(attachment()?.name);
    match &*logged.r#type {
        "text" => Block::Text(text(logged.text)),
        "reasoning" => Block::Reasoning(text(logged.text)),
        "tool-call" => Block::Call(Call {
            id: text(logged.id),
            name: text(logged.name),
            arguments: text(logged.arguments),
        }),
        "image" => Block::Image { name: name(), id: attachment().and_then(|it| string(it.attachment_id)) },
        "file" => Block::File { name: name() },
        "tool-addition" | "tool-removal" => Block::ToolChange,
        _ => Block::Other(logged.r#type.0),
    }
}

fn hunks(meta: Open) -> Vec<Hunk> {
    #[derive(Deserialize)]
    struct Meta {
        diffs: Vec<Hunk>,
    }
    lenient(meta).map_or_else(Vec::new, |Meta { diffs }| diffs)
}

fn dispatch(data: DispatchData) -> Dispatch {
    let arguments = data.arguments.map_or("{}", RawValue::get).to_owned();
    Dispatch {
        call: Call { id: data.sub_call_id.0, name: data.name.0, arguments },
        output: data.content.into_iter().map(block).collect(),
        outcome: Outcome { call_id: data.root_call_id.0, is_error: data.is_error, hunks: hunks(data.meta) },
    }
}

impl LogFile {
    /// Adds the log's entries to `entries`, until it ends or they are `enough`, which is asked after each
    /// record. After an error, `entries` has all that came before the damage. A torn last record is one.
    pub fn read_entries(
        &self,
        entries: &mut Vec<Entry>,
        mut enough: impl FnMut(&[Entry]) -> bool,
    ) -> std::result::Result<(), Unreadable> {
        let (mut records, mut last, mut unchecked) =
            (self.records_after(self.header)?, self.header, Vec::new());
        while let Some(record) = records.next(|line| {
            match Entry::parse(line)? {
                Some(entry) => unchecked.push(entry),
                // Only without a checksum could damage hide a message in another kind of event.
                None if !self.format.compressed => _ = serde_json::from_slice::<IgnoredAny>(line)?,
                None => {}
            }
            Ok(())
        })? {
            entries.append(&mut unchecked);
            if enough(entries) {
                return Ok(());
            }
            last = record;
        }
        if self.ends_with(last) {
            Ok(())
        } else {
            Err(Unreadable::Damaged("it is cut off before this answer"))
        }
    }
}
