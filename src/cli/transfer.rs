//! `export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::terminal::{counted, word};
use super::{Exit, Terminal};
use crate::home::Ratings;
use crate::model::wire;
use crate::transfer::export::{self, Chunk, ExportRequest, Lengths, Skipped};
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
        describe(&report, terminal);
    }
    let mut left_out = report.skipped.iter().chain(report.partial.iter().flatten());
    Ok(Exit::attention_if(left_out.any(|skipped| !skipped.reason.is_routine())))
}

fn describe(report: &export::Report, terminal: &Terminal) {
    let export::Report { ratings, rows, skipped, partial, tokens, redacted, ties, unsearched } = report;
    terminal.remark(&format!("Wrote {} from {}.", counted(*rows, "row"), counted(*ratings, "rating")));
    if let Some(Lengths { min, median, p95, max }) = tokens {
        let lengths = format!("least {min}, median {median}, 95% within {p95}, most {max}");
        terminal.remark(&format!("Tokens in a row, estimated high: {lengths}."));
    }
    let removed = redacted.iter().flatten().map(|(kind, count)| format!("{count} {kind}")).join(", ");
    if !removed.is_empty() {
        terminal.remark(&format!("Removed {removed}."));
    }
    if let Some(ties) = ties {
        terminal
            .remark(&format!("Left out {}: the other raters are evenly split.", counted(*ties, "answer")));
    }
    terminal.remark_unsearched(unsearched.unwrap_or_default());
    let wholly = skipped.iter().map(|skipped| ("Left out", skipped));
    let partly = partial.iter().flatten().map(|skipped| ("Left out some steps of", skipped));
    for (what, Skipped { reason, count, examples }) in wholly.chain(partly) {
        terminal.remark(&format!("{what} {}: {}", counted(*count, "rating"), word(reason)));
        for example in examples.iter().filter(|_| !reason.is_routine()) {
            terminal.remark(&format!("  {}: {}", example.id, example.detail));
        }
    }
}
