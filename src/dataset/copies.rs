//! A fork repeats its parent's steps, so one step can have several labels. It gives one row if they
//! agree, and none if they do not.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::label::{Label, RatedLog};
use super::omission::Omission;
use super::options::Options;
use crate::Result;
use crate::host::Reach;
use crate::journal::{Context, Digest, digest, same_prompt};
use crate::model::{Id, Record};
use crate::store::scratch::Scratch;
use crate::transfer::export::{Output, SkipReason, Source};

/// The labels on every step that may have a copy. Only digests are set aside, never text.
pub struct Copies {
    sessions: HashSet<Id>,
    labels: Scratch,
}

#[derive(Serialize, Deserialize)]
struct Vote {
    id: i64,
    liked: bool,
    /// Whether the export is to give the rating rows.
    exported: bool,
}

/// The steps of one rating that are to give rows, and why the others do not.
pub struct Claim<'a> {
    pub record: &'a Record,
    pub liked: bool,
    pub steps: Vec<usize>,
    pub omissions: Vec<Omission>,
}

impl Claim<'_> {
    pub fn give_up(&mut self, why: Omission) {
        self.steps.clear();
        self.omissions.push(why);
    }
}

/// Ids alone do not tell a copy, since a program that writes logs may reuse them.
fn identity(context: &Context) -> Digest {
    digest((&context.step.message.id, context.step.digest(), same_prompt(&Id::default(), context)))
}

impl Copies {
    /// Reads the logs that share steps, before any row is written. Ratings that the filters pass over vote too.
    pub fn find(source: &Source, options: &Options, output: &mut Output) -> Result<Self> {
        let (sessions, labels) = (related_sessions(source, output)?, Scratch::new()?);
        let batches = sessions.iter().map(|session| source.all_ratings(session));
        source.logs.each_log(
            batches,
            |_| Reach::End,
            |_| (),
            |ratings, log, ()| {
                let (rated, selected) =
                    (RatedLog::new(log, ratings, options), source.selected_ids(&log.session.id)?);
                for label in ratings.iter().filter_map(|record| rated.label(record).ok()) {
                    let exported = selected.contains(&label.record.id) && label.flaw().is_none();
                    let vote = Vote { id: label.record.id, liked: label.liked(), exported };
                    label
                        .steps
                        .iter()
                        .try_for_each(|step| labels.add(identity(&rated.context(step.place)), &vote))?;
                }
                output.advance(0)
            },
        )?;
        Ok(Self { sessions, labels })
    }

    pub fn may_share(&self, record: &Record) -> bool {
        self.sessions.contains(&record.session.id)
    }

    /// A step that several ratings agree on goes to the earliest.
    pub fn claim<'a>(&self, rated: &RatedLog, record: &'a Record) -> Result<Claim<'a>> {
        let mut claim = Claim { record, liked: record.is_liked(), steps: Vec::new(), omissions: Vec::new() };
        match rated.label(record).and_then(|label| label.flaw().cloned().map_or(Ok(label), Err)) {
            Err(omission) => claim.omissions.push(omission),
            Ok(Label { steps, .. }) => {
                for step in steps {
                    match step.flaw.or(self.rival(rated, step.place, &claim)?) {
                        Some(omission) => claim.omissions.push(omission),
                        None => claim.steps.push(step.place),
                    }
                }
            }
        }
        Ok(claim)
    }

    fn rival(&self, rated: &RatedLog, place: usize, claim: &Claim) -> Result<Option<Omission>> {
        if !self.may_share(claim.record) {
            return Ok(None);
        }
        let votes: Vec<Vote> = self.labels.group(identity(&rated.context(place)))?;
        if votes.iter().any(|vote| vote.liked != claim.liked) {
            let ids = votes.iter().map(|vote| vote.id).sorted().join(", ");
            let detail = format!("ratings {ids} disagree about one step");
            return Ok(Some(Omission::new(SkipReason::Contradictory, detail)));
        }
        let first = votes.iter().filter(|vote| vote.exported).map(|vote| vote.id).min();
        Ok(first
            .filter(|&first| first < claim.record.id)
            .map(|first| Omission::new(SkipReason::Duplicate, format!("the same answer as rating {first}"))))
    }
}

/// The rated sessions that descend from the same one as a selected session, or have a rated message in common.
fn related_sessions(source: &Source, output: &mut Output) -> Result<HashSet<Id>> {
    let mut families = HashMap::<Id, HashSet<Id>>::new();
    source.each_neighbour(|session| {
        if let Some(root) = source.ancestors(&session).pop() {
            families.entry(root).or_default().insert(session.id);
        }
        output.advance(0)
    })?;
    let mut related = source.sessions_with_shared_messages()?;
    for (root, mut family) in families {
        if !source.all_ratings(&root)?.is_empty() {
            family.insert(root);
        }
        let selected: Vec<_> = family.iter().map(|session| source.selected_ids(session)).try_collect()?;
        if family.len() > 1 && selected.iter().any(|ids| !ids.is_empty()) {
            related.extend(family);
        }
    }
    Ok(related)
}
