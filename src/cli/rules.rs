//! `rule add`, `rule list` and `rule remove`.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser as OneOf;
use clap::{Args, Subcommand};
use console::Style;
use itertools::Itertools;
use jiff::tz::TimeZone;
use serde::Serialize;
use serde_json::json;
use strum::VariantNames;

use super::args::request;
use super::terminal::{cells, counted, local_time, or_dash, word};
use super::{Exit, Terminal, now};
use crate::Result;
use crate::review::Review;
use crate::review::rules::{self, Asker, Frequency, Rule, RuleChanges, RuleFile, RuleList, RuleRefusal};

const MAX_RECURRING: usize = 5;

#[derive(Subcommand, Serialize)]
#[serde(untagged)]
pub enum RuleCommand {
    /// Write a rule, which dsh sends to the model with every request
    Add {
        /// One instruction
        text: String,
        /// The complaint that it answers, so that `rule list` can tell whether it worked
        #[arg(long)]
        tag: Option<String>,
        /// local is AGENTS.local.md, shared is AGENTS.md, and home is the dsh home's AGENTS.md
        #[arg(long, default_value = "local", value_parser = OneOf::new(RuleFile::VARIANTS))]
        file: String,
        #[command(flatten)]
        #[serde(flatten)]
        flags: ChangeFlags,
    },
    /// List the rules, with how often each one's complaint came before it and since
    List(WorkspaceFlag),
    /// Remove one rule, or all that have a tag
    Remove {
        /// From the first column of `rule list`
        #[arg(required_unless_present = "tag", conflicts_with = "tag")]
        number: Option<usize>,
        /// Remove every rule with this tag
        #[arg(long)]
        tag: Option<String>,
        /// Leave the other files alone
        #[arg(long, value_parser = OneOf::new(RuleFile::VARIANTS))]
        file: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        flags: ChangeFlags,
    },
}

#[derive(Args, Serialize)]
pub struct WorkspaceFlag {
    /// The workspace [default: this folder]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
}

#[derive(Args, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeFlags {
    #[command(flatten)]
    #[serde(flatten)]
    workspace: WorkspaceFlag,
    /// Print the change without making it
    #[arg(long)]
    dry_run: bool,
}

pub fn run(command: &RuleCommand, home: PathBuf, review: &Review, terminal: &Terminal) -> Result<Exit> {
    let asker = Asker::User { home };
    let outcome = match command {
        RuleCommand::List(_) => {
            rules::list(&asker, review, &request(command)?)?.map(|list| print_list(&list, terminal))
        }
        RuleCommand::Add { flags, .. } => rules::add(&asker, &request(command)?, now())?.map(|done| {
            let words = "Added. dsh sends it to the model with every request.";
            print_changes(&done, flags.dry_run, words, terminal)
        }),
        RuleCommand::Remove { flags, .. } => rules::remove(&asker, &request(command)?)?.map(|done| {
            let count = done.changes.iter().map(|change| change.rules.len() as u64).sum();
            let words = format!(
                "Removed {}. A session under way still has the old text in its history.",
                counted(count, "rule")
            );
            print_changes(&done, flags.dry_run, &words, terminal)
        }),
    };
    outcome.unwrap_or_else(|refusal| {
        terminal.fail((&refusal).into(), &refusal.to_string());
        Ok(if refusal == RuleRefusal::RuleNotFound { Exit::NotFound } else { Exit::Failed })
    })
}

fn print_changes(done: &RuleChanges, dry_run: bool, words: &str, terminal: &Terminal) -> Result<Exit> {
    if terminal.json {
        return terminal.print_json(&done.changes).map(|()| Exit::Done);
    }
    for change in &done.changes {
        terminal.print_styled(&change.path, &Style::new().bold())?;
        for line in change.diff.lines() {
            let style = match line.chars().next() {
                Some('+') => Style::new().green(),
                Some('-') => Style::new().red(),
                _ => Style::new().dim(),
            };
            terminal.print_styled(line, &style)?;
        }
    }
    terminal.remark(match (done.changes.is_empty(), dry_run) {
        (true, _) => "The file has that rule already.",
        (_, true) => "Nothing was changed. What this file holds goes to the model with every request.",
        _ => words,
    });
    Ok(Exit::Done)
}

fn print_list(list: &RuleList, terminal: &Terminal) -> Result<Exit> {
    if terminal.json {
        terminal.print_json(&list.rules)?;
    } else if list.rules.is_empty() {
        terminal.remark("No rules yet. Write one with `rule add TEXT`.");
    } else {
        let heading = cells(["NO", "FILE", "TAG", "ADDED", "BEFORE", "SINCE", "RULE"]);
        terminal.print_table(&[heading].into_iter().chain(list.rules.iter().map(row)).collect_vec())?;
        if list.rules.iter().any(|rule| rule.effect.is_some()) {
            terminal.remark("BEFORE and SINCE count dislikes with the tag, out of the rated turns.");
        }
    }
    if let Some(count @ 1..) = list.rules.iter().filter_map(|rule| Some(rule.effect.as_ref()?.undated)).max()
    {
        let words = format!("{} left out: the log is gone or unreadable.", counted(count as u64, "rating"));
        terminal.remark_as(json!({ "undated": count }), &words);
    }
    if !list.recurring.is_empty() {
        let commonest = list.recurring.iter().take(MAX_RECURRING);
        let tags = commonest.map(|it| format!("{} ({})", it.tag, it.complaints)).join(", ");
        terminal
            .remark_as(json!({ "recurring": list.recurring }), &format!("Recurring, with no rule: {tags}"));
    }
    for problem in &list.problems {
        terminal.remark_as(json!({ "problem": problem }), problem);
    }
    Ok(Exit::attention_if(!list.problems.is_empty()))
}

fn row(Rule { number, file, entry, effect, .. }: &Rule) -> Vec<String> {
    let often = |it: &Frequency| format!("{} of {}", it.complaints, it.rated);
    let cells = [
        Some(number.to_string()),
        Some(word(file)),
        entry.tag.as_ref().map(ToString::to_string),
        entry.added_at.map(|at| local_time(at, &TimeZone::system(), "%F")),
        effect.as_ref().map(|effect| often(&effect.before)),
        effect.as_ref().map(|effect| often(&effect.since)),
        Some(entry.text.clone()),
    ];
    cells.map(|cell| or_dash(cell.as_deref())).into()
}
