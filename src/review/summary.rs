//! What a turn did and what it cost, in a line.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;
use serde_with::skip_serializing_none;
use ts_rs::TS;

use crate::journal::{Action, ActionKind, Turn};

/// What a turn cost. What the log does not say is absent.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Figures {
    /// How many times the model replied.
    pub steps: usize,
    /// Summed over the steps, cached tokens included.
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    pub seconds: Option<f64>,
}

impl Figures {
    pub fn of(turn: &Turn) -> Self {
        let (input_tokens, output_tokens) = turn.usage().map(|usage| (usage.input, usage.output)).unzip();
        let seconds = turn.duration.map(|millis| millis as f64 / 1000.0);
        Self { steps: turn.steps.len(), input_tokens, output_tokens, seconds }
    }
}

/// A turn's actions in a line.
#[derive(Debug, Serialize, TS)]
pub struct Summary {
    /// In English, such as `read 3, edited src/a.rs, ran 2 (1 failed)`. Empty if there were none.
    pub text: String,
    /// The same, to be put in any language.
    pub parts: Vec<SummaryPart>,
}

/// The actions of one kind.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct SummaryPart {
    pub kind: ActionKind,
    /// Of calls; for edits, of the files that were changed.
    pub count: usize,
    /// How many calls failed.
    pub failed: usize,
    /// The file, if one was edited, or the tool, if all the `other` calls were to one.
    pub name: Option<String>,
}

/// A path in the workspace, without the part that all of them share.
pub(super) fn within<'a>(workspace: &str, path: &'a str) -> &'a str {
    let relative = Path::new(path).strip_prefix(workspace).ok().and_then(Path::to_str);
    relative.filter(|relative| !relative.is_empty() && !workspace.is_empty()).unwrap_or(path)
}

impl Summary {
    pub fn of(turn: &Turn, workspace: &str) -> Self {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        turn.actions().for_each(|action| kinds.entry(action.kind()).or_default().push(action));
        let parts: Vec<_> =
            kinds.iter().map(|(kind, actions)| SummaryPart::of(*kind, actions, workspace)).collect();
        Self { text: parts.iter().join(", "), parts }
    }
}

impl SummaryPart {
    fn of(kind: ActionKind, actions: &[&Action], workspace: &str) -> Self {
        let files = |action: &&Action| {
            action.hunks().iter().map(|hunk| within(workspace, &hunk.path).to_owned()).collect::<Vec<_>>()
        };
        let names: BTreeSet<String> = match kind {
            ActionKind::Edit => actions.iter().flat_map(files).collect(),
            ActionKind::Other => actions.iter().map(|action| action.call.name.clone()).collect(),
            ActionKind::Read | ActionKind::Search | ActionKind::Run => BTreeSet::new(),
        };
        Self {
            kind,
            count: if kind == ActionKind::Edit { names.len() } else { actions.len() },
            failed: actions.iter().filter(|action| action.failed()).count(),
            name: names.into_iter().exactly_one().ok(),
        }
    }
}

impl fmt::Display for SummaryPart {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { kind, count, failed, name } = self;
        match (kind, name) {
            (ActionKind::Read, _) => write!(f, "read {count}"),
            (ActionKind::Search, _) => write!(f, "searched {count}"),
            (ActionKind::Edit, Some(file)) => write!(f, "edited {file}"),
            (ActionKind::Edit, None) => write!(f, "edited {count} files"),
            (ActionKind::Run, _) => write!(f, "ran {count}"),
            (ActionKind::Other, Some(tool)) => write!(f, "used {tool}"),
            (ActionKind::Other, None) => write!(f, "made {count} other calls"),
        }?;
        if *failed > 0 { write!(f, " ({failed} failed)") } else { Ok(()) }
    }
}
