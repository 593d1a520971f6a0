//! What the calls on rules take and give.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::effect::{Effect, Recurring};
use super::{Entry, RuleFile};
use crate::model::{Millis, Tag, Text};

/// Asks for the rules that hold in a workspace.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ListRulesRequest {
    /// By default the current folder. Through a host it must be one of the host's workspaces, and
    /// without it only the home's file is used.
    pub workspace: Option<PathBuf>,
}

/// Writes a rule, which dsh then sends to the model with every request.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct AddRuleRequest {
    /// One instruction, of at most 4,096 bytes. Line breaks become spaces.
    pub text: Text,
    /// The complaint that it answers.
    pub tag: Option<Tag>,
    /// By default `local`.
    pub file: Option<RuleFile>,
    /// As for `listRules`.
    pub workspace: Option<PathBuf>,
    /// By default now. With a dry run's, exactly what that showed is written.
    pub added_at: Option<Millis>,
    /// Gives the change without making it.
    pub dry_run: Option<bool>,
    /// A dry run's `version`. The call is refused if the file has changed since.
    pub if_version: Option<String>,
}

/// Removes one rule by its number, or all that have a tag.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct RemoveRuleRequest {
    pub number: Option<usize>,
    pub tag: Option<Tag>,
    /// Leaves the other files alone.
    pub file: Option<RuleFile>,
    /// As for `listRules`.
    pub workspace: Option<PathBuf>,
    /// Gives the change without making it.
    pub dry_run: Option<bool>,
    /// The `version` of a list or a dry run. The call is refused if a file has changed since.
    pub if_version: Option<String>,
}

#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct Rule {
    /// From 1, through the local, the shared and the home's file.
    pub number: usize,
    pub file: RuleFile,
    pub path: String,
    #[serde(flatten)]
    pub entry: Entry,
    /// For a rule with a tag and a date: in its workspace, or for the home's, in all.
    pub effect: Option<Effect>,
}

#[derive(Debug, Serialize, TS)]
pub struct RuleList {
    pub rules: Vec<Rule>,
    /// The workspace's complaints that recur and have no rule, commonest first.
    pub recurring: Vec<Recurring>,
    /// Why a file was left out, such as a link that leaves the workspace.
    pub problems: Vec<String>,
    pub version: String,
}

/// What was done, or in a dry run, what would be.
#[derive(Debug, Serialize, TS)]
pub struct RuleChanges {
    /// Empty if the file has that rule already.
    pub changes: Vec<RuleChange>,
    /// Of what the files held before.
    pub version: String,
}

#[derive(Debug, Serialize, TS)]
pub struct RuleChange {
    pub file: RuleFile,
    /// Where a link leads, if the file is one.
    pub path: String,
    /// Those added or removed.
    pub rules: Vec<Entry>,
    /// The hunks of a unified diff.
    pub diff: String,
}

/// Why nothing was changed.
#[derive(Debug, PartialEq, Eq, Serialize, TS, thiserror::Error, strum::IntoStaticStr)]
#[serde(tag = "code", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RuleRefusal {
    #[error("that folder is not one of the host's workspaces")]
    WorkspaceUnknown,
    #[error("there is no such rule; see `rule list`")]
    RuleNotFound,
    #[error("the file was edited meanwhile, so nothing was written; try again")]
    FileChanged,
}
