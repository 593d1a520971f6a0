//! All that the command line prints passes through here, so no stored text can steer a terminal.

use std::borrow::Cow;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::LazyLock;
use std::time::Duration;

use console::{Alignment, Style, Term, measure_text_width, pad_str, truncate_str};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use regex::{Captures, Regex};
use serde::Serialize;

use crate::model::{Millis, wire};
use crate::{Fault, Result};

/// The last column keeps this much room, even if lines then wrap.
const MIN_LAST_COLUMN: usize = 6;
const NARROW: usize = 100;

pub struct Terminal {
    pub json: bool,
    /// Of standard output, if that is a terminal.
    width: Option<usize>,
}

/// Spells out control characters, but for line breaks and tabs, and those that reorder text.
/// The spelling is JSON's, so JSON keeps its meaning.
pub fn printable(text: &str) -> Cow<'_, str> {
    static UNSAFE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\r\n|[\x00-\x08\x0B-\x1F\x7F-\x9F\u202A-\u202E\u2066-\u2069]").expect("a valid pattern")
    });
    UNSAFE.replace_all(text, |found: &Captures| match &found[0] {
        "\r\n" => "\n".into(),
        control => control.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>(),
    })
}

impl Terminal {
    pub fn new(json: bool) -> Self {
        Self { json, width: io::stdout().is_terminal().then(|| Term::stdout().size().1.into()) }
    }

    pub fn is_interactive(&self) -> bool {
        self.width.is_some()
    }

    pub fn is_narrow(&self) -> bool {
        self.width.is_some_and(|width| width < NARROW)
    }

    /// Writes a file's text: exactly to a pipe, and made safe to a terminal.
    pub fn write_data(&self, text: &str) -> Result<()> {
        write_out(&if self.is_interactive() { printable(text) } else { text.into() })
    }

    pub fn print(&self, text: &str) -> Result<()> {
        write_out(&format!("{}\n", printable(text)))
    }

    /// The style shows only on a terminal that has colours.
    pub fn print_styled(&self, text: &str, style: &Style) -> Result<()> {
        self.print_pieces([(text.into(), style.clone())])
    }

    pub fn print_pieces(&self, pieces: impl IntoIterator<Item = (String, Style)>) -> Result<()> {
        let styled = pieces.into_iter().map(|(text, style)| style.apply_to(printable(&text)).to_string());
        write_out(&(styled.collect::<String>() + "\n"))
    }

    pub fn print_json<T: Serialize>(&self, values: impl IntoIterator<Item = T>) -> Result<()> {
        write_out(&printable(&values.into_iter().map(|value| wire::json(&value) + "\n").collect::<String>()))
    }

    /// Prints a command's one result, in whichever form was asked for.
    pub fn conclude(&self, value: impl Serialize, words: &str) -> Result<()> {
        if self.json { self.print_json([value]) } else { self.print(words) }
    }

    /// Aligns columns, a row to a line. On a terminal the last column is cut to fit.
    pub fn print_table(&self, rows: &[Vec<String>]) -> Result<()> {
        self.print_table_with(rows, &[])
    }

    /// With some asides for each row: below it on a terminal, and otherwise at its end, in brackets.
    pub fn print_table_with(&self, rows: &[Vec<String>], asides: &[Vec<String>]) -> Result<()> {
        let rows: Vec<Vec<String>> =
            rows.iter().map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
        let (widths, room) =
            (leading_widths(&rows), self.room_for_last_column(&rows).map(|room| room.max(MIN_LAST_COLUMN)));

        let mut table = String::new();
        for (place, (last, cells)) in rows.iter().filter_map(|row| row.split_last()).enumerate() {
            let padded = cells
                .iter()
                .zip(&widths)
                .map(|(cell, width)| pad_str(cell, width + 2, Alignment::Left, None));
            let last = room.map_or(last.into(), |room| truncate_str(last, room, "…"));
            table += padded.chain([last]).collect::<String>().trim_end();
            for aside in asides.get(place).into_iter().flatten().map(|aside| one_line(aside)) {
                let below = format!("{:1$}{aside}", "", widths[0] + 2);
                table += &match self.width {
                    Some(width) => {
                        format!("\n{}", Style::new().dim().apply_to(truncate_str(&below, width, "…")))
                    }
                    None => format!("  [{aside}]"),
                };
            }
            table.push('\n');
        }
        write_out(&table)
    }

    /// `None` when the output is not a terminal.
    pub fn room_for_last_column(&self, rows: &[Vec<String>]) -> Option<usize> {
        let used = || leading_widths(rows).iter().map(|width| width + 2).sum();
        self.width.map(|width| width.saturating_sub(used()))
    }

    /// For the person at the terminal, and never part of the result.
    pub fn remark(&self, text: &str) {
        let _ = writeln!(io::stderr(), "{}", printable(text));
    }

    /// A remark in whichever form was asked for.
    pub fn remark_as(&self, value: impl Serialize, words: &str) {
        if self.json { self.remark(&wire::json(&value)) } else { self.remark(words) }
    }

    pub fn remark_unsearched(&self, count: u64) {
        if count > 0 {
            let words =
                format!("{} could not be searched: the log is gone or unreadable.", counted(count, "rating"));
            self.remark_as(serde_json::json!({ "unsearched": count }), &words);
        }
    }

    pub fn fail(&self, code: &str, message: &str) {
        let value = serde_json::json!({ "error": { "code": code, "message": message } });
        self.remark_as(value, &format!("error: {message}"));
    }

    /// Drawn only if standard error is a terminal, and cleared when dropped.
    pub fn progress(&self, doing: &'static str) -> impl Fn(u64, u64) + Sync + use<> {
        let style =
            ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta}").expect("a valid template");
        let bar = ProgressBar::no_length()
            .with_style(style)
            .with_message(doing)
            .with_finish(ProgressFinish::AndClear);
        move |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        }
    }
}

fn one_line(cell: &str) -> String {
    printable(cell).replace(['\n', '\t'], " ")
}

/// Of every column but the last.
fn leading_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let widest = |column: usize| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0);
    (0..rows.first().map_or(0, |row| row.len() - 1)).map(widest).collect()
}

/// A Node parent that shares our pipe makes it non-blocking, so a slow reader must be waited for.
fn write_out(text: &str) -> Result<()> {
    let (mut stdout, mut rest) = (io::stdout().lock(), text.as_bytes());
    loop {
        let step = if rest.is_empty() { stdout.flush().map(|()| None) } else { stdout.write(rest).map(Some) };
        match step {
            Ok(None) => return Ok(()),
            Ok(Some(written)) => rest = &rest[written..],
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                std::thread::sleep(Duration::from_millis(1));
            }
            Err(error) => return Err(Fault::io("standard output")(error)),
        }
    }
}

/// `1 rating`, `2 ratings`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The word that JSON has for an enum's variant.
pub fn word(variant: impl Serialize) -> String {
    wire::json(&variant).trim_matches('"').to_owned()
}

pub fn local_time(at: Millis, zone: &TimeZone, format: &str) -> String {
    Timestamp::from_millisecond(at)
        .map_or(at.to_string(), |at| zone.to_datetime(at).strftime(format).to_string())
}

pub fn or_dash(text: Option<&str>) -> String {
    text.unwrap_or("-").to_owned()
}

pub fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(String::from).into()
}
