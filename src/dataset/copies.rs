//! A fork repeats its parent's steps, so one step can have several labels. It gives one row if they
//! agree, and none if they do not.

use super::label::{Correction, RatedLog};
use super::omission::Omission;
use super::options::Options;
use crate::Result;
use crate::host::{Reach, SessionLog};
use crate::journal::{Context, Digest, Prompt, digest};
use crate::model::{Id, Record};
use crate::transfer::export::{SkipReason, Source};

/// The labels on the steps of some forks, sorted by step. The default is for a session that has none.
#[derive(Default)]
pub struct Copies(Vec<Vote>);

#[derive(Clone, Copy)]
struct Vote {
    step: Digest,
    id: i64,
    liked: bool,
    is_owners: bool,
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

/// Equal for a step and its copies. Ids alone do not tell, since a program that writes logs may reuse them.
pub fn identity(context: &Context) -> Digest {
    digest((&context.step.message.id, context.step.digest(), Prompt::of(&Id::default(), context)))
}

impl Copies {
    /// Reads the logs of forks, and shows each to `visit`. Ratings that the filters pass over vote too.
    pub fn find(
        source: &Source,
        forks: &[Id],
        options: &Options,
        mut visit: impl FnMut(&[Record], &SessionLog) -> Result<()>,
    ) -> Result<Self> {
        let mut votes = Vec::new();
        let vote = |ratings: &[Record], log: &SessionLog, ()| {
            let rated = RatedLog::new(log, ratings, options);
            let selected = source.selected_of(&log.session.id)?;
            for label in ratings.iter().filter_map(|record| rated.label(record).ok()) {
                let (id, liked, is_owners) = (label.record.id, label.liked(), label.record.rater.is_empty());
                let is_selected = selected.binary_search_by_key(&id, |record| record.id).is_ok();
                let vote = |step, exported| Vote { step, id, liked, is_owners, exported };
                let copy_of = |place| identity(&rated.context(place));
                let exported = is_selected && label.flaw().is_none();
                votes.extend(label.steps.iter().map(|step| vote(copy_of(step.place), exported)));
                if let Some(Correction { place, text, .. }) = rated.correction(&label) {
                    votes.push(vote(digest((copy_of(place), text)), is_selected));
                }
            }
            visit(ratings, log)
        };
        let batches = forks.iter().map(|session| source.all_ratings(session));
        source.logs.each_log(batches, |_| Reach::End, |_| (), vote)?;
        votes.sort_unstable_by_key(|vote| (vote.step, vote.id));
        Ok(Self(votes))
    }

    /// A step that several ratings agree on goes to the earliest.
    pub fn claim<'a>(&self, rated: &RatedLog, record: &'a Record) -> Claim<'a> {
        let (liked, steps, omissions) = (record.is_liked(), Vec::new(), Vec::new());
        let mut claim = Claim { record, liked, steps, correction: None, omissions };
        let label = match rated.label(record) {
            Ok(label) => label,
            Err(omission) => return Claim { omissions: vec![omission], ..claim },
        };
        let copy_of = |place| (!self.0.is_empty()).then(|| identity(&rated.context(place)));
        claim.correction = rated.correction(&label).filter(|correction| {
            copy_of(correction.place).is_none_or(|answer| {
                let repeated = digest((answer, correction.text));
                self.dispute(answer, record).or_else(|| self.repeat(repeated, record)).is_none()
            })
        });
        if let Some(flaw) = label.flaw() {
            return Claim { omissions: vec![flaw.clone()], ..claim };
        }
        for step in label.steps {
            let rival = |copy| self.dispute(copy, record).or_else(|| self.repeat(copy, record));
            match step.flaw.or_else(|| copy_of(step.place).and_then(rival)) {
                Some(omission) => claim.omissions.push(omission),
                None => claim.steps.push(step.place),
            }
        }
        claim
    }

    fn votes(&self, step: Digest) -> impl Iterator<Item = &Vote> {
        let first = self.0.partition_point(|vote| vote.step < step);
        self.0[first..].iter().take_while(move |vote| vote.step == step)
    }

    /// As in `stats`, the owner's word on one copy overrules the others' on another.
    fn dispute(&self, step: Digest, record: &Record) -> Option<Omission> {
        let has_owners = self.votes(step).any(|vote| vote.is_owners);
        let first = |liked| self.votes(step).find(|vote| vote.is_owners == has_owners && vote.liked == liked);
        let against = first(!record.is_liked())?.id;
        Some(match first(record.is_liked()) {
            None => Omission::new(
                SkipReason::Duplicate,
                format!("rating {against} of the same answer overrules it"),
            ),
            Some(&Vote { id, .. }) => {
                let detail =
                    format!("ratings {} and {} disagree about one step", id.min(against), id.max(against));
                Omission::new(SkipReason::Contradictory, detail)
            }
        })
    }

    fn repeat(&self, step: Digest, record: &Record) -> Option<Omission> {
        let first = self.votes(step).find(|vote| vote.exported && vote.liked == record.is_liked())?.id;
        (first < record.id)
            .then(|| Omission::new(SkipReason::Duplicate, format!("the same answer as rating {first}")))
    }
}
