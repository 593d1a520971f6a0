//! `check` and `prune`.

use serde::Serialize;

use super::args::{absolute_workspace, request};
use super::terminal::{counted, word};
use super::{Exit, Terminal, now};
use crate::home::Home;
use crate::host::Logs;
use crate::model::{Filter, Selection};
use crate::rating::Editor;
use crate::store::{Store, queries};
use crate::transfer::orphans::{self, Finding, Findings};
use crate::{Fault, Result};

#[derive(clap::Args, Serialize)]
pub struct PruneArgs {
    /// Erase them
    #[arg(long)]
    #[serde(skip)]
    yes: bool,
    /// Only this session's, even if the logs look misplaced
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this workspace's, even if the logs look misplaced
    #[arg(long, value_name = "DIR", value_parser = absolute_workspace)]
    workspace: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    findings: Findings,
    /// What is wrong with the database itself; `check` only.
    damage: Option<Vec<String>>,
    /// `prune` only.
    erased: Option<u64>,
}

impl Summary {
    fn print(&self, verdict: &str, terminal: &Terminal) -> Result<()> {
        let Findings { ratings, orphans, unreadable } = &self.findings;
        if !terminal.json {
            let row = |Finding { id, why, .. }: &Finding| {
                vec![id.to_string(), word(why.reason), why.detail.clone()]
            };
            terminal.print_table(&orphans.iter().chain(unreadable).map(row).collect::<Vec<_>>())?;
        }
        let (ratings, gone, unreadable) = (counted(*ratings, "rating"), orphans.len(), unreadable.len());
        let counts = format!("{gone} whose session or message is gone, {unreadable} with an unreadable log");
        terminal.conclude(self, &format!("{ratings}: {counts}. {verdict}"))
    }
}

pub fn check(store: &Store, logs: &Logs, terminal: &Terminal) -> Result<Exit> {
    let damage = store.read(queries::integrity_problems)?;
    if !damage.is_empty() {
        let words =
            format!("The database is damaged; move it aside and restore a backup.\n{}", damage.join("\n"));
        terminal.conclude(Summary { damage: Some(damage), ..Summary::default() }, &words)?;
        return Ok(Exit::Failed);
    }
    let findings = orphans::find(store, logs, &Selection::default(), &terminal.progress("Checking"))?;
    let exit = Exit::attention_if(!(findings.orphans.is_empty() && findings.unreadable.is_empty()));
    Summary { findings, damage: Some(damage), erased: None }
        .print("The database is sound.", terminal)
        .map(|()| exit)
}

pub async fn prune(
    editor: &Editor,
    logs: &Logs,
    args: PruneArgs,
    home: &Home,
    terminal: &Terminal,
) -> Result<Exit> {
    let (yes, is_narrowed) = (args.yes, args.session.is_some() || args.workspace.is_some());
    let selection = request::<Filter>(&args)?.selection()?;
    let findings = orphans::find(editor.store(), logs, &selection, &terminal.progress("Checking"))?;

    let refusal = match (home.owner_of_database(), logs.folder.as_ref().and_then(|it| findings.doubt(it))) {
        _ if findings.orphans.is_empty() => None,
        (Some(owner), _) => {
            Some(format!("the database is that of another home. Use --home {}.", owner.display()))
        }
        (None, Some(doubt)) if !is_narrowed => Some(format!(
            "{doubt}, as it would be with a wrong or unmounted folder. If you did delete those sessions, \
             name them with --session or --workspace."
        )),
        _ => None,
    };
    let (erased, verdict) = match refusal {
        Some(refusal) if yes => return Err(Fault::Unsafe(format!("nothing was erased: {refusal}"))),
        Some(refusal) => (0, format!("Nothing was erased, and --yes would refuse: {refusal}")),
        None if yes || findings.orphans.is_empty() => {
            let erased = orphans::erase(editor.store(), &findings.orphans, editor.author(now())).await?;
            (erased, format!("Erased {erased}."))
        }
        None => (0, "Nothing was erased; add --yes to erase those that are gone.".into()),
    };
    Summary { findings, damage: None, erased: Some(erased) }.print(&verdict, terminal)?;
    Ok(Exit::Done)
}
