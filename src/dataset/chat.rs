//! A conversation as chat messages, in the two layouts that trainers read.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use xxhash_rust::xxh3::Xxh3Default;

use crate::journal::{Entry, Role};
use crate::model::{Rating, Record, Text, wire};
use crate::transfer::export::{ExportRequest, Format, ToolArguments};

#[derive(Default, Serialize)]
struct Message<'a> {
    role: Role,
    content: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    reasoning_content: &'a str,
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
struct Function<'a, T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a str>,
    function: T,
}

#[derive(Serialize)]
struct Call<'a> {
    name: &'a str,
    arguments: Arguments<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Arguments<'a> {
    Object(Box<RawValue>),
    String(&'a str),
}

#[derive(Deserialize, Serialize)]
struct Tool<'a> {
    name: Text,
    #[serde(default)]
    description: Text,
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    parameters: Option<&'a RawValue>,
}

/// One rated answer, ready to be a row. Lists of messages are JSON without their brackets.
#[derive(Serialize, Deserialize)]
pub struct Example {
    pub id: i64,
    pub rating: Rating,
    pub prompt: String,
    pub completion: String,
    pub tools: String,
    /// Digests of the workspace with all that came before the completion, and of the whole
    /// conversation. Neither depends on `--turns`, so cutting the history never makes two of them one.
    pub prompt_key: u128,
    pub answer_key: u128,
}

/// Writes each message of one log once, however many examples it is in.
pub struct Renderer<'a> {
    request: &'a ExportRequest,
    /// For each entry, its JSON or why the format cannot hold it.
    messages: Vec<Option<Result<String, String>>>,
    /// The digest of the first `n` entries.
    digests: Vec<u128>,
}

impl<'a> Renderer<'a> {
    pub fn new(request: &'a ExportRequest) -> Self {
        Self { request, messages: Vec::new(), digests: vec![0] }
    }

    /// `entries` ends with the rated answer. The error says what the format cannot hold.
    pub fn example(&mut self, record: &Record, entries: &[Entry]) -> Result<Example, String> {
        let (answer, before) = entries.split_last().ok_or("the conversation is empty")?;
        // Two runs of one prompt rarely make the same tool calls, so a pair compares whole replies.
        let completion_start = match self.request.format {
            Format::Dpo => {
                let asked = before.iter().rposition(|entry| entry.role == Role::User && !entry.context);
                asked.map_or(0, |asked| {
                    asked + before[asked..].iter().take_while(|entry| entry.role == Role::User).count()
                })
            }
            _ => before.len(),
        };
        let first_turn = self.request.turns.map_or(0, |turns| (answer.turn + 1).saturating_sub(turns.get()));
        let prompt_start = before[..completion_start].partition_point(|entry| entry.turn < first_turn);
        if !before[prompt_start..completion_start]
            .last()
            .is_some_and(|last| matches!(last.role, Role::User | Role::Tool))
        {
            return Err("the answer does not follow a user's message or a tool's result".into());
        }

        let system = answer.system.as_deref().filter(|system| !system.is_empty());
        let system =
            system.map(|content| wire::json(&Message { role: Role::System, content, ..Message::default() }));
        let tools = tools(answer)?;

        let prompt = self.join(system.unwrap_or_default(), entries, prompt_start..completion_start)?;
        let steps = self.join(String::new(), entries, completion_start..before.len())?;
        let rated = message(self.request, answer, true)?;
        Ok(Example {
            id: record.id,
            rating: record.item.opinion.rating,
            prompt,
            completion: if steps.is_empty() { rated } else { format!("{steps},{rated}") },
            tools,
            prompt_key: digest(
                self.digest_of(&entries[..completion_start]),
                [&*record.session.workspace.to_string()],
            ),
            answer_key: self.digest_of(entries),
        })
    }

