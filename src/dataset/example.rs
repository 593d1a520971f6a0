//! A step with what the model saw before it, as a well-formed conversation.

use std::collections::{HashMap, VecDeque};

use serde::Serialize;

use super::part::{Call, Part, Parts, Tools, says_something};
use super::tokens::{PER_MESSAGE, PER_ROW};
use crate::journal::{Role, Seen};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Debug)]
pub struct Message<'a> {
    pub speaker: Speaker,
    /// Several where one speaker had adjacent messages.
    pub parts: Vec<&'a Part>,
    /// For a tool's result, the call.
    pub answers: Option<&'a Call>,
    /// Whether the loss falls on it.
    pub trained: bool,
}

/// Its prompt begins with the user, after any system prompt. No speaker but a tool has two messages in
/// a row, and each call in it is followed by its one result.
#[derive(Debug)]
pub struct Example<'a> {
    pub tools: Option<&'a Tools>,
    pub prompt: Vec<Message<'a>>,
    pub step: Message<'a>,
}

impl<'a> Message<'a> {
    pub fn new(speaker: Speaker, part: &'a Part) -> Self {
        Self { speaker, parts: vec![part], answers: None, trained: false }
    }

    pub fn trained(step: &'a Part) -> Self {
        Self { trained: true, ..Self::new(Speaker::Assistant, step) }
    }

    pub fn tokens(&self) -> usize {
        PER_MESSAGE + self.parts.iter().map(|part| part.tokens).sum::<usize>()
    }
}

impl Example<'_> {
    pub fn prompt_tokens(&self) -> usize {
        PER_ROW
            + self.tools.map_or(0, |tools| tools.tokens)
            + self.prompt.iter().map(Message::tokens).sum::<usize>()
    }

    pub fn tokens(&self) -> usize {
        self.prompt_tokens() + self.step.tokens()
    }
}

/// Makes a history well-formed. `trained` has the places of the steps under the loss, in order.
pub fn conversation<'a>(history: &[&Seen], trained: &[usize], parts: &'a Parts) -> Vec<Message<'a>> {
    let spoken =
        |seen: &&Seen| seen.message.role == Role::Tool || says_something(seen.message, parts.with_reasoning);
    let from_user = |seen: &&Seen| matches!(seen.message.role, Role::User | Role::Developer);
    let history: Vec<_> =
        history.iter().copied().filter(spoken).skip_while(|seen| !from_user(seen)).collect();

    let mut messages = Vec::new();
    for exchange in history.chunk_by(|_, next| next.message.role != Role::Assistant) {
        if let [step, rest @ ..] = exchange
            && step.message.role == Role::Assistant
        {
            let (part, trained) = (parts.message(step), trained.binary_search(&step.place).is_ok());
            merge(&mut messages, Message { trained, ..Message::new(Speaker::Assistant, part) });
            messages.extend(results(&part.calls, rest, parts));
        }
        for seen in exchange.iter().copied().filter(from_user) {
            merge(&mut messages, Message::new(Speaker::User, parts.message(seen)));
        }
    }
    messages
}

fn merge<'a>(messages: &mut Vec<Message<'a>>, message: Message<'a>) {
    match messages.last_mut() {
        Some(last) if last.speaker == message.speaker => {
            last.parts.extend(message.parts);
            last.trained &= message.trained;
        }
        _ => messages.push(message),
    }
}

/// One result for each call. A result that no call asked for is left out.
fn results<'a>(calls: &'a [Call], after: &[&Seen], parts: &'a Parts) -> Vec<Message<'a>> {
    let mut logged = HashMap::<_, VecDeque<_>>::new();
    for &seen in after {
        if let Some(outcome) = &seen.message.outcome {
            logged.entry(&outcome.call_id).or_default().push_back(seen);
        }
    }
    let result = |call: &'a Call| {
        let seen = logged.get_mut(&call.id).and_then(VecDeque::pop_front);
        let part = seen.map_or(Part::no_result(), |seen| parts.message(seen));
        Message { answers: Some(call), ..Message::new(Speaker::Tool, part) }
    };
    calls.iter().map(result).collect()
}
