//! `export`, `import`, `backup` and `restore`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use atomic_write_file::AtomicWriteFile;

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
    let mut file = output.map(|path| create(library, path).map(|file| (file, path))).transpose()?;
    // A bar would tear rows that are going to the same screen.
    let progress = (file.is_some() || !terminal.is_interactive()).then(|| terminal.progress("Exporting"));
    let mut last_report = None;
    library.export(request, &mut |Chunk { text, done, total, report }| {
        progress.iter().for_each(|progress| progress(done, total));
        last_report = report;
        match &mut file {
            Some((file, path)) => file.write_all(text.as_bytes()).map_err(Fault::file(path)),
            None => terminal.write_data(&text),
        }
    })?;
    file.map_or(Ok(()), |(file, path)| file.commit().map_err(Fault::file(path)))?;
    drop(progress);

    let report = last_report.ok_or(Fault::Closed)?;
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

/// A file that appears whole or not at all. A new one is owner-only, since it may hold conversations.
fn create(library: &Library, path: &Path) -> Result<AtomicWriteFile> {
    let refuse = |what| Err(Fault::Invalid(format!("--output: {} is {what}", path.display())));
    // A link's target is what gets replaced, or the new file would take the link's mode, 0777.
    let target = match path.canonicalize() {
        Err(error) if path.is_symlink() => return Err(Fault::file(path)(error)),
        target => target.unwrap_or_else(|_| path.into()),
    };
    if library.store.owns(path) {
        return refuse("the ratings database");
    } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        return refuse("not a regular file; redirect standard output instead");
    }
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(false).open(target).map_err(Fault::file(path))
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
    let Report { tally: Tally { added, updated, deleted, unchanged }, ignored, skipped, problems } = report;
    for Problem { source, reason } in problems.iter().filter(|_| !terminal.json) {
        terminal.remark(&format!("skipped {source}: {reason}"));
    }
    let tally = format!("{added} added, {updated} updated, {deleted} deleted, {unchanged} unchanged");
    terminal.conclude(report, &format!("{tally}, {ignored} ignored, {skipped} skipped."))?;
    Ok(Exit::attention_if(*skipped > 0))
}

pub fn backup(library: &Library, file: &Path, terminal: &Terminal) -> Result<Exit> {
    let ratings = backup::write(&library.store, file)?;
    let words = format!("Backed up {} to {}.", counted(ratings, "rating"), file.display());
    terminal.conclude(serde_json::json!({ "file": file.to_string_lossy(), "ratings": ratings }), &words)?;
    Ok(Exit::Done)
}
