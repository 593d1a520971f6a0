//! Which sessions must be looked at together. Two can share a step or a prompt only if they began alike,
//! so an export takes one such family at a time, and has nothing to set aside.

use std::collections::HashSet;

use itertools::Itertools;

use super::copies::identity;
use super::source::Batch;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Contexts, Digest, Prompt};
use crate::model::{Id, Record};
use crate::transfer::export::{Output, Source};

/// What the sessions of a family have in common.
#[derive(Clone, Copy)]
pub enum Likeness {
    /// They are forks.
    FirstStep,
    /// Without the workspace, so that a fork stays with a parent that was moved.
    FirstPrompt,
}

/// Several sessions, of which one at least has a selected rating.
pub struct Family {
    pub sessions: Vec<Id>,
    /// Those that have a step in common with another.
    pub forks: Vec<Id>,
}

pub struct Families(pub Vec<Family>);

/// Digests of a log's first step. Equal steps have equal prompts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Beginning {
    prompt: Digest,
    step: Digest,
}

impl Beginning {
    fn of(log: &SessionLog) -> Option<Self> {
        let contexts = Contexts::of(&log.entries);
        let first = contexts.at(log.entries.iter().position(|entry| entry.answer_id().is_some())?)?;
        Some(Self { prompt: Prompt::of(&Id::default(), &first).digest, step: identity(&first) })
    }
}

impl Families {
    /// Reads each log as far as its first step.
    pub fn find(source: &Source, likeness: Likeness, output: &mut Output) -> Result<Self> {
        let mut begun = Vec::new();
        let note = |_: &[Record], log: &SessionLog, beginning: Option<Beginning>| {
            begun.extend(beginning.map(|beginning| (beginning, log.session.id.clone())));
            output.advance(0)
        };
        let neighbours = source.neighbours()?.into_iter().map(|session| source.all_ratings(&session));
        source.logs.each_log(neighbours, |_| Reach::FirstAnswer, Beginning::of, note)?;
        begun.sort_by_key(|(beginning, _)| *beginning);

        let mut families = Vec::new();
        for members in alike(&begun, likeness) {
            let (sessions, forks) = (ids(members), ids(alike(members, Likeness::FirstStep).flatten()));
            if source.selected_in(&sessions).next().transpose()?.is_some() {
                families.push(Family { sessions, forks });
            }
        }
        families.sort_by(|a, b| a.sessions.cmp(&b.sessions));
        Ok(Self(families))
    }

    /// The selected ratings of the sessions that are in no family.
    pub fn loners(&self, source: &Source) -> impl Iterator<Item = Batch> {
        let related: HashSet<_> = self.0.iter().flat_map(|family| &family.sessions).collect();
        source.selected().filter_ok(move |ratings| !related.contains(&ratings[0].session.id))
    }
}

/// The runs of two or more.
fn alike(sorted: &[(Beginning, Id)], likeness: Likeness) -> impl Iterator<Item = &[(Beginning, Id)]> {
    let runs = sorted.chunk_by(move |(a, _), (b, _)| match likeness {
        Likeness::FirstStep => a.step == b.step,
        Likeness::FirstPrompt => a.prompt == b.prompt,
    });
    runs.filter(|run| run.len() > 1)
}

/// A moved session comes twice if it has ratings from both of its workspaces.
fn ids<'a>(members: impl IntoIterator<Item = &'a (Beginning, Id)>) -> Vec<Id> {
    members.into_iter().map(|(_, session)| session.clone()).sorted().dedup().collect()
}
