//! Training rows. Each log is decoded once, and only a few are in memory at a time.

mod chat;
mod pairs;
pub mod redact;
pub mod tokens;

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use self::chat::{Example, Renderer, digest};
use self::pairs::Pairs;
use crate::Result;
use crate::model::{Rating, Record};
use crate::store::queries;
use crate::store::scratch::Scratch;
use crate::transfer::export::{ExportRequest, Format, Output, SkipReason, Source};

pub fn write(source: &Source, request: &ExportRequest, output: &mut Output) -> Result<()> {
    // A fork repeats its parent's message ids. Those examples wait until all their copies are known.
    let mut repeated = HashSet::new();
    source.snapshot.read(|db| {
        queries::repeated_messages(db, &source.selection, |id| {
            repeated.insert(xxh3_64(id.as_bytes()));
        })
    })?;
    let is_repeated = |record: &Record| repeated.contains(&xxh3_64(record.item.message_id.as_bytes()));
    let (copies, rows) = (Scratch::new()?, Rows { format: request.format, pairs: Pairs::new()? });
    let needs_log = |record: &Record| is_repeated(record) || rows.takes(record.item.opinion.rating);

    let sessions = source.snapshot.sessions(&source.selection);
    source.logs.each_conversation(sessions, needs_log, |records, conversation| {
        let mut renderer = Renderer::new(request);
        for record in records {
            if !needs_log(record) {
                refuse(record.id, output);
                continue;
            }
            match conversation.through(record).map(|entries| renderer.example(record, entries)) {
                Err(unavailable) => output.unavailable(record.id, unavailable),
                Ok(Err(problem)) => output.skip(record.id, SkipReason::UnsupportedContent, problem),
                Ok(Ok(example)) if is_repeated(record) => {
                    copies
                        .add(digest(example.answer_key, [&*record.item.message_id.to_string()]), &example)?;
                }
                Ok(Ok(example)) => rows.add(example, output)?,
            }
        }
        output.advance(records.len())
    })?;

    copies.each_group(|mut copies: Vec<Example>| {
        copies.sort_by_key(|copy| copy.id);
        if copies.iter().any(|copy| copy.rating != copies[0].rating) {
            let ids: Vec<_> = copies.iter().map(|copy| copy.id.to_string()).collect();
            let detail = format!("ratings {} disagree about one answer", ids.join(", "));
            copies.iter().for_each(|copy| output.skip(copy.id, SkipReason::Contradictory, &detail));
            return Ok(());
        }
        let first = copies.remove(0);
        for copy in copies {
            output.skip(copy.id, SkipReason::Duplicate, format!("the same answer as rating {}", first.id));
        }
        rows.add(first, output)
    })?;
    rows.pairs.report_unpaired(output)
}

fn refuse(id: i64, output: &mut Output) {
    output.skip(id, SkipReason::Negative, "sft has no negative label");
}

/// A column's name, and the pieces of its list of messages.
type List<'a> = (&'a str, &'a [&'a str]);

struct Rows {
    format: Format,
    pairs: Pairs,
}

impl Rows {
    fn takes(&self, rating: Rating) -> bool {
        self.format != Format::Sft || rating == Rating::Positive
    }

    fn add(&self, example: Example, output: &mut Output) -> Result<()> {
        let Example { id, rating, prompt, completion, .. } = &example;
        match self.format {
            _ if !self.takes(*rating) => {
                refuse(*id, output);
                Ok(())
            }
            Format::Sft => self.row(&[("messages", &[prompt, ",", completion])], "", &example, output),
            Format::Dpo => self.pairs.add(example, |chosen, rejected| {
                let lists: [List; 3] = [
                    ("prompt", &[&chosen.prompt]),
                    ("chosen", &[&chosen.completion]),
                    ("rejected", &[&rejected.completion]),
                ];
                self.row(&lists, "", chosen, output)
            }),
            _ => {
                let label = format!(",\"label\":{}", *rating == Rating::Positive);
                self.row(&[("prompt", &[prompt]), ("completion", &[completion])], &label, &example, output)
            }
        }
    }

    /// Joins JSON that is written already: most of a row is history that other rows share.
    fn row(&self, lists: &[List], label: &str, example: &Example, output: &mut Output) -> Result<()> {
        let mut parts = Vec::new();
        for (place, (name, messages)) in lists.iter().enumerate() {
            parts.extend([if place == 0 { "{\"" } else { ",\"" }, name, "\":["]);
            parts.extend(messages.iter().copied().chain(["]"]));
        }
        parts.push(label);
        // TRL's loader wants the same columns in every row; OpenAI refuses an empty list of tools.
        if self.format != Format::Sft || !example.tools.is_empty() {
            parts.extend([",\"tools\":[", &example.tools, "]"]);
        }
        parts.push("}\n");
        output.row(&parts)
    }
}
