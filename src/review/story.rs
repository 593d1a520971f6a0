//! A turn in order, as `show` and the page tell it.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;
use serde_with::skip_serializing_none;
use similar::{ChangeTag, TextDiff};
use ts_rs::TS;

use super::summary::within;
use crate::journal::{Action, ActionKind, Hunk, Requester, Turn};

const EXCERPT_CHARS: usize = 4000;
const DIFF_LINES: usize = 400;
/// After this a diff is still right, but no longer the shortest.
pub(super) const DIFF_TIME: Duration = Duration::from_millis(200);

/// All that led to an answer.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "Turn", optional_fields)]
pub struct Story {
    /// In order. The answer's own text is not among them.
    pub items: Vec<TurnItem>,
    /// The kind of notice that began a turn which nobody asked for, such as `subagent-settled`.
    pub woken_by: Option<String>,
    /// Why the turn ended, in dsh's word, such as `completed`. Absent if it went on after this answer.
    pub ending: Option<String>,
    /// The token limit ended the answer.
    pub cut_off: bool,
    /// The user stopped the answer.
    pub interrupted: bool,
}

#[derive(Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum TurnItem {
    Request {
        from: Requester,
        text: String,
    },
    /// A request that came while the agent was at work.
    Steer {
        from: Requester,
        text: String,
    },
    /// What the agent said on the way.
    Text {
        text: String,
    },
    Action(TurnAction),
}

/// A call and what came of it.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct TurnAction {
    pub tool: String,
    pub kind: ActionKind,
    /// The path, the command or whatever else the call is about.
    pub argument: Option<String>,
    /// As the model wrote them.
    pub arguments: Excerpt,
    /// The tool reported an error, or the command exited with one.
    pub failed: bool,
    /// Made by the program that an earlier call ran.
    pub nested: bool,
    /// Absent if the log has none.
    pub result: Option<Excerpt>,
    pub diffs: Vec<Diff>,
}

/// The start of a text that may be long.
#[derive(Debug, Serialize, TS)]
pub struct Excerpt {
    pub text: String,
    /// How many characters were cut from its end.
    pub omitted: usize,
}

/// What one call changed in one file.
#[derive(Debug, Serialize, TS)]
pub struct Diff {
    pub path: String,
    pub added: usize,
    pub removed: usize,
    /// Each starts with `+`, `-` or a space. A line `@@` parts two places in the file.
    pub lines: Vec<String>,
    /// How many lines were cut from the end.
    pub omitted: usize,
}

impl Story {
    /// Unless it is to be `full`, long arguments, results and diffs are cut.
    pub fn of(turn: &Turn, workspace: &str, full: bool) -> Self {
        let mut items = Vec::new();
        for (number, step) in turn.steps.iter().enumerate() {
            items.extend(step.requests.iter().map(|request| match number {
                0 => TurnItem::Request { from: request.from, text: request.text() },
                _ => TurnItem::Steer { from: request.from, text: request.text() },
            }));
            let text = step.message.text();
            if number + 1 < turn.steps.len() && !text.trim().is_empty() {
                items.push(TurnItem::Text { text });
            }
            items.extend(
                step.actions.iter().map(|action| TurnItem::Action(TurnAction::of(action, workspace, full))),
            );
        }
        Self {
            items,
            woken_by: turn.woken_by.map(Into::into),
            ending: turn.ending.map(Into::into),
            cut_off: turn.last_step().cut_off,
            interrupted: turn.last_step().message.interrupted,
        }
    }
}

impl TurnAction {
    fn of(action: &Action, workspace: &str, full: bool) -> Self {
        let (chars, lines) = if full { (usize::MAX, usize::MAX) } else { (EXCERPT_CHARS, DIFF_LINES) };
        let (kind, hunks) = (action.kind(), action.hunks());
        let argument = action.call.main_argument().map(|argument| match kind {
            ActionKind::Read | ActionKind::Edit => within(workspace, &argument).to_owned(),
            ActionKind::Search | ActionKind::Run | ActionKind::Other => argument,
        });
        Self {
            tool: action.call.name.clone(),
            kind,
            argument: argument.map(|argument| Excerpt::of(argument, chars).with_ellipsis()),
            arguments: Excerpt::of(action.call.arguments.clone(), chars),
            failed: action.failed(),
            nested: action.nested,
            result: action.result().map(|result| Excerpt::of(result, chars)),
            diffs: hunks
                .chunk_by(|a, b| a.path == b.path)
                .map(|hunks| Diff::of(hunks, workspace, lines))
                .collect(),
        }
    }
}

impl Excerpt {
    pub fn of(mut text: String, max_chars: usize) -> Self {
        let cut = text.char_indices().nth(max_chars).map_or(text.len(), |(cut, _)| cut);
        let omitted = text[cut..].chars().count();
        text.truncate(cut);
        Self { text, omitted }
    }

    pub fn with_ellipsis(self) -> String {
        if self.omitted > 0 { self.text + "…" } else { self.text }
    }
}

impl Diff {
    /// `hunks` are of one file, and not empty.
    fn of(hunks: &[Hunk], workspace: &str, max_lines: usize) -> Self {
        let mut lines: Vec<_> = Itertools::intersperse(hunks.iter().map(changes), vec!["@@".into()]).concat();
        let count = |sign| lines.iter().filter(|line| line.starts_with(sign)).count();
        let (added, removed, omitted) = (count('+'), count('-'), lines.len().saturating_sub(max_lines));
        lines.truncate(max_lines);
        Self { path: within(workspace, &hunks[0].path).into(), added, removed, lines, omitted }
    }
}

fn changes(hunk: &Hunk) -> Vec<String> {
    let old: Vec<_> = hunk.old_text.as_deref().unwrap_or_default().lines().collect();
    let new: Vec<_> = hunk.new_text.lines().collect();
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_slices(&old, &new);
    let line = |tag: ChangeTag, text: &str| format!("{tag}{text}");
    diff.iter_all_changes().map(|change| line(change.tag(), change.value())).collect()
}
