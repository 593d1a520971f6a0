//! A fork repeats its parent's steps, so one step can have several labels. It gives one row if they
//! agree, and none if they do not.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::label::{Correction, RatedLog};
use super::omission::Omission;
use super::options::Options;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Context, Digest, Prompt};
use crate::model::{Id, Record};
use crate::store::scratch::{Scratch, key};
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
    pub correction: Option<Correction<'a>>,
    pub omissions: Vec<Omission>,
}

impl Claim<'_> {
    pub fn give_up(&mut self, why: Omission) {
        (self.steps, self.correction) = (Vec::new(), None);
        self.omissions.push(why);
    }
}

/// Ids alone do not tell a copy, since a program that writes logs may reuse them.
fn identity(context: &Context) -> Digest {
    key((&context.step.message.id, context.step.digest(), Prompt::of(&Id::default(), context)))
}

impl Copies {
    /// Reads the logs that share steps, before any row is written. Ratings that the filters pass over vote too.
    pub fn find(source: &Source, options: &Options, output: &mut Output) -> Result<Self> {
        let (sessions, labels) = (related_sessions(source, output)?, Scratch::new()?);
        let batches = sessions.iter().map(|session| source.all_ratings(session));
        let vote = |ratings: &[Record], log: &SessionLog, ()| {
            let (rated, selected) =
                (RatedLog::new(log, ratings, options), source.selected_ids(&log.session.id)?);
            for label in ratings.iter().filter_map(|record| rated.label(record).ok()) {
                let (id, liked, is_selected) =
                    (label.record.id, label.liked(), selected.contains(&label.record.id));
                let vote = Vote { id, liked, exported: is_selected && label.flaw().is_none() };
                label
                    .steps
                    .iter()
                    .try_for_each(|step| labels.add(identity(&rated.context(step.place)), &vote))?;
                if let Some(Correction { place, text, .. }) = rated.correction(&label) {
                    labels.add(
                        key((identity(&rated.context(place)), text)),
                        &Vote { exported: is_selected, ..vote },
                    )?;
                }
            }
            output.advance(0)
        };
        source.logs.each_log(batches, |_| Reach::End, |_| (), vote)?;
        Ok(Self { sessions, labels })
    }

    pub fn may_share(&self, record: &Record) -> bool {
        self.sessions.contains(&record.session.id)
    }

    /// A step that several ratings agree on goes to the earliest.
    pub fn claim<'a>(&self, rated: &RatedLog, record: &'a Record) -> Result<Claim<'a>> {
        let (liked, steps, omissions) = (record.is_liked(), Vec::new(), Vec::new());
        let mut claim = Claim { record, liked, steps, correction: None, omissions };
        let label = match rated.label(record) {
            Ok(label) => label,
            Err(omission) => return Ok(Claim { omissions: vec![omission], ..claim }),
        };
        let copy_of = |place| self.may_share(record).then(|| identity(&rated.context(place)));
        if let Some(correction) = rated.correction(&label) {
            let answer = copy_of(correction.place);
            let dispute = self.rival(answer, &claim)?.filter(|it| it.reason == SkipReason::Contradictory);
            let repeat = self.rival(answer.map(|answer| key((answer, correction.text))), &claim)?;
            claim.correction = dispute.or(repeat).is_none().then_some(correction);
        }
        if let Some(flaw) = label.flaw() {
            return Ok(Claim { omissions: vec![flaw.clone()], ..claim });
        }
        for step in label.steps {
            match step.flaw.or(self.rival(copy_of(step.place), &claim)?) {
                Some(omission) => claim.omissions.push(omission),
                None => claim.steps.push(step.place),
            }
        }
        Ok(claim)
    }

    fn rival(&self, copy: Option<Digest>, claim: &Claim) -> Result<Option<Omission>> {
        let Some(copy) = copy else { return Ok(None) };
        let votes: Vec<Vote> = self.labels.group(copy)?;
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
