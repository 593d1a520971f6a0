//! `dpo`. The logs of a pair are read again to write it, so that no conversation is kept meanwhile.

use std::collections::HashSet;

use super::copies::Copies;
use super::example::Message;
use super::family::{Families, Family, Likeness};
use super::fit;
use super::formats::chat::Metadata;
use super::formats::dpo;
use super::omission::Omission;
use super::options::Options;
use super::pairing::{Pair, Pairing, Side};
use super::part::Parts;
use super::scrubber::Scrubber;
use crate::Result;
use crate::host::{Reach, SessionLog, Unavailable};
use crate::journal::{Context, Contexts, Digest, digest};
use crate::model::Record;
use crate::transfer::export::{Output, SkipReason, Source};

pub fn write(source: &Source, options: &Options, output: &mut Output) -> Result<()> {
    let families = Families::find(source, Likeness::FirstPrompt, output)?;
    let mut writer = Writer { source, options, written: HashSet::new(), output };

    // A session can pair with itself: by a correction, or where a turn was withdrawn and asked again.
    let alone = |selected: &[Record], log: &SessionLog, ()| {
        let mut pairing = Pairing::default();
        pairing.add(selected, log, &Copies::default(), source, options)?;
        writer.write_pairs(pairing)?;
        writer.output.advance(selected.len())
    };
    source.logs.each_log(families.loners(source), |_| Reach::End, |_| (), alone)?;

    for Family { sessions, forks } in &families.0 {
        let copies = Copies::find(source, forks, options, |_, _| writer.output.advance(0))?;
        let mut pairing = Pairing::default();
        let add = |selected: &[Record], log: &SessionLog, ()| {
            pairing.add(selected, log, &copies, source, options)?;
            writer.output.advance(selected.len())
        };
        source.logs.each_log(source.selected_in(sessions), |_| Reach::End, |_| (), add)?;
        writer.write_pairs(pairing)?;
    }
    Ok(())
}

struct Writer<'a, 'o> {
    source: &'a Source<'a>,
    options: &'a Options,
    /// Redaction and fitting can make two pairs one, even those of different families.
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
        let context = self.contexts.at(side.place).filter(|context| context.step.digest() == side.said);
        context
            .ok_or_else(|| Unavailable::unreadable(&self.log.session, "it changed during the export").into())
    }
}

impl Writer<'_, '_> {
    /// One scrubber learns all their logs: a secret that either side gives away leaves both under one number,
    /// and what forks have in common is scanned once.
    fn write_pairs(&mut self, pairing: Pairing) -> Result<()> {
        let (pairs, mut outcomes) = pairing.finish();
        let (scrubber, written_before) = (Scrubber::new(self.options.redaction.as_ref()), self.written.len());
        for pairs in pairs.chunk_by(|a, b| a.chosen.log == b.chosen.log) {
            let chosen = self.read(&pairs[0].chosen, &scrubber)?;
            for pairs in pairs.chunk_by(|a, b| a.rejected.log == b.rejected.log) {
                let rejected = self.read(&pairs[0].rejected, &scrubber)?;
                let halves = [&chosen, &rejected].map(|log| Half::new(log, &scrubber, self.options));
                for pair in pairs {
                    let outcome = self.pair(pair, &halves)?;
                    for side in [&pair.chosen, &pair.rejected] {
                        outcomes.add(side.rating, outcome.as_ref().copied());
                    }
                }
                self.output.advance(0)?;
            }
        }
        if self.written.len() > written_before {
            self.output.count_removed(scrubber.removed());
        }
        outcomes.report(self.output);
        Ok(())
    }

    /// Reads it for the same ratings as before, and so in the same way.
    fn read(&self, side: &Side, scrubber: &Scrubber) -> Result<SessionLog> {
        let session = self.source.rating(side.rating)?.session;
        let mut ratings = self.source.selected_of(&session.id)?;
        ratings.retain(|record| record.session == session);
        let log = self.source.logs.read(&ratings)?;
        scrubber.learn(&log);
        scrubber.learn_ratings(&ratings);
        Ok(log)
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
        } else if !self.written.insert(digest(words)) {
            return Ok(Err(Omission::new(
                SkipReason::Duplicate,
                "its pair reads the same as one that was written",
            )));
        }
        let metadata = |side: &Side, half: &Half, is_correction: bool| -> Result<_> {
            let step = half.log.entries[side.place].answer_id().filter(|_| !is_correction);
            Ok(Metadata::new(&self.source.rating(side.rating)?, step, options))
        };
        let sides =
            metadata(&pair.chosen, chosen, pair.corrects)?.zip(metadata(&pair.rejected, rejected, false)?);
        row.metadata = sides.map(|(chosen, rejected)| dpo::Sides { chosen, rejected });
        self.output.example(&row, example.tokens().max(example.prompt_tokens() + rival.tokens())).map(Ok)
    }
}
