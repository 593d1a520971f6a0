//! The flags that stand for a JSON request. They are read as that JSON is, so that each rule is kept once.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser as OneOf;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strum::VariantNames;

use crate::Result;
use crate::model::{Category, Rating, wire};
use crate::review::Grouping;
use crate::transfer::export::{Format, Split, Steps, ToolArguments};

pub fn request<T: DeserializeOwned>(flags: &impl Serialize) -> Result<T> {
    wire::request(&wire::json(flags))
}

#[derive(Args)]
#[command(next_help_heading = "Places")]
pub struct HomeFlags {
    /// The dsh home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// The database, if the plugin's `path` is set [default: local-feedback/feedback.sqlite3 in the home]
    #[arg(long, global = true, value_name = "FILE")]
    pub database: Option<PathBuf>,
    /// The folder of session logs [default: sessions in the home]
    #[arg(long, global = true, value_name = "DIR")]
    pub sessions: Option<PathBuf>,
    /// Who the history says made a change [default: the OS user]
    #[arg(long, global = true, value_name = "NAME")]
    pub actor: Option<String>,
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
#[command(next_help_heading = "Filters")]
pub struct FilterFlags {
    #[arg(long, value_parser = OneOf::new(Rating::VARIANTS))]
    rating: Option<String>,
    #[arg(long, value_parser = OneOf::new(Category::VARIANTS))]
    category: Option<String>,
    /// The model that answered
    #[arg(long)]
    model: Option<String>,
    /// The provider of that model
    #[arg(long)]
    provider: Option<String>,
    /// The session's working directory
    #[arg(long, value_name = "DIR", value_parser = absolute_workspace)]
    pub workspace: Option<String>,
    /// One session's id
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// One rater's ratings; '' is yours
    #[arg(long, value_name = "NAME")]
    rater: Option<String>,
    /// Only answers on which raters disagree
    #[arg(long)]
    disputed: bool,
    /// Only ratings with a note
    #[arg(long)]
    has_note: bool,
    /// First rated on or after this date or time; also today, yesterday, 24h, 7d, 2w
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// First rated on or before it; a bare date includes the whole day
    #[arg(long, value_name = "WHEN")]
    until: Option<String>,
    /// A #word of the note, in any case
    #[arg(long)]
    tag: Option<String>,
    /// Text that the note contains, literally and in any case
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Text in the note, the request, the answer or a call's arguments, literally and in any case
    #[arg(long, value_name = "TEXT")]
    mentions: Option<String>,
    /// A tool that the turn called
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// The IANA zone in which days are counted [default: the system's]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
}

#[derive(Args, Serialize)]
pub struct CompareFlags {
    #[command(flatten)]
    pub filter: FilterFlags,
}

#[derive(Args, Serialize)]
pub struct StatsFlags {
    /// What to group by; a week starts on Monday
    #[arg(long, default_value = "model", value_parser = OneOf::new(Grouping::VARIANTS))]
    pub by: String,
    #[command(flatten)]
    pub filter: FilterFlags,
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExportFlags {
    /// jsonl has every field and revision, stock is dsh 0.1's sidecar, and kto, sft and dpo are for training
    #[arg(long, default_value = "jsonl", value_parser = OneOf::new(Format::VARIANTS))]
    format: String,
    /// Learn from all steps of a rated turn, or from the rated message alone [default: all]
    #[arg(long, value_name = "WHICH", value_parser = OneOf::new(Steps::VARIANTS))]
    steps: Option<String>,
    /// Keep only the last N turns that a person or a goal began
    #[arg(long, value_name = "N")]
    turns: Option<NonZeroUsize>,
    /// Drop earlier turns until a row fits in N tokens, by an estimate that errs high
    #[arg(long, value_name = "N")]
    max_tokens: Option<NonZeroUsize>,
    /// One side of a stable split of the sessions, about nine to one
    #[arg(long, value_name = "SIDE", value_parser = OneOf::new(Split::VARIANTS))]
    split: Option<String>,
    /// Include the model's reasoning
    #[arg(long)]
    reasoning: bool,
    /// How a tool call's arguments are written [default: string for sft, else object]
    #[arg(long, value_name = "AS", value_parser = OneOf::new(ToolArguments::VARIANTS))]
    tool_arguments: Option<String>,
    /// Add the ids that lead from a row back to its rating
    #[arg(long)]
    metadata: bool,
    /// Remove this text too; may be repeated
    #[arg(long, value_name = "TEXT")]
    redact: Vec<String>,
    /// Leave secrets and the home folder in
    #[arg(long, conflicts_with = "redact")]
    no_redact: bool,
    #[command(flatten)]
    filter: FilterFlags,
}

/// At a shell, `.` and `src/` name workspaces too.
pub fn absolute_workspace(dir: &str) -> std::io::Result<String> {
    let path = PathBuf::from(dir);
    let absolute = if path.is_relative() { path.canonicalize().unwrap_or(path) } else { path };
    Ok(absolute.components().as_path().to_string_lossy().into_owned())
}