    fn join(
        &mut self,
        mut list: String,
        entries: &[Entry],
        range: std::ops::Range<usize>,
    ) -> Result<String, String> {
        self.messages.resize(self.messages.len().max(range.end), None);
        for (entry, json) in entries[range.clone()].iter().zip(&mut self.messages[range]) {
            let json = json.get_or_insert_with(|| message(self.request, entry, false)).as_ref()?;
            list.extend([if list.is_empty() { "" } else { "," }, json]);
        }
        Ok(list)
    }

    /// Of what was said. Ids, reasoning, the system prompt and the harness's context are left out:
    /// they differ between two runs of one prompt, since they name the time and the model.
    fn digest_of(&mut self, entries: &[Entry]) -> u128 {
        for (place, Entry { role, text, calls, unsupported, context, .. }) in
            entries.iter().enumerate().skip(self.digests.len() - 1)
        {
            let calls = calls.iter().flat_map(|call| [&*call.name, &*call.arguments]);
            let said = [text.as_str()].into_iter().chain(calls).chain(unsupported.as_deref());
            let before = self.digests[place];
            self.digests.push(if *context { before } else { digest(before ^ *role as u128, said) });
        }
        self.digests[entries.len()]
    }
}

pub fn digest<'a>(seed: u128, parts: impl IntoIterator<Item = &'a str>) -> u128 {
    let mut hasher = Xxh3Default::new();
    hasher.update(&seed.to_le_bytes());
    for part in parts {
        hasher.update(&part.len().to_le_bytes());
        hasher.update(part.as_bytes());
    }
    hasher.digest128()
}

fn message(request: &ExportRequest, entry: &Entry, rated: bool) -> Result<String, String> {
    if let Some(block) = &entry.unsupported {
        return Err(format!("the conversation holds {block} content"));
    }
    let openai = request.format == Format::Sft;
    let reasoning = if request.reasoning { &entry.reasoning } else { "" };
    if rated && entry.text.is_empty() && entry.calls.is_empty() && reasoning.is_empty() {
        return Err("the answer holds only reasoning, which was not asked for".into());
    } else if rated && entry.interrupted {
        return Err("the answer was interrupted".into());
    }
    let mut tool_calls = Vec::new();
    for call in &entry.calls {
        let arguments = if openai || request.tool_arguments == ToolArguments::String {
            Arguments::String(&call.arguments)
        } else {
            let problem = || format!("the arguments of a call to {} are not a JSON object", &*call.name);
            Arguments::Object(object(&call.arguments).ok_or_else(problem)?)
        };
        tool_calls.push(Function { id: Some(&call.id), function: Call { name: &call.name, arguments } });
    }
    Ok(wire::json(&Message {
        role: entry.role,
        content: &entry.text,
        reasoning_content: reasoning,
        tool_calls,
        tool_call_id: entry.call_id.as_deref(),
        name: entry.tool.as_deref().filter(|_| !openai),
        // OpenAI trains on every assistant message that does not say otherwise.
        weight: (openai && entry.role == Role::Assistant).then_some(rated.into()),
    }))
}

/// Keeps the model's own order of keys and spelling of numbers.
fn object(arguments: &str) -> Option<Box<RawValue>> {
    let json = match arguments.trim() {
        "" => "{}",
        json => json,
    };
    // A full parse also refuses lone surrogates, on which a trainer's reader would fail.
    serde_json::from_str::<serde_json::Map<_, _>>(json).ok()?;
    // In valid JSON a raw line break can only be white space, and a row is one line.
    RawValue::from_string(json.replace(['\n', '\r'], " ")).ok()
}

fn tools(answer: &Entry) -> Result<String, String> {
    let json = answer.tools.as_deref().map_or("[]", RawValue::get);
    let tools: Vec<Tool> = wire::parse(json).map_err(|problem| format!("its tool definitions: {problem}"))?;
    let tools: Vec<_> =
        tools.into_iter().map(|function| wire::json(&Function { id: None, function })).collect();
    Ok(tools.join(","))
}
