//! `import`, `restore`, `backup`, `check` and `prune`.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use super::args::{absolute_workspace, request};
use super::terminal::{counted, word};
use super::{Exit, Terminal};
use crate::Result;
use crate::home::{CheckReport, ImportRequest, Upkeep};
use crate::store::merge::Tally;
use crate::transfer::import::{Problem, Report};
use crate::transfer::orphans::{Finding, Findings};

#[derive(clap::Args)]
pub struct ImportArgs {
    file: Option<PathBuf>,
    /// Keep the file's own ratings under this name [default: whoever made them]
    #[arg(long, value_name = "NAME", requires = "file", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    rater: Option<String>,
    /// Take them as yours
    #[arg(long, requires = "file", conflicts_with = "rater")]
    mine: bool,
}

#[derive(clap::Args, Serialize)]
pub struct PruneArgs {
    /// Erase them
    #[arg(long)]
    yes: bool,
    /// Only this session's, even if the logs look misplaced
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this workspace's, even if the logs look misplaced
    #[arg(long, value_name = "DIR", value_parser = absolute_workspace)]
    workspace: Option<String>,
}

pub async fn import(
    upkeep: Upkeep<'_>,
    ImportArgs { file, rater, mine }: ImportArgs,
    terminal: &Terminal,
) -> Result<Exit> {
    let rater = if mine { Some("".into()) } else { rater.as_deref().map(Into::into) };
    let report = upkeep.import(ImportRequest { file, rater }, &terminal.progress("Importing")).await?;
    conclude_merge(&report, terminal)
}

pub async fn restore(upkeep: Upkeep<'_>, file: &Path, terminal: &Terminal) -> Result<Exit> {
    let report = upkeep.restore(file, &terminal.progress("Restoring")).await?;
    conclude_merge(&report, terminal)
}

fn conclude_merge(report: &Report, terminal: &Terminal) -> Result<Exit> {
    let Report {
        tally: Tally { added, updated, deleted, unchanged, raters },
        ignored,
        skipped,
        problems,
        ..
    } = report;
    for Problem { source, reason } in problems.iter().filter(|_| !terminal.json) {
        terminal.remark(&format!("skipped {source}: {reason}"));
    }
    let mut words = format!(
        "{added} added, {updated} updated, {deleted} deleted, {unchanged} unchanged, {ignored} ignored, {skipped} skipped."
    );
    if !raters.is_empty() {
        let theirs = raters.iter().map(|(rater, count)| format!("{count} by {rater:?}")).join(", ");
        let yours = (added + updated + unchanged).saturating_sub(raters.values().sum());
        words += &format!("\nRaters: {theirs}, {yours} by you.");
    }
    terminal.conclude(report, &words).map(|()| Exit::attention_if(*skipped > 0))
}

pub fn backup(upkeep: Upkeep, file: &Path, terminal: &Terminal) -> Result<Exit> {
    let report = upkeep.backup(file)?;
    let words = format!("Backed up {} to {}.", counted(report.ratings, "rating"), report.file);
    terminal.conclude(report, &words).map(|()| Exit::Done)
}

pub fn check(upkeep: Upkeep, terminal: &Terminal) -> Result<Exit> {
    let report = upkeep.check(&terminal.progress("Checking"))?;
    if let Some(damage @ [_, ..]) = report.damage.as_deref() {
        let words =
            format!("The database is damaged; move it aside and restore a backup.\n{}", damage.join("\n"));
        return terminal.conclude(&report, &words).map(|()| Exit::Failed);
    }
    conclude_check(&report, "The database is sound.", terminal)?;
    Ok(Exit::attention_if(!(report.findings.orphans.is_empty() && report.findings.unreadable.is_empty())))
}

pub async fn prune(upkeep: Upkeep<'_>, args: PruneArgs, terminal: &Terminal) -> Result<Exit> {
    let report = upkeep.prune(request(&args)?, &terminal.progress("Checking")).await?;
    let verdict = match &report.doubt {
        Some(doubt) => format!("Nothing was erased, and --yes would refuse: {doubt}"),
        None if args.yes || report.findings.orphans.is_empty() => {
            format!("Erased {}.", report.erased.unwrap_or(0))
        }
        None => "Nothing was erased; add --yes to erase those that are gone.".into(),
    };
    conclude_check(&report, &verdict, terminal).map(|()| Exit::Done)
}

fn conclude_check(report: &CheckReport, verdict: &str, terminal: &Terminal) -> Result<()> {
    let Findings { ratings, orphans, unreadable } = &report.findings;
    if !terminal.json {
        let row =
            |Finding { id, why, .. }: &Finding| vec![id.to_string(), word(why.reason), why.detail.clone()];
        terminal.print_table(&orphans.iter().chain(unreadable).map(row).collect::<Vec<_>>())?;
    }
    let (ratings, gone, unreadable) = (counted(*ratings, "rating"), orphans.len(), unreadable.len());
    let counts = format!("{gone} whose session or message is gone, {unreadable} with an unreadable log");
    terminal.conclude(report, &format!("{ratings}: {counts}. {verdict}"))
}
