//! Finds the liked and disliked steps that follow the same prompt. A prompt includes the earlier steps of
//! its turn, so two replies meet only at the first message in which they differ. Only digests are set aside.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::label::RatedLog;
use super::omission::{Omission, account};
use super::options::Options;
use super::split;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Context, Digest, Prompt};
use crate::model::{Id, Record};
use crate::store::scratch::{Scratch, key};
use crate::transfer::export::{Output, SkipReason, Source};

/// A labelled step, with enough to find it again.
#[derive(Clone, Serialize, Deserialize)]
pub struct Side {
    pub rating: i64,
    pub step: Id,
    /// Counts the logs in the order that they were read.
    pub log: usize,
    liked: bool,
    is_rated_message: bool,
    in_split: bool,
    said: Digest,
    /// Of the workspace and the first request. Logs that agree in it have much of their text in common.
    opening: Digest,
}

#[derive(Serialize, Deserialize)]
pub struct Pair {
    pub chosen: Side,
    pub rejected: Side,
    /// Whether the chosen side is the correction of the rejected one, and both name the same step.
    pub corrects: bool,
}

/// What became of each rating's steps. One rating can be in many pairs, so it is reported at the end.
pub struct Outcomes(Scratch);

impl Outcomes {
    pub fn add(&self, rating: i64, outcome: Result<(), &Omission>) -> Result<()> {
        self.0.add(rating as u128, &(rating, outcome))
    }

    pub fn report(self, output: &mut Output) -> Result<()> {
        self.0.each_group(|outcomes: Vec<(i64, Result<(), Omission>)>| {
            let (id, gave_rows) = (outcomes[0].0, outcomes.iter().any(|(_, outcome)| outcome.is_ok()));
            let mut omissions: Vec<_> =
                outcomes.into_iter().filter_map(|(_, outcome)| outcome.err()).collect();
            // Any other reason says more.
            omissions.sort_by_key(|omission| omission.reason != SkipReason::Unpaired);
            account(id, gave_rows, &omissions, output);
            Ok(())
        })
    }
}

/// Gives the pairs, grouped by the opening of their chosen sides.
pub fn find(
    source: &Source,
    copies: &Copies,
    options: &Options,
    output: &mut Output,
) -> Result<(Scratch, Outcomes)> {
    let (by_prompt, pairs, outcomes) = (Scratch::new()?, Scratch::new()?, Outcomes(Scratch::new()?));
    let mut logs = 0;
    let label = |selected: &[Record], log: &SessionLog, ()| {
        let rated = RatedLog::new(log, &source.all_ratings(&log.session.id)?, options);
        let (workspace, in_split) = (&log.session.workspace, split::includes(options.split, source, log));
        let opening = key((workspace, split::opening(&log.entries).map(|request| request.text())));
        for record in selected {
            let claim = copies.claim(&rated, record)?;
            let side = |context: &Context| {
                let step = context.step.message.id.clone();
                let is_rated_message = step == record.item.message_id;
                let (rating, liked, said) = (record.id, claim.liked, context.step.digest());
                Side { rating, step, log: logs, liked, is_rated_message, in_split, said, opening }
            };
            if claim.steps.is_empty() {
                claim.omissions.iter().try_for_each(|omission| outcomes.add(record.id, Err(omission)))?;
            }
            for context in claim.steps.iter().map(|&place| rated.context(place)) {
                by_prompt.add(key(Prompt::of(workspace, &context)), &side(&context))?;
            }
            match claim.correction.filter(|it| it.has_rival).map(|it| side(&rated.context(it.place))) {
                Some(side) if in_split => {
                    pairs.add(opening, &Pair { chosen: side.clone(), rejected: side, corrects: true })?
                }
                Some(_) => outcomes.add(record.id, Err(&Omission::other_split()))?,
                None => {}
            }
        }
        logs += 1;
        output.advance(selected.len())
    };
    source.logs.each_log(source.selected(), |_| Reach::End, |_| (), label)?;
    by_prompt.each_group(|sides| {
        pair(sides, &outcomes, |pair| pairs.add(pair.chosen.opening, &pair))?;
        output.advance(0)
    })?;
    Ok((pairs, outcomes))
}

/// Pairs each thing that was liked after one prompt with each that was disliked.
fn pair(mut sides: Vec<Side>, outcomes: &Outcomes, mut found: impl FnMut(Pair) -> Result<()>) -> Result<()> {
    sides.sort_by_key(|side| side.rating);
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
                found(Pair { chosen: chosen.clone(), rejected: rejected.clone(), corrects: false })?;
            } else {
                [chosen, rejected]
                    .iter()
                    .try_for_each(|side| outcomes.add(side.rating, Err(&Omission::other_split())))?;
            }
        }
    }

    let whole_replies: HashMap<_, _> = sides
        .iter()
        .filter(|side| side.is_rated_message)
        .map(|side| ((side.liked, side.said), side.rating))
        .collect();
    for side in &sides {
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
        outcomes.add(side.rating, Err(&omission))?;
    }
    Ok(())
}
