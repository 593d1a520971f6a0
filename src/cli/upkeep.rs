//! `check` and `prune`.

use serde::Serialize;

use super::terminal::{counted, word};
use super::{Exit, Terminal, now};
use crate::Result;
use crate::orphans::Finding;
use crate::query::{Library, UnavailableReason};
use crate::store::queries;
use crate::text::Id;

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
    fn of(findings: &'a [Finding], ratings: u64) -> Self {
        let mut summary = Self { ratings, ..Self::default() };
        for finding @ Finding { record, why } in findings {
            let (session_id, message_id) = (&record.session.id, &record.item.message_id);
            let list = if finding.is_orphan() { &mut summary.orphans } else { &mut summary.unreadable };
            list.push(Line {
                id: record.id,
                session_id,
                message_id,
                reason: why.reason,
                detail: &why.detail,
            });
        }
        summary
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
    let (findings, ratings) = library.findings(&terminal.progress("Checking"))?;
    Summary { damage: Some(damage), ..Summary::of(&findings, ratings) }
        .print("The database is sound.", terminal)?;
    Ok(Exit::attention_if(!findings.is_empty()))
}

pub async fn prune(library: &Library, erase: bool, terminal: &Terminal) -> Result<Exit> {
    let (findings, ratings) = library.findings(&terminal.progress("Checking"))?;
    let orphans: Vec<_> =
        findings.iter().filter(|finding| finding.is_orphan()).map(|orphan| orphan.record.clone()).collect();
    let erased = if erase { library.erase_unchanged(&orphans, now()).await? } else { 0 };
    let verdict = if erase || orphans.is_empty() {
        format!("Erased {erased}.")
    } else {
        "Nothing was erased; add --yes to erase those that are gone.".into()
    };
    Summary { erased: Some(erased), ..Summary::of(&findings, ratings) }.print(&verdict, terminal)?;
    Ok(Exit::Done)
}
