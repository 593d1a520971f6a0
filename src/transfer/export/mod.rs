//! Ratings out. An export reads one snapshot, and accounts for every rating that it selected.

pub mod files;
mod output;

use std::num::NonZeroUsize;

use serde::Deserialize;
use ts_rs::TS;

pub use self::output::*;
use crate::host::Logs;
use crate::model::{Filter, Selection};
use crate::store::Snapshot;

/// `jsonl`, `csv` and `stock` hold ratings; `kto`, `sft` and `dpo` hold conversations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[ts(rename = "ExportFormat")]
pub enum Format {
    Jsonl,
    Csv,
    Stock,
    Kto,
    Sft,
    Dpo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, TS, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ToolArguments {
    #[default]
    Object,
    String,
}

/// Asks for a file.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ExportRequest {
    pub format: Format,
    /// Keeps only this many turns of each conversation, the rated one included.
    pub turns: Option<NonZeroUsize>,
    /// Includes the model's reasoning.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub reasoning: bool,
    /// How `kto` and `dpo` write a tool call's arguments; `object` by default.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub tool_arguments: ToolArguments,
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub filter: Filter,
}

/// The ratings that an export selected.
pub struct Source<'a> {
    pub logs: &'a Logs,
    pub snapshot: Snapshot<'a>,
    pub selection: Selection,
}
