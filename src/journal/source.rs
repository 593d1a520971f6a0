//! Who speaks in a user's message. Most are not from a user.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::model::Text;

/// Who asked for a turn, or steered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, TS)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Requester {
    User,
    /// The user, in a late answer to a question that the agent asked.
    Reply,
    Goal,
    Schedule,
    /// A parent agent or a teammate.
    Agent,
    Webhook,
    /// A plugin that dsh does not ship.
    Plugin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    Request(Requester),
    /// News of work in the background. It can wake the agent, but asks for nothing.
    Notice,
    /// What dsh tells the model of its surroundings.
    Context,
    /// A plugin's message, which is a request only if nothing else can have begun its turn.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Source {
    /// As format 4 names it. Earlier formats say `plugin`, and name the plugin beside it.
    pub kind: String,
    /// What sort of context it is, if its producer says: `instructions`, `snapshot` and so on.
    pub form: Option<String>,
}

impl Source {
    /// Renames as dsh does when it migrates a log.
    pub(super) fn new(kind: String, plugin: Option<String>, form: Option<String>) -> Self {
        let kind = match plugin.as_deref().filter(|_| kind == "plugin") {
            None => kind.strip_prefix("plugin:").unwrap_or(&kind).into(),
            Some("compact") => "compact-checkpoint".into(),
            Some("dsh-compaction-basic") => "compact-basic".into(),
            Some("tools-code-mode" | "tools-ptc") => "ptc-mode".into(),
            Some("@deepseek-ai/dsh-system-prompt") => "runtime-context".into(),
            Some(plugin) => plugin.into(),
        };
        Self { kind, form }
    }

    #[rustfmt::skip]
    pub fn voice(&self) -> Voice {
        match &*self.kind {
            "user" => Voice::Request(Requester::User),
            "user-question-reply" => Voice::Request(Requester::Reply),
            "goal" => Voice::Request(Requester::Goal),
            "schedule" => Voice::Request(Requester::Schedule),
            "coordinator" | "agent-message" | "team-message" => Voice::Request(Requester::Agent),
            "webhook" => Voice::Request(Requester::Webhook),

            "cordis-host-runner" | "subagent-report" | "subagent-settled" | "tool-jobs" => Voice::Notice,

            "agent-instructions" | "compact-basic" | "compact-checkpoint" | "hooks-claude-code"
            | "hooks-codex" | "model-selection" | "plan-mode" | "ptc-mode" | "repeat-tool-reminder"
            | "runtime-context" | "session-reference" | "skill-catalog" | "skill-invocation"
            | "time-context" | "tmux-context" | "tool-cordis" | "tool-goal" | "tool-registry"
            | "user-approval" | "working-directory" => Voice::Context,

            _ => match self.form.as_deref() {
                Some("instructions" | "catalog" | "snapshot" | "recall") => Voice::Context,
                _ => Voice::Unknown,
            },
        }
    }
}

#[derive(Deserialize)]
struct Reminder {
    reminder_prompt: Text,
}

#[derive(Deserialize)]
struct Reply {
    answers: Vec<ReplyAnswer>,
}

#[derive(Deserialize)]
struct ReplyAnswer {
    #[serde(default)]
    selected: Vec<Text>,
    custom: Option<Text>,
}

impl Requester {
    /// What was asked, without the frame that dsh puts around it for the model.
    pub fn unframe(self, text: String) -> String {
        fn field<'a, T: Deserialize<'a>>(text: &'a str, label: &str) -> Option<T> {
            serde_json::from_str(text.lines().find_map(|line| line.strip_prefix(label))?).ok()
        }
        let lines: Option<Vec<Text>> = match self {
            Self::Goal => field(&text, "Objective: ").map(|objective| vec![objective]),
            Self::Schedule => {
                field(&text, "reminder_prompt_json: ").map(|prompt| vec![prompt]).or_else(|| {
                    let batch: Vec<Reminder> = field(&text, "reminders_json: ")?;
                    Some(batch.into_iter().map(|reminder| reminder.reminder_prompt).collect())
                })
            }
            Self::Reply => field(&text, "").map(|Reply { answers }| {
                answers
                    .into_iter()
                    .flat_map(|answer| answer.selected.into_iter().chain(answer.custom))
                    .collect()
            }),
            Self::User | Self::Agent | Self::Webhook | Self::Plugin => None,
        };
        lines.map_or(text, |lines| lines.iter().map(|line| &**line).collect::<Vec<_>>().join("\n"))
    }
}
