//! `kto` and `sft`, whose rows each come from one rating and are written as its log is read.

use super::copies::{Claim, Copies};
use super::family::{Families, Likeness};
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
use crate::model::{Id, Record};
use crate::transfer::export::{Format, Output, SkipReason, Source};

pub fn write(source: &Source, options: &Options, output: &mut Output) -> Result<()> {
    let families = Families::find(source, Likeness::FirstStep, output)?;
    let reach = |ratings: &[Record]| {
        let is_needed = |record| has_label(record, options) || correction_of(record).is_some();
        if ratings.iter().any(is_needed) { Reach::End } else { Reach::Nothing }
    };
    let scan = |log: &SessionLog| Scrubber::of(log, options.redaction.as_ref());
    source.logs.each_log(families.loners(source), reach, scan, |selected, log, scrubber| {
        scrubber.learn_ratings(selected);
        if write_log(selected, log, &Copies::default(), &scrubber, source, options, output)? {
            output.count_removed(scrubber.removed());
        }
        Ok(())
    })?;
    families.0.iter().try_for_each(|family| write_forks(&family.forks, source, options, output))
}

/// One scrubber learns all their logs first. So what they have in common is scanned once, and a secret
/// that one of them gives away goes from all.
fn write_forks(forks: &[Id], source: &Source, options: &Options, output: &mut Output) -> Result<()> {
    let scrubber = Scrubber::new(options.redaction.as_ref());
    let copies = Copies::find(source, forks, options, |ratings, log| {
        scrubber.learn(log);
        scrubber.learn_ratings(ratings);
        output.advance(0)
    })?;
    let mut gave_rows = false;
    let write = |selected: &[Record], log: &SessionLog, ()| {
        gave_rows |= write_log(selected, log, &copies, &scrubber, source, options, output)?;
        Ok(())
    };
    source.logs.each_log(source.selected_in(forks), |_| Reach::End, |_| (), write)?;
    if gave_rows {
        output.count_removed(scrubber.removed());
    }
    Ok(())
}

fn has_label(record: &Record, options: &Options) -> bool {
    options.format != Format::Sft || record.is_liked()
}

/// Says whether it gave a row.
fn write_log(
    selected: &[Record],
    log: &SessionLog,
    copies: &Copies,
    scrubber: &Scrubber,
    source: &Source,
    options: &Options,
    output: &mut Output,
) -> Result<bool> {
    let rated = RatedLog::new(log, &source.all_ratings(&log.session.id)?, options);
    let parts = Parts::new(&log.entries, scrubber, options.reasoning);
    let in_split = split::includes(options.split, source, log);
    let mut gave_rows = false;
    for record in selected {
        let (mut claim, has_label) = (copies.claim(&rated, record), has_label(record, options));
        // A disliked answer whose log is gone has lost its correction's row, which needs a look.
        if !has_label && (correction_of(record).is_none() || log.place(record).is_ok()) {
            claim.omissions.retain(|omission| omission.reason == SkipReason::Contradictory);
            claim.omissions.push(Omission::new(SkipReason::Negative, "sft has no negative label"));
            claim.steps.clear();
        }
        if !in_split && (has_label || claim.correction.is_some()) && log.place(record).is_ok() {
            claim.omissions.clear();
            claim.give_up(Omission::other_split());
        }
        gave_rows |= write_claim(claim, &log.entries, &rated, &parts, options, output)?;
    }
    output.advance(selected.len())?;
    Ok(gave_rows)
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
