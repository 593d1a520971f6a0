//! `export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::terminal::{counted, word};
use super::{Exit, Terminal};
use crate::home::Ratings;
use crate::model::wire;
use crate::transfer::export::{Chunk, ExportRequest, Skipped};
use crate::transfer::target;
use crate::{Fault, Result};

pub fn export(
    ratings: &Ratings,
    request: &ExportRequest,
    path: Option<PathBuf>,
    terminal: &Terminal,
) -> Result<Exit> {
    let create = |path| target::create(ratings.editor.store(), &ratings.logs, path).map(|file| (file, path));
    let mut file = path.as_deref().filter(|path| *path != Path::new("-")).map(create).transpose()?;
    // A bar would tear rows that are going to the same screen.
    let progress = (file.is_some() || !terminal.is_interactive()).then(|| terminal.progress("Exporting"));
    let mut last_report = None;
    ratings.export(request, &mut |Chunk { text, done, total, report }| {
        progress.iter().for_each(|progress| progress(done, total));
        last_report = report;
        match &mut file {
            Some((file, path)) => file.write_all(text.as_bytes()).map_err(Fault::file(path)),
            None => terminal.write_data(&text),
        }
    })?;
    drop(progress);

    let report = last_report.ok_or(Fault::Closed)?;
    match file {
        Some((_, path)) if report.rows == 0 && path.exists() => {
            let cause = match report.skipped.iter().map(|skipped| word(skipped.reason)).join(", ") {
                reasons if reasons.is_empty() => "no rating matches".into(),
                reasons => format!("no rating gave a row ({reasons})"),
            };
            return Err(Fault::Unsafe(format!("{cause}, so {} was left as it is", path.display())));
        }
        file => file.map_or(Ok(()), |(file, path)| file.commit().map_err(Fault::file(path)))?,
    }
    if terminal.json {
        terminal.remark(&wire::json(&report));
    } else {
        terminal.remark(&format!(
            "Wrote {} from {}.",
            counted(report.rows, "row"),
            counted(report.ratings, "rating")
        ));
        terminal.remark_unsearched(report.unsearched.unwrap_or_default());
        for Skipped { reason, count, examples } in &report.skipped {
            terminal.remark(&format!("Left out {}: {}", counted(*count, "rating"), word(reason)));
            for example in examples.iter().filter(|_| !reason.is_routine()) {
                terminal.remark(&format!("  {}: {}", example.id, example.detail));
            }
        }
    }
    Ok(Exit::attention_if(report.skipped.iter().any(|skipped| !skipped.reason.is_routine())))
}
