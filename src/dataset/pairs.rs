//! `dpo`. The logs of a pair are read again to write it, so that no conversation is ever set aside.

use std::collections::HashSet;

use itertools::Itertools;

use super::copies::Copies;
use super::example::Message;
use super::fit;
use super::formats::chat::Metadata;
use super::formats::dpo;
use super::omission::Omission;
use super::options::Options;
use super::pairing::{self, Outcomes, Pair, Side};
use super::part::Parts;
use super::scrubber::Scrubber;
use crate::Result;
use crate::host::SessionLog;
use crate::journal::{Context, Contexts, Digest};
use crate::model::Record;
use crate::store::scratch::key;
use crate::transfer::export::{Output, SkipReason, Source};

pub fn write(source: &Source, copies: &Copies, options: &Options, output: &mut Output) -> Result<()> {
    let (pairs, outcomes) = pairing::find(source, copies, options, output)?;
    let mut writer = Writer { source, options, outcomes: &outcomes, written: HashSet::new(), output };
    pairs.each_group(|pairs| writer.related_pairs(pairs))?;
    outcomes.report(output)
}

struct Writer<'a, 'o> {
    source: &'a Source<'a>,
    options: &'a Options,
    outcomes: &'a Outcomes,
    /// Redaction and fitting can make two pairs one.
    written: HashSet<Digest>,
    output: &'a mut Output<'o>,
}

/// One side's log, ready to give its half of a row.
struct Half<'a> {
    log: &'a SessionLog,
    contexts: Contexts<'a>,
    parts: Parts<'a>,
}

impl<'a> Half<'a> {
    fn new(log: &'a SessionLog, scrubber: &'a Scrubber, options: &Options) -> Self {
        Self {
            log,
            contexts: Contexts::of(&log.entries),
            parts: Parts::new(&log.entries, scrubber, options.reasoning),
        }
    }

    /// Fails only if the log has changed since the pair was found.
    fn context(&self, side: &Side) -> Result<Context<'_>, Omission> {
        let place = self.log.place_of(&side.step)?;
        self.contexts.at(place).ok_or_else(|| Omission::misplaced_message(self.log))
    }
}

impl Writer<'_, '_> {
    /// One scrubber learns all their logs: a secret that either side gives away leaves both under one number,
    /// and what forks have in common is scanned once.
    fn related_pairs(&mut self, mut pairs: Vec<Pair>) -> Result<()> {
        pairs.sort_by_key(|pair| {
            (pair.chosen.log, pair.rejected.log, pair.chosen.rating, pair.rejected.rating)
        });
        let (mut scrubber, written_before) = (None, self.written.len());
        for pairs in pairs.chunk_by(|a, b| a.chosen.log == b.chosen.log) {
            let (chosen, ratings) = self.read(pairs.iter().map(|pair| &pair.chosen))?;
            let scrubber =
                scrubber.get_or_insert_with(|| Scrubber::of(&chosen, self.options.redaction.as_ref()));
            scrubber.learn(&chosen.entries);
            scrubber.learn_ratings(&ratings);
            for pairs in pairs.chunk_by(|a, b| a.rejected.log == b.rejected.log) {
                let (rejected, _) = self.read(pairs.iter().map(|pair| &pair.rejected))?;
                scrubber.learn(&rejected.entries);
                let halves = [&chosen, &rejected].map(|log| Half::new(log, scrubber, self.options));
                for pair in pairs {
                    let outcome = self.pair(pair, &halves)?;
                    for side in [&pair.chosen, &pair.rejected] {
                        self.outcomes.add(side.rating, outcome.as_ref().copied())?;
                    }
                }
                self.output.advance(0)?;
            }
        }
        if let Some(scrubber) = scrubber.filter(|_| self.written.len() > written_before) {
            self.output.count_removed(scrubber.removed());
        }
        Ok(())
    }

    fn read<'s>(&self, sides: impl Iterator<Item = &'s Side>) -> Result<(SessionLog, Vec<Record>)> {
        let ratings: Vec<_> =
            sides.map(|side| side.rating).unique().map(|id| self.source.rating(id)).try_collect()?;
        Ok((self.source.logs.read(&ratings)?, ratings))
    }

    fn pair(&mut self, pair: &Pair, [chosen, rejected]: &[Half; 2]) -> Result<Result<(), Omission>> {
        let options = self.options;
        let correction =
            if pair.corrects { self.source.rating(pair.chosen.rating)?.correction } else { None };
        let correction = correction.map(|text| chosen.parts.text(&text));
        let steps = || {
            let rival = Message::trained(rejected.parts.message(rejected.context(&pair.rejected)?.step));
            let context = chosen.context(&pair.chosen)?;
            let step = correction.as_ref().unwrap_or_else(|| chosen.parts.message(context.step));
            let example = fit::example(&context, step, &[], Some(&rival), &chosen.parts, options)?;
            Ok((example, rival))
        };
        let (example, rival) = match steps() {
            Ok(steps) => steps,
            Err(omission) => return Ok(Err(omission)),
        };
        let mut row = dpo::row(&example, &rival, options);
        let words @ [_, liked, disliked] = row.digests();
        if liked == disliked {
            return Ok(Err(Omission::new(
                SkipReason::Unpaired,
                "the two replies differ only in what was redacted",
            )));
        } else if !self.written.insert(key(words)) {
            return Ok(Err(Omission::new(
                SkipReason::Duplicate,
                "its pair reads the same as one that was written",
            )));
        }
        let metadata = |side: &Side, is_chosen: bool| -> Result<_> {
            Ok(Metadata::new(
                &self.source.rating(side.rating)?,
                (!(pair.corrects && is_chosen)).then_some(&side.step),
                options,
            ))
        };
        let sides = metadata(&pair.chosen, true)?.zip(metadata(&pair.rejected, false)?);
        row.metadata = sides.map(|(chosen, rejected)| dpo::Sides { chosen, rejected });
        self.output.example(&row, example.tokens().max(example.prompt_tokens() + rival.tokens())).map(Ok)
    }
}
