//! Leaves out whole earlier turns: those beyond `--turns`, and then as many as `--max-tokens` needs.

use super::example::{Example, Message, Speaker, conversation};
use super::omission::Omission;
use super::options::Options;
use super::part::{Part, Parts};
use crate::journal::{Context, Role, Seen};

/// Each of these messages adds to those before it, so all are kept.
const INSTRUCTIONS: &str = "agent-instructions";
/// Each of these supersedes the last of its kind.
const SNAPSHOTS: [&str; 2] = ["runtime-context", "skill-catalog"];

/// The longest example of a step that the options allow. `trained` has the places of the steps under the
/// loss, and room is kept for a `rival` to take the step's place.
pub fn example<'a>(
    context: &Context,
    step: &'a Part,
    trained: &[usize],
    rival: Option<&Message>,
    parts: &'a Parts,
    options: &Options,
) -> Result<Example<'a>, Omission> {
    let tools = context.tools.map(|tools| parts.tools(tools)).transpose();
    let tools = tools.map_err(|problem| Omission::unsupported(format!("its tool definitions: {problem}")))?;
    let step = Message::trained(step);
    let from = |start: usize| {
        let system = context.system.map(|prompt| Message::new(Speaker::System, parts.system(prompt)));
        let history = conversation(&history_from(&context.messages, start), trained, parts);
        Example { tools, prompt: system.into_iter().chain(history).collect(), step: step.clone() }
    };
    let reply = step.tokens().max(rival.map_or(0, Message::tokens));
    let length = |start: usize| from(start).prompt_tokens() + reply;

    let starts = starts(context, options);
    let Some(limit) = options.max_tokens else { return Ok(from(starts[0])) };
    match starts.get(starts.partition_point(|&start| length(start) > limit.get())) {
        Some(&start) => Ok(from(start)),
        None => Err(Omission::too_long(length(starts[starts.len() - 1]), limit.get())),
    }
}

/// Where the history may start, earliest first. There is always one place.
fn starts(context: &Context, options: &Options) -> Vec<usize> {
    let messages = &context.messages;
    let start_of = |turn| messages.partition_point(|seen| seen.turn < turn);
    let mut starts: Vec<_> =
        messages.iter().filter(|seen| seen.opens_turn).map(|seen| start_of(seen.turn)).collect();
    match options.turns.and_then(|turns| starts.len().checked_sub(turns.get())) {
        Some(beyond) => drop(starts.drain(..beyond)),
        None => starts.insert(0, 0),
    }
    // The step's own turn may have been begun by something else, such as a schedule.
    let own = start_of(context.step.turn);
    if messages.get(own).is_some_and(|first| first.message.role == Role::User) {
        starts.push(own);
    }
    starts.dedup();
    starts
}

/// The messages from `start` on, after those of earlier turns that still hold.
fn history_from<'a>(messages: &[&'a Seen<'a>], start: usize) -> Vec<&'a Seen<'a>> {
    let (earlier, kept) = messages.split_at(start);
    let opening = kept.iter().take_while(|seen| seen.message.role != Role::Assistant);
    let before_first_step = &messages[..start + opening.count()];
    let current = SNAPSHOTS.map(|kind| {
        before_first_step.iter().rfind(|seen| seen.message.source.kind == kind).map(|seen| seen.place)
    });
    let holds =
        |seen: &&&Seen| seen.message.source.kind == INSTRUCTIONS || current.contains(&Some(seen.place));
    earlier.iter().filter(holds).chain(kept).copied().collect()
}
