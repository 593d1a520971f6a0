//! `stats`.

use serde_json::json;

use super::terminal::{cells, counted, or_dash};
use super::{Exit, Terminal};
use crate::Result;
use crate::review::{Agreement, Group, Grouping, Medians, Review, StatsRequest};

const MIN_BAR_CELLS: usize = 6;
const MAX_BAR_CELLS: usize = 20;

pub fn stats(review: &Review, request: &StatsRequest, terminal: &Terminal) -> Result<Exit> {
    let stats = review.stats(request)?;
    if terminal.json {
        terminal.print_json(&stats.groups)?;
    } else if !stats.groups.is_empty() {
        print_groups(request.by, &stats.groups, terminal)?;
    } else if stats.conflicting + stats.ties + stats.unread == 0 {
        terminal.remark("No ratings match.");
    }
    let remark = |name: &str, count: u64, noun: &str, words: &str| {
        if count > 0 {
            terminal.remark_as(json!({ name: count }), &format!("{} {words}.", counted(count, noun)));
        }
    };
    remark("copies", stats.copies, "rating", "on a fork's copy of an answer counted once with it");
    remark("conflicting", stats.conflicting, "answer", "rated both ways in forks counted for neither side");
    remark("ties", stats.ties, "answer", "had no verdict: the other raters are evenly split");
    if request.by == Grouping::Tool {
        remark("unread", stats.unread, "rating", "left out: the log is gone or unreadable");
    } else if stats.unread < stats.positive + stats.negative {
        remark("unread", stats.unread, "rating", "left out of the medians: the log is gone or unreadable");
    }
    terminal.remark_unsearched(stats.unsearched);
    Ok(Exit::Done)
}

fn print_groups(by: Grouping, groups: &[Group], terminal: &Terminal) -> Result<()> {
    let has_medians = groups.iter().any(|group| group.median.is_some());
    let medians = |cells: [String; 3]| cells.into_iter().filter(|_| has_medians);
    let mut heading = cells([&by.to_string().to_uppercase(), "TOTAL", "UP", "DOWN", "SHARE", "95% INTERVAL"]);
    heading.extend((by == Grouping::Rater).then(|| "AGREES WITH YOU".into()));
    heading.extend(medians(["STEPS", "TOKENS", "SECONDS"].map(String::from)).chain([String::new()]));
    let row = |group: &Group| {
        let figure = |of: fn(&Medians) -> Option<f64>| group.median.as_ref().and_then(of);
        let mut row = vec![
            group
                .key
                .as_ref()
                .map_or(if by == Grouping::Rater { "(you)" } else { "(none)" }.into(), ToString::to_string),
            group.total.to_string(),
            group.positive.to_string(),
            group.negative.to_string(),
            format!("{:4.0}%", group.share * 100.0),
            format!("{:3.0}% to {:3.0}%", group.low * 100.0, group.high * 100.0),
        ];
        let agreement = group.agreement.map(|Agreement { agreed, compared }| {
            format!("{agreed} of {compared} ({:.0}%)", 100.0 * agreed as f64 / compared as f64)
        });
        row.extend((by == Grouping::Rater).then(|| or_dash(agreement.as_deref())));
        let figures = [
            figure(|median| Some(median.steps)).map(|steps| steps.to_string()),
            figure(|median| median.tokens).map(|tokens| format!("{tokens:.0}")),
            figure(|median| median.seconds).map(|seconds| format!("{seconds:.1}")),
        ];
        row.extend(medians(figures.map(|figure| or_dash(figure.as_deref()))).chain([String::new()]));
        row
    };
    let mut rows: Vec<_> = [heading].into_iter().chain(groups.iter().map(row)).collect();
    if let Some(room) = terminal.room_for_last_column(&rows).filter(|room| *room >= MIN_BAR_CELLS) {
        for (last, group) in rows[1..].iter_mut().filter_map(|row| row.last_mut()).zip(groups) {
            *last = bar(group, room.min(MAX_BAR_CELLS));
        }
    }
    terminal.print_table(&rows)
}

/// Solid as far as the interval's low end, dark to the share, and light to the high end.
fn bar(group: &Group, cells: usize) -> String {
    let cell = |cell: usize| match (cell as f64 + 0.5) / cells as f64 {
        middle if middle < group.low => '█',
        middle if middle < group.share => '▓',
        middle if middle < group.high => '░',
        _ => '·',
    };
    (0..cells).map(cell).collect()
}
