//! Finds the liked and disliked steps that follow the same prompt. A prompt includes the earlier steps of
//! its turn, so two replies meet only at the first message in which they differ.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::copies::Copies;
use super::label::RatedLog;
use super::omission::{Omission, account};
use super::options::Options;
use super::split;
use crate::Result;
use crate::host::SessionLog;
use crate::journal::{Digest, Prompt, digest};
use crate::model::Record;
use crate::transfer::export::{Output, SkipReason, Source};

/// A labelled step, with enough to find it again. It holds no text.
#[derive(Clone, Copy)]
pub struct Side {
    pub rating: i64,
    /// Counts the logs in the order that they were read.
    pub log: usize,
    pub place: usize,
    pub said: Digest,
    prompt: Digest,
    liked: bool,
    is_rated_message: bool,
    in_split: bool,
}

pub struct Pair {
    pub chosen: Side,
    pub rejected: Side,
    /// Whether the chosen side is the correction of the rejected one, and both name the same step.
    pub corrects: bool,
}

/// What became of each rating's steps. One rating can be in many pairs, so it is reported after them all.
#[derive(Default)]
pub struct Outcomes(BTreeMap<i64, Outcome>);

#[derive(Default)]
struct Outcome {
    gave_rows: bool,
    /// The one that says most.
    omission: Option<Omission>,
}

impl Outcomes {
    pub fn add(&mut self, rating: i64, result: Result<(), &Omission>) {
        let outcome = self.0.entry(rating).or_default();
        let Err(omission) = result else { return outcome.gave_rows = true };
        let weight = |it: &Omission| (!it.reason.is_routine(), it.reason != SkipReason::Unpaired);
        if outcome.omission.as_ref().is_none_or(|kept| weight(kept) <= weight(omission)) {
            outcome.omission = Some(omission.clone());
        }
    }

    pub fn report(self, output: &mut Output) {
        for (id, Outcome { gave_rows, omission }) in self.0 {
            account(id, gave_rows, omission.as_slice(), output);
        }
    }
}

/// Gathers the labelled steps of one family.
#[derive(Default)]
pub struct Pairing {
    logs: usize,
    sides: Vec<Side>,
    pairs: Vec<Pair>,
    outcomes: Outcomes,
}

impl Pairing {
    pub fn add(
        &mut self,
        selected: &[Record],
        log: &SessionLog,
        copies: &Copies,
        source: &Source,
        options: &Options,
    ) -> Result<()> {
        let rated = RatedLog::new(log, &source.all_ratings(&log.session.id)?, options);
        let in_split = split::includes(options.split, source, log);
        for record in selected {
            let claim = copies.claim(&rated, record);
            let side = |place| {
                let context = rated.context(place);
                Side {
                    rating: record.id,
                    log: self.logs,
                    place,
                    said: context.step.digest(),
                    prompt: digest(Prompt::of(&log.session.workspace, &context)),
                    liked: claim.liked,
                    is_rated_message: context.step.message.id == record.item.message_id,
                    in_split,
                }
            };
            if claim.steps.is_empty() {
                claim.omissions.iter().for_each(|omission| self.outcomes.add(record.id, Err(omission)));
            }
            self.sides.extend(claim.steps.iter().copied().map(side));
            match claim.correction.filter(|it| it.has_rival).map(|it| side(it.place)) {
                Some(side) if in_split => {
                    self.pairs.push(Pair { chosen: side, rejected: side, corrects: true })
                }
                Some(_) => self.outcomes.add(record.id, Err(&Omission::other_split())),
                None => {}
            }
        }
        self.logs += 1;
        Ok(())
    }

    /// The pairs, sorted by their logs, and what became of the steps that are in none.
    pub fn finish(self) -> (Vec<Pair>, Outcomes) {
        let Self { mut sides, mut pairs, mut outcomes, .. } = self;
        sides.sort_unstable_by_key(|side| (side.prompt, side.rating));
        for replies in sides.chunk_by(|a, b| a.prompt == b.prompt) {
            pair(replies, &mut pairs, &mut outcomes);
        }
        pairs.sort_by_key(|Pair { chosen, rejected, .. }| {
            (chosen.log, rejected.log, chosen.rating, rejected.rating)
        });
        (pairs, outcomes)
    }
}

/// Pairs each thing that was liked after one prompt with each that was disliked.
fn pair(sides: &[Side], pairs: &mut Vec<Pair>, outcomes: &mut Outcomes) {
    // The earliest rating speaks for all that give the same words the same label.
    let mut speakers = IndexMap::new();
    sides.iter().for_each(|side| _ = speakers.entry((side.liked, side.said)).or_insert(side));
    let is_disputed = |side: &Side| speakers.contains_key(&(!side.liked, side.said));
    let (liked, disliked): (Vec<&Side>, Vec<&Side>) = speakers.values().partition(|side| side.liked);

    let mut paired = HashMap::new();
    for (&chosen, &rejected) in itertools::iproduct!(&liked, &disliked) {
        // Otherwise words would be preferred to themselves, or each of two to the other.
        if !(is_disputed(chosen) && is_disputed(rejected)) {
            paired.extend([chosen, rejected].map(|side| ((side.liked, side.said), side.rating)));
            if chosen.in_split {
                pairs.push(Pair { chosen: *chosen, rejected: *rejected, corrects: false });
            } else {
                for side in [chosen, rejected] {
                    outcomes.add(side.rating, Err(&Omission::other_split()));
                }
            }
        }
    }

    let whole_replies: HashMap<_, _> = sides
        .iter()
        .filter(|side| side.is_rated_message)
        .map(|side| ((side.liked, side.said), side.rating))
        .collect();
    for side in sides {
        let twin = whole_replies.get(&(!side.liked, side.said)).filter(|_| side.is_rated_message);
        let omission = match (paired.get(&(side.liked, side.said)), twin) {
            (Some(&speaker), _) if speaker == side.rating => continue,
            (Some(speaker), _) => {
                Omission::new(SkipReason::Duplicate, format!("the same pairs as rating {speaker}"))
            }
            (None, Some(twin)) => Omission::new(
                SkipReason::Contradictory,
                format!("rating {twin} says the opposite of the same words"),
            ),
            (None, None) => {
                Omission::new(SkipReason::Unpaired, "no different reply to its prompt has the other rating")
            }
        };
        outcomes.add(side.rating, Err(&omission));
    }
}
