//! `export`, `import`, `backup` and `restore`.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::output::OutputFile;
use super::terminal::{counted, word};
use super::{Exit, Terminal};
use crate::export::{Chunk, ExportRequest, Skipped};
use crate::home::Home;
use crate::import::{Importer, Problem, Report};
use crate::query::Library;
use crate::store::backup;
use crate::store::merge::Tally;
use crate::{Fault, Result, wire};

pub fn export(
    library: &Library,
    request: &ExportRequest,
    output: Option<&Path>,
    terminal: &Terminal,
) -> Result<Exit> {
    let output = output.filter(|path| *path != Path::new("-"));
    let mut file = output.map(|path| OutputFile::create(library, path)).transpose()?;
    // A bar would tear rows that are going to the same screen.
    let progress = (file.is_some() || !terminal.is_interactive()).then(|| terminal.progress("Exporting"));
    let mut last_report = None;
    library.export(request, &mut |Chunk { text, done, total, report }| {
        progress.iter().for_each(|progress| progress(done, total));
        last_report = report;
        match &mut file {
            Some(file) => file.write_all(text.as_bytes()).map_err(Fault::file(file.path())),
            None => terminal.write_data(&text),
        }
    })?;
    drop(progress);

    let report = last_report.ok_or(Fault::Closed)?;
    match file {
        Some(file) if report.rows == 0 && file.path().exists() => {
            let cause = match report.skipped.iter().map(|skipped| word(skipped.reason)).join(", ") {
                reasons if reasons.is_empty() => "no rating matches".into(),
                reasons => format!("no rating gave a row ({reasons})"),
            };
            return Err(Fault::Unsafe(format!("{cause}, so {} was left as it is", file.path().display())));
        }
        file => file.map_or(Ok(()), OutputFile::commit)?,
    }
    if terminal.json {
        terminal.remark(&wire::json(&report));
    } else {
        terminal.remark(&format!(
            "Wrote {} from {}.",
            counted(report.rows, "row"),
            counted(report.ratings, "rating")
        ));
        for Skipped { reason, count, examples } in &report.skipped {
            terminal.remark(&format!("Left out {}: {}", counted(*count, "rating"), word(reason)));
            for example in examples.iter().filter(|_| !reason.is_routine()) {
                terminal.remark(&format!("  {}: {}", example.id, example.detail));
            }
        }
    }
    Ok(Exit::attention_if(report.skipped.iter().any(|skipped| !skipped.reason.is_routine())))
}

pub async fn import(
    library: &Arc<Library>,
    file: Option<&Path>,
    home: &Home,
    terminal: &Terminal,
) -> Result<Exit> {
    let (importer, progress) = (Importer::new(library.clone()), terminal.progress("Importing"));
    let report = match file {
        Some(file) => importer.import_file(file, &progress).await?,
        None => importer.import_home(&home.sidecar(), &progress).await?,
    };
    drop(progress);
    conclude(&report, terminal)
}

pub async fn restore(library: &Arc<Library>, file: &Path, terminal: &Terminal) -> Result<Exit> {
    let report = Importer::new(library.clone()).restore(file, &terminal.progress("Restoring")).await?;
    conclude(&report, terminal)
}

fn conclude(report: &Report, terminal: &Terminal) -> Result<Exit> {
    let Report { tally: Tally { added, updated, deleted, unchanged }, ignored, skipped, problems, .. } =
        report;
    for Problem { source, reason } in problems.iter().filter(|_| !terminal.json) {
        terminal.remark(&format!("skipped {source}: {reason}"));
    }
    let tally = format!("{added} added, {updated} updated, {deleted} deleted, {unchanged} unchanged");
    terminal.conclude(report, &format!("{tally}, {ignored} ignored, {skipped} skipped."))?;
    Ok(Exit::attention_if(*skipped > 0))
}

pub fn backup(library: &Library, file: &Path, terminal: &Terminal) -> Result<Exit> {
    if file.symlink_metadata().is_ok() {
        return Err(Fault::Invalid(format!(
            "{} already exists; a backup never replaces a file",
            file.display()
        )));
    }
    let mut output = OutputFile::create(library, file)?;
    let ratings = backup::write(&library.store.snapshot()?, BufWriter::with_capacity(1 << 20, &mut output))?;
    output.commit()?;
    let words = format!("Backed up {} to {}.", counted(ratings, "rating"), file.display());
    terminal.conclude(serde_json::json!({ "file": file.to_string_lossy(), "ratings": ratings }), &words)?;
    Ok(Exit::Done)
}
