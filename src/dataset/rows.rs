//! `kto` and `sft`, whose rows each come from one rating and are written as its log is read.

use super::copies::{Claim, Copies};
use super::formats::chat::Metadata;
use super::formats::{kto, sft};
use super::label::{RatedLog, correction_of};
use super::omission::{Omission, account};
use super::options::Options;
use super::part::{Part, Parts};
use super::scrubber::Scrubber;
use super::{fit, split};
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Context, Entry};
use crate::model::Record;
use crate::transfer::export::{Format, Output, SkipReason, Source};

pub fn write(source: &Source, copies: &Copies, options: &Options, output: &mut Output) -> Result<()> {
    let has_label = |record: &Record| options.format != Format::Sft || record.is_liked();
    let reach = |ratings: &[Record]| {
        let is_needed = ratings
            .iter()
            .any(|record| has_label(record) || correction_of(record).is_some() || copies.may_share(record));
        if is_needed { Reach::End } else { Reach::Nothing }
    };
    let scan = |log: &SessionLog| Scrubber::of(log, options.redaction.as_ref());

    source.logs.each_log(source.selected(), reach, scan, |selected, log, scrubber| {
        let rated = RatedLog::new(log, &source.all_ratings(&log.session.id)?, options);
        scrubber.learn_ratings(selected);
        let parts = Parts::new(&log.entries, &scrubber, options.reasoning);
        let in_split = split::includes(options.split, source, log);
        let mut gave_rows = false;
        for record in selected {
            let mut claim = copies.claim(&rated, record)?;
            // A disliked answer whose log is gone has lost its correction's row, which needs a look.
            if !has_label(record) && (correction_of(record).is_none() || log.place(record).is_ok()) {
                claim.omissions.retain(|omission| omission.reason == SkipReason::Contradictory);
                claim.omissions.push(Omission::new(SkipReason::Negative, "sft has no negative label"));
                claim.steps.clear();
            }
            if !in_split && (has_label(record) || claim.correction.is_some()) && log.place(record).is_ok() {
                claim.omissions.clear();
                claim.give_up(Omission::other_split());
            }
            gave_rows |= write_claim(claim, &log.entries, &rated, &parts, options, output)?;
        }
        if gave_rows {
            output.count_removed(scrubber.removed());
        }
        output.advance(selected.len())
    })
}

/// Says whether it gave a row.
fn write_claim(
    Claim { record, liked, steps, correction, mut omissions }: Claim,
    entries: &[Entry],
    rated: &RatedLog,
    parts: &Parts,
    options: &Options,
    output: &mut Output,
) -> Result<bool> {
    let mut gave_rows = false;
    let mut write = |context: &Context, step: &Part, trained: &[usize], liked: bool| -> Result<()> {
        match fit::example(context, step, trained, None, parts, options) {
            Err(omission) => omissions.push(omission),
            Ok(example) => {
                let ids = trained.iter().filter_map(|&place| entries[place].answer_id());
                let (metadata, tokens) = (Metadata::new(record, ids, options), example.tokens());
                match options.format {
                    Format::Sft => output.example(&sft::row(&example, metadata, options), tokens),
                    _ => output.example(&kto::row(&example, liked, metadata, options), tokens),
                }?;
                gave_rows = true;
            }
        }
        Ok(())
    };
    // A row can hold several steps only if each was taken in sight of just the messages before it.
    let share_row = |&a: &usize, &b: &usize| options.format == Format::Sft && rated.continues(a, b);
    for trained in steps.chunk_by(share_row) {
        let context = rated.context(trained[trained.len() - 1]);
        write(&context, parts.message(context.step), trained, liked)?;
    }
    if let Some(correction) = correction {
        write(&rated.context(correction.place), &parts.text(correction.text), &[], true)?;
    }
    account(record.id, gave_rows, &omissions, output);
    Ok(gave_rows)
}
