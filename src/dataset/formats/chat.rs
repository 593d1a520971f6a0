//! What the formats have in common: how a message, a tool and a row's origin are written.

use std::fmt::Display;

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::dataset::arguments::Arguments;
use crate::dataset::example::{self, Example, Speaker};
use crate::dataset::options::Options;
use crate::dataset::part::{self, Part, SEPARATOR, Tool};
use crate::model::{Id, Record};
use crate::transfer::export::{Format, ToolArguments};

#[derive(Serialize)]
pub struct Message<'a> {
    role: Speaker,
    content: Joined<'a>,
    #[serde(skip_serializing_if = "Joined::is_empty")]
    reasoning_content: Joined<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Function<'a, Call<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    weight: Option<u8>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Function<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    function: T,
}

#[derive(Serialize)]
struct Call<'a> {
    name: &'a str,
    arguments: Encoded<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Encoded<'a> {
    Object(&'a RawValue),
    String(&'a str),
}

/// One field of several parts, written as one string.
struct Joined<'a>(&'a [&'a Part], fn(&Part) -> &str);

/// The ids that lead from a row back to its rating.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    rating_id: i64,
    session_id: String,
    message_id: String,
    /// The messages under the loss.
    step_ids: Vec<String>,
}

impl<'a> Message<'a> {
    pub fn new(message: &'a example::Message, options: &Options) -> Self {
        let example::Message { speaker, parts, answers, trained } = message;
        let openai = options.format == Format::Sft;
        let call = |part::Call { id, name, arguments }: &'a part::Call| {
            // Templates expect an object, so a bad call in the history gets what dsh 0.2 itself sends.
            let arguments =
                arguments.as_ref().filter(|it| *trained || it.is_object()).unwrap_or(Arguments::empty());
            let arguments = match options.tool_arguments {
                ToolArguments::Object => Encoded::Object(&arguments.value),
                ToolArguments::String => Encoded::String(&arguments.text),
            };
            Function { id: Some(id), function: Call { name, arguments } }
        };
        Self {
            role: *speaker,
            content: Joined(parts, |part| &part.text),
            reasoning_content: Joined(parts, |part| &part.reasoning),
            tool_calls: parts.iter().flat_map(|part| &part.calls).map(call).collect(),
            tool_call_id: answers.map(|call| &*call.id),
            name: answers.filter(|_| !openai).map(|call| &*call.name),
            // OpenAI trains on every assistant message that does not say otherwise.
            weight: (openai && *speaker == Speaker::Assistant).then_some(u8::from(*trained)),
        }
    }

    /// What it says, without the ids of its calls.
    pub fn words(&self) -> impl Serialize {
        (&self.content, self.tool_calls.iter().map(|call| &call.function).collect::<Vec<_>>())
    }
}

pub fn prompt<'a>(example: &'a Example, options: &Options) -> Vec<Message<'a>> {
    example.prompt.iter().map(|message| Message::new(message, options)).collect()
}

pub fn tools<'a>(example: &Example<'a>) -> Vec<Function<'a, &'a Tool>> {
    let definitions = example.tools.into_iter().flat_map(|tools| &tools.definitions);
    definitions.map(|function| Function { id: None, function }).collect()
}

impl Metadata {
    /// `None` unless it was asked for.
    pub fn new<'a>(
        record: &Record,
        steps: impl IntoIterator<Item = &'a Id>,
        options: &Options,
    ) -> Option<Self> {
        options.metadata.then(|| Self {
            rating_id: record.id,
            session_id: record.session.id.to_string(),
            message_id: record.item.message_id.to_string(),
            step_ids: steps.into_iter().map(Id::to_string).collect(),
        })
    }
}

impl Joined<'_> {
    fn is_empty(&self) -> bool {
        self.0.iter().all(|part| self.1(part).is_empty())
    }

    fn text(&self) -> impl Display {
        self.0.iter().map(|part| self.1(part)).filter(|text| !text.is_empty()).format(SEPARATOR)
    }
}

impl Serialize for Joined<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.text())
    }
}
