//! Takes secrets and the home folder out of a session's text.
//!
//! A [`Redactor`] first learns the whole session and then rewrites it, so that a value which only
//! a late message gives away is also removed from the earlier ones.

mod detect;
mod home;
mod json;
mod name;
mod named;
mod pem;
mod syntax;
mod value;
mod vault;
mod verdict;

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use home::{Home, Homes};
use vault::{SecretId, Vault};

/// How many different values were removed, by kind. Each redactor counts its own.
#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Removed(pub BTreeMap<String, u64>);

/// What one export removes from every session.
pub struct Redaction {
    own: Vec<String>,
    homes: Arc<Homes>,
}

impl Redaction {
    /// `own` are strings to remove wherever they occur, and `home` is the exporting user's folder.
    pub fn new(own: &[String], home: Option<&Path>) -> Self {
        let own = own.iter().filter(|text| !text.is_empty()).cloned().collect();
        Self { own, homes: Homes::new(home).into() }
    }

    /// One that has learnt nothing yet.
    pub fn redactor(&self) -> Redactor {
        Redactor {
            vault: Vault::new(&self.own),
            known_homes: self.homes.clone(),
            homes: self.homes.own().into_iter().collect(),
            home_removed: false,
            scanned: HashMap::new(),
        }
    }
}

/// Redacts one session or one family of them, in which a value always becomes the same placeholder.
pub struct Redactor {
    vault: Vault,
    known_homes: Arc<Homes>,
    homes: Vec<Home>,
    home_removed: bool,
    /// Where secrets were found, by the digest of the text, so that no text is scanned twice.
    scanned: HashMap<u128, Vec<(Range<usize>, SecretId)>>,
}

impl Redactor {
    /// The folder that a session ran in may lie in the home folder of another machine.
    pub fn learn_workspace(&mut self, cwd: &str) {
        let home = self.known_homes.around(cwd).filter(|home| !self.homes.contains(home));
        self.homes.extend(home);
    }

    /// Finds the secrets in `text`, to remove them from all that is redacted from now on.
    pub fn learn(&mut self, text: &str) {
        self.scan(text);
    }

    /// As [`Self::learn`], for what [`Self::json`] takes.
    pub fn learn_json(&mut self, json: &str) {
        let Some(scalars) = json::scalars(json) else { return self.learn(json) };
        for scalar in scalars {
            self.learn(&scalar.text);
            self.named_by_key(&scalar);
        }
    }

    /// `text` without its own secrets, those learned so far, and the home folder.
    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = self.scan(text).to_vec();
        secrets.extend(self.vault.recurrences(text));
        let secrets = secrets.into_iter().map(|(range, id)| (range, Some(id), ""));
        let homes = self.homes.iter().flat_map(|home| home.find(text));
        let mut edits: Vec<_> = secrets.chain(homes.map(|(range, neutral)| (range, None, neutral))).collect();
        // Of two that overlap in part both are applied, so that no piece of either is left.
        edits.sort_by_key(|(range, ..)| (range.start, usize::MAX - range.end));
        let mut end = 0;
        edits.retain(|(range, ..)| {
            let reaches_further = range.end > end;
            end = end.max(range.end);
            reaches_further
        });
        let edits = edits.into_iter().map(|(range, secret, neutral)| {
            self.home_removed |= secret.is_none();
            (range, secret.map_or(neutral, |id| self.vault.replace(id)).to_owned())
        });
        splice(text, edits)
    }

    /// As [`Self::text`], for each string of a JSON value. The result is valid if `json` is, and
    /// keeps its order and spelling. What is not JSON is taken as text.
    pub fn json<'a>(&mut self, json: &'a str) -> Cow<'a, str> {
        let Some(scalars) = json::scalars(json) else { return self.text(json) };
        let edits = scalars.into_iter().filter_map(|scalar| {
            self.learn(&scalar.text);
            let redacted = match self.named_by_key(&scalar) {
                Some(id) => Cow::Borrowed(self.vault.replace(id)),
                None => self.text(&scalar.text),
            };
            (redacted != scalar.text).then(|| (scalar.range, serde_json::Value::from(redacted).to_string()))
        });
        splice(json, edits)
    }

    /// What [`Self::text`] and [`Self::json`] have removed so far.
    pub fn removed(&self) -> Removed {
        let mut removed = Removed::default();
        for kind in self.vault.replaced_kinds().chain(self.home_removed.then_some("home_folder")) {
            *removed.0.entry(kind.to_owned()).or_default() += 1;
        }
        removed
    }

    fn scan(&mut self, text: &str) -> &[(Range<usize>, SecretId)] {
        self.scanned.entry(xxh3_128(text.as_bytes())).or_insert_with(|| {
            let keep = |found: detect::Found| {
                let id = self.vault.keep(&found.kind, &text[found.range.clone()]);
                (found.range, id)
            };
            detect::secrets(text).into_iter().map(keep).collect()
        })
    }

    fn named_by_key(&mut self, scalar: &json::Scalar) -> Option<SecretId> {
        let kind = named::kind_of_member(scalar.key.as_deref()?, &scalar.text)?;
        Some(self.vault.keep(kind, &scalar.text))
    }
}

/// Replaces each range of `text`. The ranges are in order, and each ends after the one before.
fn splice(text: &str, edits: impl Iterator<Item = (Range<usize>, String)>) -> Cow<'_, str> {
    let (mut result, mut end) = (String::new(), 0);
    for (range, replacement) in edits {
        result.extend([&text[end..range.start.max(end)], &replacement]);
        end = range.end;
    }
    if end == 0 { Cow::Borrowed(text) } else { Cow::Owned(result + &text[end..]) }
}
