//! Rules: instructions to the model, kept in the user's instruction files and nowhere else.
//! What is written comes from the request alone. Only listing is given the ratings.

mod block;
mod effect;
mod entry;
mod file;
mod folders;
mod requests;

use std::hash::{Hash, Hasher};
use std::slice;

use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3Default;

use self::effect::History;
pub use self::effect::{Effect, Frequency, Recurring};
use self::file::{Draft, Instructions};
pub use self::{entry::Entry, file::RuleFile, folders::Asker, requests::*};
use super::Review;
use crate::model::Millis;
use crate::{Fault, Result};

pub type RuleOutcome<T> = Result<Result<T, RuleRefusal>>;

pub fn list(asker: &Asker, review: &Review, request: &ListRulesRequest) -> RuleOutcome<RuleList> {
    let folders = match asker.folders(request.workspace.as_deref())? {
        Ok(folders) => folders,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let (files, faults) = folders.open_all();
    let (here, mut everywhere) = (History::of(review, &folders.spellings)?, None);
    let mut rules = Vec::new();
    for opened in &files {
        for entry in opened.document()?.entries() {
            let effect = match (&entry.tag, entry.added_at, opened.file, &everywhere) {
                (None, ..) | (_, None, ..) => None,
                (Some(tag), Some(at), RuleFile::Home, None) => {
                    Some(everywhere.insert(History::of(review, &[])?).effect(tag, at))
                }
                (Some(tag), Some(at), RuleFile::Home, Some(all)) => Some(all.effect(tag, at)),
                (Some(tag), Some(at), ..) => Some(here.effect(tag, at)),
            };
            let path = opened.path.display().to_string();
            rules.push(Rule { number: rules.len() + 1, file: opened.file, path, entry, effect });
        }
    }
    Ok(Ok(RuleList {
        recurring: here.recurring(&rules.iter().filter_map(|rule| rule.entry.tag.as_ref()).collect()),
        rules,
        problems: faults.iter().map(Fault::to_string).collect(),
        version: version(&files),
    }))
}

pub fn add(asker: &Asker, request: &AddRuleRequest, now: Millis) -> RuleOutcome<RuleChanges> {
    let entry = Entry::new(&request.text, request.tag.clone(), request.added_at.unwrap_or(now))?;
    let folders = match asker.folders(request.workspace.as_deref())? {
        Ok(folders) => folders,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let _locks = folders.lock()?;
    let opened = folders.open(request.file.unwrap_or_default())?;
    let (document, version) = (opened.document()?, version(slice::from_ref(&opened)));
    let mut drafts = Vec::new();
    if !document.entries().any(|known| known.text == entry.text && known.tag == entry.tag) {
        if request.if_version.as_ref().is_some_and(|expected| *expected != version) {
            return Ok(Err(RuleRefusal::FileChanged));
        }
        drafts.push((opened.draft(Some(document.with(&entry)))?, vec![entry]));
    }
    apply(drafts, version, request.dry_run)
}

pub fn remove(asker: &Asker, request: &RemoveRuleRequest) -> RuleOutcome<RuleChanges> {
    if request.number.is_some() == request.tag.is_some() {
        return Err(Fault::Invalid("request: give either a number or a tag".into()));
    }
    let folders = match asker.folders(request.workspace.as_deref())? {
        Ok(folders) => folders,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let _locks = folders.lock()?;
    let (files, faults) = folders.open_all();
    let (version, mut numbers, mut drafts) = (version(&files), 1.., Vec::new());
    if request.if_version.as_ref().is_some_and(|expected| *expected != version) {
        return Ok(Err(RuleRefusal::FileChanged));
    }
    let only = request.file.map(|file| folders.open(file)).transpose()?;
    for opened in &files {
        let document = opened.document()?;
        let is_named = |entry: &Entry, number| match request.number {
            Some(named) => Some(named) == number,
            None => entry.tag == request.tag,
        };
        let (places, entries): (Vec<_>, _) =
            document.entries().enumerate().filter(|(_, entry)| is_named(entry, numbers.next())).unzip();
        if !places.is_empty() && only.as_ref().is_none_or(|only| only.path == opened.path) {
            drafts.push((opened.draft(document.without(&places))?, entries));
        }
    }
    if drafts.is_empty() {
        // The rule may be in a file that could not be read.
        return faults.into_iter().next().map_or(Ok(Err(RuleRefusal::RuleNotFound)), Err);
    }
    apply(drafts, version, request.dry_run)
}

fn version(files: &[Instructions]) -> String {
    let mut digest = Xxh3Default::new();
    files.iter().for_each(|file| (&file.path, &file.content).hash(&mut digest));
    format!("{:016x}", digest.finish())
}

/// No file is replaced until all are ready and none has been edited.
fn apply(
    drafts: Vec<(Draft, Vec<Entry>)>,
    version: String,
    dry_run: Option<bool>,
) -> RuleOutcome<RuleChanges> {
    if dry_run != Some(true) {
        let staged: Vec<_> = drafts.iter().map(|(draft, _)| draft.stage()).try_collect()?;
        for file in &staged {
            if file.is_stale()? {
                return Ok(Err(RuleRefusal::FileChanged));
            }
        }
        staged.into_iter().try_for_each(|file| file.commit())?;
    }
    let changes = drafts.into_iter().map(|(draft, rules)| RuleChange {
        file: draft.of.file,
        path: draft.of.path.display().to_string(),
        rules,
        diff: draft.diff(),
    });
    Ok(Ok(RuleChanges { changes: changes.collect(), version }))
}
