//! A request for a dataset, with its defaults filled in.

use std::num::NonZeroUsize;

use super::redact::Redaction;
use crate::transfer::export::{ExportRequest, Format, Split, Steps, ToolArguments};

pub struct Options {
    pub format: Format,
    pub steps: Steps,
    pub turns: Option<NonZeroUsize>,
    pub max_tokens: Option<NonZeroUsize>,
    pub split: Option<Split>,
    pub reasoning: bool,
    pub tool_arguments: ToolArguments,
    pub metadata: bool,
    pub redaction: Option<Redaction>,
}

impl Options {
    pub fn of(request: &ExportRequest) -> Self {
        let ExportRequest { format, turns, max_tokens, split, reasoning, metadata, .. } = *request;
        let usual = if format == Format::Sft { ToolArguments::String } else { ToolArguments::Object };
        let (steps, tool_arguments) =
            (request.steps.unwrap_or(Steps::All), request.tool_arguments.unwrap_or(usual));
        let own: Vec<_> = request.redact.iter().map(|text| text.0.clone()).collect();
        let redaction = request.redacts().then(|| Redaction::new(&own, std::env::home_dir().as_deref()));
        Self { format, steps, turns, max_tokens, split, reasoning, tool_arguments, metadata, redaction }
    }
}
