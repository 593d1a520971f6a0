//! When two steps answer the same prompt, and when they say the same.

use std::hash::Hash;

use xxhash_rust::xxh3::Xxh3Default;

use super::context::Context;
use super::message::{Block, Message, Role};
use crate::model::Id;

/// Equal for equal things. It holds within one run, and is never stored.
pub type Digest = u128;

/// Sources that name the time, the model or the terminal, and so differ between two tries of one prompt.
const CIRCUMSTANCES: [&str; 4] = ["model-selection", "runtime-context", "time-context", "tmux-context"];

pub fn digest(value: impl Hash) -> Digest {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// Equal for two steps that answer the same prompt: the same workspace, instructions, requests, replies and
/// results. The system prompt and the tools name the model, so like the circumstances they may differ.
pub fn same_prompt(workspace: &Id, context: &Context) -> Digest {
    let messages = context.messages.iter().filter(|seen| shapes_prompt(seen.message));
    digest((workspace, messages.map(|seen| seen.digest()).collect::<Vec<_>>()))
}

fn shapes_prompt(message: &Message) -> bool {
    let says = |block: &Block| matches!(block, Block::Call(_)) || block.shown().is_some();
    !CIRCUMSTANCES.contains(&&*message.source.kind)
        && (message.role == Role::Tool || message.blocks.iter().any(says))
}

/// Equal for two messages that say the same, whatever their reasoning, their ids and their JSON's spelling.
pub(super) fn said(message: &Message) -> Digest {
    let calls = message.calls().map(|call| {
        let arguments = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        (&call.name, serde_json::from_str::<serde_json::Value>(arguments).map_err(|_| arguments))
    });
    // Nothing tells that two attachments are the same, unless one message is a fork's copy of the other.
    let attached = message.attachment().map(|_| &message.id);
    digest((message.role as u8, message.text(), calls.collect::<Vec<_>>(), attached))
}

impl Message {
    /// The first block that no text can stand for, such as an image.
    pub fn attachment(&self) -> Option<&Block> {
        self.blocks.iter().find(|it| matches!(it, Block::Image { .. } | Block::File { .. } | Block::Other(_)))
    }
}
