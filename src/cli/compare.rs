//! `compare`.

use serde_json::json;

use super::terminal::{cells, counted, or_dash};
use super::{Exit, Terminal};
use crate::Result;
use crate::review::{CompareRequest, Comparison, ModelPair, Review};

pub fn compare(review: &Review, request: &CompareRequest, terminal: &Terminal) -> Result<Exit> {
    let Comparison { pairs, unread, unsearched } = review.compare(request)?;
    if terminal.json {
        terminal.print_json(&pairs)?;
    } else if pairs.is_empty() {
        terminal.remark("No two models have rated answers to the same prompt. Try an answer again with another model, and rate both.");
    } else {
        let heading = cells(["MODEL", "AGAINST", "WINS", "LOSSES", "TIES", "95% INTERVAL", ""]);
        terminal.print_table(&[heading].into_iter().chain(pairs.iter().map(row)).collect::<Vec<_>>())?;
    }
    if unread > 0 {
        let words = format!("{} left out: the log is gone or unreadable.", counted(unread, "rating"));
        terminal.remark_as(json!({ "unread": unread }), &words);
    }
    terminal.remark_unsearched(unsearched);
    Ok(Exit::Done)
}

fn row(pair: &ModelPair) -> Vec<String> {
    let ModelPair { model, other, wins, losses, ties, low, high, too_few, .. } = pair;
    let interval = low.zip(*high).map(|(low, high)| format!("{:3.0}% to {:3.0}%", low * 100.0, high * 100.0));
    let finding = match (too_few, wins > losses) {
        (true, _) => "too few to tell",
        (false, true) => "better",
        (false, false) => "worse",
    };
    let counts = [wins, losses, ties].map(u64::to_string);
    [model.to_string(), other.to_string()]
        .into_iter()
        .chain(counts)
        .chain([or_dash(interval.as_deref()), finding.into()])
        .collect()
}
