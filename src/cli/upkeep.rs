//! `check` and `prune`.

use serde::Serialize;

use super::terminal::{counted, word};
use super::{Exit, Terminal, now};
use crate::home::Home;
use crate::orphans::{Finding, Findings};
use crate::query::{Library, UnavailableReason, absolute_workspace};
use crate::store::{Selection, queries};
use crate::text::Id;
use crate::{Fault, Result};

#[derive(clap::Args)]
pub struct PruneArgs {
    /// Erase them
    #[arg(long)]
    yes: bool,
    /// Only this session's, even if the logs look misplaced
    #[arg(long, value_name = "ID")]
    session: Option<Id>,
    /// Only this workspace's, even if the logs look misplaced
    #[arg(long, value_name = "DIR", value_parser = absolute_workspace)]
    workspace: Option<Id>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    id: i64,
    session_id: &'a Id,
    message_id: &'a Id,
    reason: UnavailableReason,
    detail: &'a str,
}

#[derive(Default, Serialize)]
struct Summary<'a> {
    ratings: u64,
    /// What is wrong with the database itself; `check` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    damage: Option<Vec<String>>,
    orphans: Vec<Line<'a>>,
    unreadable: Vec<Line<'a>>,
    /// `prune` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    erased: Option<u64>,
}

impl<'a> Summary<'a> {
    fn of(Findings { ratings, orphans, unreadable }: &'a Findings) -> Self {
        let line = |Finding { record, why }: &'a Finding| {
            let (session_id, message_id) = (&record.session.id, &record.item.message_id);
            Line { id: record.id, session_id, message_id, reason: why.reason, detail: &why.detail }
        };
        let [orphans, unreadable] = [orphans, unreadable].map(|list| list.iter().map(line).collect());
        Self { ratings: *ratings, orphans, unreadable, ..Self::default() }
    }

    fn print(&self, verdict: &str, terminal: &Terminal) -> Result<()> {
        if !terminal.json {
            let row = |line: &Line| vec![line.id.to_string(), word(line.reason), line.detail.to_owned()];
            terminal
                .print_table(&self.orphans.iter().chain(&self.unreadable).map(row).collect::<Vec<_>>())?;
        }
        let (ratings, orphans, unreadable) =
            (counted(self.ratings, "rating"), self.orphans.len(), self.unreadable.len());
        let counts = format!(
            "{ratings}: {orphans} whose session or message is gone, {unreadable} with an unreadable log."
        );
        terminal.conclude(self, &format!("{counts} {verdict}"))
    }
}

pub fn check(library: &Library, terminal: &Terminal) -> Result<Exit> {
    let damage = library.store.read(queries::integrity_problems)?;
    if !damage.is_empty() {
        let words =
            format!("The database is damaged; move it aside and restore a backup.\n{}", damage.join("\n"));
        terminal.conclude(Summary { damage: Some(damage), ..Summary::default() }, &words)?;
        return Ok(Exit::Failed);
    }
    let findings = library.findings(&Selection::default(), &terminal.progress("Checking"))?;
    Summary { damage: Some(damage), ..Summary::of(&findings) }.print("The database is sound.", terminal)?;
    Ok(Exit::attention_if(!(findings.orphans.is_empty() && findings.unreadable.is_empty())))
}

pub async fn prune(library: &Library, args: PruneArgs, home: &Home, terminal: &Terminal) -> Result<Exit> {
    let PruneArgs { yes, session, workspace } = args;
    let is_narrowed = session.is_some() || workspace.is_some();
    let selection = Selection { session, workspace, ..Selection::default() };
    let findings = library.findings(&selection, &terminal.progress("Checking"))?;

    let refusal =
        match (home.owner_of_database(), library.logs.as_ref().and_then(|logs| findings.doubt(logs))) {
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
            let erased = library.erase_unchanged(&findings.orphans, now()).await?;
            (erased, format!("Erased {erased}."))
        }
        None => (0, "Nothing was erased; add --yes to erase those that are gone.".into()),
    };
    Summary { erased: Some(erased), ..Summary::of(&findings) }.print(&verdict, terminal)?;
    Ok(Exit::Done)
}
