//! When two steps answer the same prompt, and when they say the same.

use std::hash::Hash;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::context::Context;
use super::message::{Block, Message, Role};
use crate::model::{Id, wire};

/// Equal for equal things.
pub type Digest = u128;

/// It holds within one run, and is not to be stored.
pub fn digest(value: impl Hash) -> Digest {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// Sources that name the time, the model or the terminal, and so differ between two tries of one prompt.
const CIRCUMSTANCES: [&str; 4] = ["model-selection", "runtime-context", "time-context", "tmux-context"];

/// Equal for two steps that answer the same prompt: the same workspace, instructions, requests, replies and
/// results. The system prompt and the tools name the model, so like the circumstances they may differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prompt {
    pub workspace: Id,
    /// It is stored, so a change to what goes into it must empty the table `prompts`.
    pub digest: Digest,
}

impl Prompt {
    pub fn of(workspace: &Id, context: &Context) -> Self {
        let messages = context.messages.iter().filter(|seen| shapes_prompt(seen.message));
        let digests: Vec<_> = messages.map(|seen| seen.digest().to_be_bytes()).collect();
        Self { workspace: workspace.clone(), digest: xxh3_128(digests.as_flattened()) }
    }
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
        (&call.name, serde_json::from_str::<serde_json::Value>(arguments).map_err(|_| arguments).map(sorted))
    });
    // An image's id is a digest of it. Any other attachment is the same only in a fork's copy of the message.
    let attached = message.attachments().map(|block| match block {
        Block::Image { id: Some(id), .. } => Id::from(&**id),
        _ => message.id.clone(),
    });
    let attached: Vec<_> = attached.collect();
    let speaker = (message.role == Role::Assistant, message.role == Role::Tool);
    xxh3_128(wire::json(&(speaker, message.text(), calls.collect::<Vec<_>>(), attached)).as_bytes())
}

fn sorted(mut value: serde_json::Value) -> serde_json::Value {
    value.sort_all_objects();
    value
}

impl Message {
    /// The blocks that no text can stand for, such as images.
    pub fn attachments(&self) -> impl Iterator<Item = &Block> {
        self.blocks
            .iter()
            .filter(|it| matches!(it, Block::Image { .. } | Block::File { .. } | Block::Other(_)))
    }
}
