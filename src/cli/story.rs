//! A turn, laid out for a terminal.

use console::Style;
use itertools::Itertools;

use super::terminal::{Terminal, counted};
use crate::Result;
use crate::journal::Requester;
use crate::review::{ChangedWords, Diff, Excerpt, Figures, Story, TurnAction, TurnItem, WordChange};

/// Of a result, an argument or a remark on the way, unless the turn is shown in full.
const LINES_SHOWN: usize = 4;
const CHARS_SHOWN: usize = 400;
const DIFF_LINES_SHOWN: usize = 60;

/// `3 steps, 4200 tokens in and 350 out, 12.4 s`.
pub fn cost(figures: &Figures) -> String {
    let tokens = figures.input_tokens.zip(figures.output_tokens);
    let parts = [
        Some(counted(figures.steps as u64, "step")),
        tokens.map(|(input, output)| format!("{} in and {output} out", counted(input.into(), "token"))),
        figures.seconds.map(|seconds| format!("{seconds:.1} s")),
    ];
    parts.into_iter().flatten().join(", ")
}

pub struct Teller<'a> {
    pub terminal: &'a Terminal,
    pub full: bool,
}

impl Teller<'_> {
    pub fn section(&self, title: &str, text: &str) -> Result<()> {
        self.heading(title)?;
        self.lines(2, text.trim_end(), &Style::new())
    }

    pub fn tell(&self, story: &Story, answer: &str) -> Result<()> {
        if let Some(notice) = &story.woken_by {
            self.section("Request", &format!("None: a notice from dsh ({notice}) began this turn."))?;
        }
        let mut at_work = false;
        for item in &story.items {
            let is_work = matches!(item, TurnItem::Text { .. } | TurnItem::Action(_));
            if is_work && !at_work {
                self.heading("Actions")?;
            }
            at_work = is_work;
            match item {
                TurnItem::Request { from, text } => self.section(&titled("Request", *from), text),
                TurnItem::Steer { from, text } => self.section(&titled("Steer", *from), text),
                TurnItem::Text { text } => self.folded(2, text, 0, &Style::new().italic()),
                TurnItem::Action(action) => self.action(action),
            }?;
        }
        let title = match story {
            Story { cut_off: true, .. } => "Answer (cut off by the token limit)",
            Story { interrupted: true, .. } => "Answer (interrupted)",
            _ => "Answer",
        };
        self.section(title, answer)
    }

    /// Marked as `git diff --word-diff` does.
    pub fn difference(&self, words: &[ChangedWords]) -> Result<()> {
        self.heading("Difference")?;
        let marked = words.iter().map(|ChangedWords { change, text }| match change {
            WordChange::Same => (text.clone(), Style::new()),
            WordChange::Removed => (format!("[-{text}-]"), Style::new().red()),
            WordChange::Added => (format!("{{+{text}+}}"), Style::new().green()),
        });
        let indented = marked.map(|(text, style)| (text.replace('\n', "\n  "), style));
        self.terminal.print_pieces([("  ".into(), Style::new())].into_iter().chain(indented))
    }

    fn action(&self, action: &TurnAction) -> Result<()> {
        let indent = if action.nested { 4 } else { 2 };
        let (mark, remark, style) = match action {
            TurnAction { failed: true, .. } => ('✗', " (failed)", Style::new().red()),
            TurnAction { result: None, .. } => ('?', " (no result)", Style::new()),
            _ => ('✓', "", Style::new()),
        };
        let argument = action.argument.as_deref().unwrap_or_default().replace('\n', "\n  ");
        self.folded(indent, &format!("{mark} {}{remark} {argument}", action.tool), 0, &style)?;
        if self.full {
            self.lines(indent + 4, &action.arguments.text, &Style::new().dim())?;
        }
        // A diff says all that an edit's result would.
        if let Some(Excerpt { text, omitted }) =
            action.result.as_ref().filter(|_| self.full || action.diffs.is_empty())
        {
            self.folded(indent + 4, text, *omitted, &Style::new().dim())?;
        }
        action.diffs.iter().try_for_each(|diff| self.diff(indent + 4, diff))
    }

    fn diff(&self, indent: usize, Diff { path, added, removed, lines, omitted }: &Diff) -> Result<()> {
        self.lines(indent, &format!("{path} +{added} -{removed}"), &Style::new().bold())?;
        let shown = if self.full { lines.len() } else { lines.len().min(DIFF_LINES_SHOWN) };
        for line in &lines[..shown] {
            let style = match line.chars().next() {
                Some('+') => Style::new().green(),
                Some('-') => Style::new().red(),
                Some('@') => Style::new().cyan(),
                _ => Style::new(),
            };
            self.folded(indent, line, 0, &style)?;
        }
        self.more(indent, lines.len() - shown + omitted, "more line")
    }

    /// The start of a text, of which `omitted` characters were cut before.
    fn folded(&self, indent: usize, text: &str, omitted: usize, style: &Style) -> Result<()> {
        let text = text.trim_end();
        let by_lines = text.match_indices('\n').nth(LINES_SHOWN - 1).map(|(cut, _)| cut);
        let by_chars = text.char_indices().nth(CHARS_SHOWN).map(|(cut, _)| cut);
        let cut = by_lines.into_iter().chain(by_chars).min().filter(|_| !self.full).unwrap_or(text.len());
        self.lines(indent, &text[..cut], style)?;
        self.more(indent, text[cut..].chars().count() + omitted, "more character")
    }

    fn more(&self, indent: usize, count: usize, noun: &str) -> Result<()> {
        match count {
            0 => Ok(()),
            _ => self.lines(
                indent,
                &format!("… {} (--full)", counted(count as u64, noun)),
                &Style::new().dim(),
            ),
        }
    }

    fn heading(&self, title: &str) -> Result<()> {
        self.terminal.print("").and_then(|()| self.lines(0, title, &Style::new().bold()))
    }

    fn lines(&self, indent: usize, text: &str, style: &Style) -> Result<()> {
        match text.lines().map(|line| format!("{:indent$}{line}", "")).join("\n") {
            text if text.is_empty() => Ok(()),
            text => self.terminal.print_styled(&text, style),
        }
    }
}

fn titled(title: &str, from: Requester) -> String {
    if from == Requester::User { title.into() } else { format!("{title} ({from})") }
}
