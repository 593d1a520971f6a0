//! What an export can be asked for.

use std::num::NonZeroUsize;

use serde::Deserialize;
use strum::VariantNames;
use ts_rs::TS;

use crate::model::{Filter, Text};
use crate::{Fault, Result};

/// `jsonl` and `stock` hold ratings, `csv` also their turns, and `kto`, `sft` and `dpo` are for training.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, VariantNames, strum::Display)]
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

/// How a call's `arguments` are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ToolArguments {
    Object,
    String,
}

/// Which steps are learnt from: `all` of a turn's up to the rated message, or the `last` alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Steps {
    All,
    Last,
}

/// About nine sessions in ten are in `train`, each with its forks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Split {
    Train,
    Validation,
}

/// Asks for a file. The options are for `kto`, `sft` and `dpo`, and those of redaction for `csv` too.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ExportRequest {
    pub format: Format,
    /// `all` by default.
    pub steps: Option<Steps>,
    /// Keeps only this many turns that a person or a goal began, and the workspace's instructions.
    pub turns: Option<NonZeroUsize>,
    /// Drops whole earlier turns until a row fits, by an estimate that errs high.
    pub max_tokens: Option<NonZeroUsize>,
    pub split: Option<Split>,
    /// Includes the model's reasoning.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub reasoning: bool,
    /// By default `string` for `sft`, and otherwise `object`.
    pub tool_arguments: Option<ToolArguments>,
    /// Adds the ids that lead from a row back to its rating.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub metadata: bool,
    /// Texts to remove beside the secrets.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub redact: Vec<Text>,
    /// Leaves secrets and the home folder in.
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub no_redact: bool,
    #[serde(default)]
    #[ts(as = "Option<_>")]
    pub filter: Filter,
}

impl Format {
    pub fn is_dataset(self) -> bool {
        matches!(self, Self::Kto | Self::Sft | Self::Dpo)
    }
}

impl ExportRequest {
    pub fn redacts(&self) -> bool {
        !self.no_redact && !matches!(self.format, Format::Jsonl | Format::Stock)
    }

    /// Refuses an option that would do nothing, where its user might think that it had.
    pub fn check(&self) -> Result<()> {
        let Self { format, redact, .. } = self;
        let for_datasets = [
            ("steps", self.steps.is_some()),
            ("maxTokens", self.max_tokens.is_some()),
            ("split", self.split.is_some()),
            ("metadata", self.metadata),
        ];
        let problem = match for_datasets.into_iter().find(|(_, given)| *given && !format.is_dataset()) {
            Some((option, _)) => format!("{option}: it is for kto, sft and dpo, not {format}"),
            None if redact.is_empty() => return Ok(()),
            None if self.no_redact => "redact: redaction was also turned off".into(),
            None if !self.redacts() => format!("redact: {format} holds ratings exactly as they are stored"),
            None if redact.iter().any(|text| text.trim().is_empty()) => "redact: a text is blank".into(),
            None => return Ok(()),
        };
        Err(Fault::Invalid(problem))
    }
}
