//! One event of a log, and the rule for which events can be rated.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::model::{Id, Millis, Origin};

pub const ANSWER_EVENT: &str = "assistant/message";
const STOCK_PUT: &str = "feedback/message-put";
const STOCK_DELETE: &str = "feedback/message-delete";
pub const STOCK_EVENTS: [&str; 2] = [STOCK_PUT, STOCK_DELETE];

pub struct Event<'a> {
    pub kind: Cow<'a, str>,
    pub seq: Option<u64>,
    /// How many events the line stands for. Format 0 packs a run of streamed chunks into one.
    pub count: u64,
    /// Whether a host that does not know the kind may pass over it.
    pub ignorable: bool,
    surface_op: Option<&'a RawValue>,
    pub body: Body<'a>,
}

pub enum Body<'a> {
    Message(Message<'a>),
    Stock(StockEvent),
    Other,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message<'a> {
    pub id: Id,
    content: Vec<IgnoredAny>,
    #[serde(borrow, default)]
    source: Source<'a>,
    #[serde(skip)]
    turn: Option<u32>,
}

/// Plugins define their own sources, so a field may hold anything.
#[derive(Default, Deserialize)]
struct Source<'a> {
    #[serde(borrow)]
    provider: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
}

/// A rating that the stock plugin logged. It is left as JSON, so that a bad one spoils nothing else.
#[derive(Clone, Debug)]
pub struct StockEvent {
    pub deletes: bool,
    pub time: Millis,
    pub data: Box<RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a, Data> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    #[serde(alias = "seq0")]
    seq: Option<u64>,
    time: Option<Millis>,
    #[serde(default)]
    ignorable: bool,
    surface_op: Option<&'a RawValue>,
    data: Data,
}

#[derive(Deserialize)]
struct MessageData<'a> {
    #[serde(borrow)]
    message: Message<'a>,
    turn: Option<u32>,
}

#[derive(Deserialize)]
struct RequestData {
    #[serde(rename = "header")]
    _header: IgnoredAny,
}

#[derive(Deserialize)]
struct ChunkRun {
    #[serde(alias = "args")]
    texts: Vec<IgnoredAny>,
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a [u8]) -> serde_json::Result<Self> {
        match leading_kind(line) {
            Some(kind) => Self::parse_as(kind, line),
            None => Self::parse_as(&serde_json::from_slice::<Envelope<IgnoredAny>>(line)?.kind, line),
        }
    }

    fn parse_as(kind: &str, line: &'a [u8]) -> serde_json::Result<Self> {
        match kind {
            "user/message" => Self::read(line, |message, _| (1, Body::Message(message))),
            ANSWER_EVENT | "system/message" | "developer/message" | "tool/result" => {
                Self::read(line, |MessageData { message, turn }, _| {
                    (1, Body::Message(Message { turn, ..message }))
                })
            }
            "request/header" => Self::read(line, |_: RequestData, _| (1, Body::Other)),
            STOCK_PUT | STOCK_DELETE => Self::read(line, |data, time| {
                (1, Body::Stock(StockEvent { deletes: kind == STOCK_DELETE, time, data }))
            }),
            _ if is_chunk_run(kind) => {
                Self::read(line, |run: ChunkRun, _| (run.texts.len() as u64, Body::Other))
            }
            _ => Self::read(line, |_: IgnoredAny, _| (1, Body::Other)),
        }
    }

    fn read<Data: Deserialize<'a>>(
        line: &'a [u8],
        interpret: impl FnOnce(Data, Millis) -> (u64, Body<'a>),
    ) -> serde_json::Result<Self> {
        let Envelope { kind, seq, time, ignorable, surface_op, data } = serde_json::from_slice(line)?;
        let (count, body) = interpret(data, time.unwrap_or_default());
        Ok(Self { kind, seq, count, ignorable, surface_op, body })
    }

    /// False for a message that replaces earlier ones, as compaction writes.
    fn is_appended(&self) -> bool {
        self.surface_op.is_some_and(|op| op.get() == r#""append""#)
    }

    /// The message, if it can be rated: an assistant's, appended and not empty.
    pub fn answer(&self) -> Option<&Message<'a>> {
        match &self.body {
            Body::Message(message) if self.kind == ANSWER_EVENT && self.is_appended() => {
                (!message.content.is_empty()).then_some(message)
            }
            _ => None,
        }
    }

    pub fn stock(self) -> Option<StockEvent> {
        match self.body {
            Body::Stock(event) => Some(event),
            _ => None,
        }
    }
}

/// The hosts write `type` first. Knowing it lets a line be read in one pass, or not at all.
pub(super) fn leading_kind(line: &[u8]) -> Option<&str> {
    let rest = line.strip_prefix(br#"{"type":""#)?;
    let end = memchr::memchr2(b'"', b'\\', rest).filter(|&end| rest[end] == b'"')?;
    str::from_utf8(&rest[..end]).ok()
}

pub(super) fn is_chunk_run(kind: &str) -> bool {
    matches!(kind, "text-chunks" | "reasoning-chunks" | "tool-call-chunks")
}

impl Message<'_> {
    pub fn origin(&self) -> Origin {
        let text = |field: Option<&RawValue>| serde_json::from_str(field?.get()).ok();
        Origin { provider: text(self.source.provider), model: text(self.source.model), turn: self.turn }
    }
}
