//! The values found in one session, their placeholders, and the search for where they recur.

use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{pem, value};

const OWN_KIND: &str = "custom";
/// A shorter value could be anything, and is removed only where it was found.
const MIN_RECURRING_BYTES: usize = 6;
/// A shorter value can occur by chance inside a hash or a name, and recurs only as a whole word.
const MIN_DISTINCT_BYTES: usize = 12;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Clone, Copy)]
pub struct SecretId(usize);

struct Secret {
    kind: String,
    placeholder: String,
    replaced: bool,
}

#[derive(Default)]
pub struct Vault {
    secrets: IndexMap<String, Secret>,
    last_numbers: HashMap<String, usize>,
    /// Each way in which a value may recur.
    spellings: IndexMap<String, SecretId>,
    searcher: Option<AhoCorasick>,
}

impl Vault {
    pub fn new(own: &[String]) -> Self {
        let mut vault = Self::default();
        for text in own {
            vault.keep(OWN_KIND, text);
        }
        vault
    }

    /// A value's placeholder has the kind it was first found as, and its place among that kind.
    pub fn keep(&mut self, kind: &str, value: &str) -> SecretId {
        let known = self.secrets.get_index_of(value).map(SecretId);
        if let Some(id) = known.or_else(|| self.spellings.get(value).copied()) {
            return id;
        }
        let id = SecretId(self.secrets.len());
        let number = self.last_numbers.entry(kind.to_owned()).or_default();
        *number += 1;
        let placeholder = format!("<{}_{number}>", kind.to_ascii_uppercase());
        self.secrets.insert(value.to_owned(), Secret { kind: kind.to_owned(), placeholder, replaced: false });

        if kind == OWN_KIND || (value.len() >= MIN_RECURRING_BYTES && !value::is_plain_word(value)) {
            for spelling in spellings(kind, value) {
                self.spellings.entry(spelling).or_insert(id);
            }
            self.searcher = None;
        }
        id
    }

    pub fn recurrences(&mut self, text: &str) -> Vec<(Range<usize>, SecretId)> {
        if self.spellings.is_empty() {
            return Vec::new();
        }
        let searcher = self.searcher.get_or_insert_with(|| {
            // A DFA would take hundreds of bytes for each byte of a value, and long to build.
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .match_kind(MatchKind::LeftmostLongest)
                .build(self.spellings.keys())
                .expect("a session's secrets are far fewer than the 2^31 states of a searcher")
        });
        let (mut found, mut from) = (Vec::new(), 0);
        while let Some(next) = searcher.find(Input::new(text).range(from..)) {
            let (range, id) = (next.range(), self.spellings[next.pattern().as_usize()]);
            from = range.start + 1;
            if range.len() >= MIN_DISTINCT_BYTES
                || self.secrets[id.0].kind == OWN_KIND
                || stands_alone(text, &range)
            {
                from = range.end;
                found.push((range, id));
            }
        }
        found
    }

    /// The placeholder, which from now on counts as used.
    pub fn replace(&mut self, SecretId(id): SecretId) -> &str {
        let secret = &mut self.secrets[id];
        secret.replaced = true;
        &secret.placeholder
    }

    pub fn replaced_kinds(&self) -> impl Iterator<Item = &str> {
        self.secrets.values().filter(|secret| secret.replaced).map(|secret| secret.kind.as_str())
    }
}

fn spellings(kind: &str, value: &str) -> Vec<String> {
    if kind == pem::KIND && pem::lines(value).next().is_some() {
        // A key comes back with other line numbers, other line ends, or in part.
        return pem::lines(value).map(str::to_owned).collect();
    }
    let quoted = serde_json::Value::from(value).to_string();
    vec![
        value.to_owned(),
        quoted[1..quoted.len() - 1].to_owned(),
        utf8_percent_encode(value, ESCAPED_IN_URLS).to_string(),
        percent_decode_str(value).decode_utf8_lossy().into_owned(),
    ]
}

/// The letter of an escape or a short option, as in `\nVALUE` and `-pVALUE`, is no part of a word.
fn stands_alone(text: &str, range: &Range<usize>) -> bool {
    let begins = match text.as_bytes()[..range.start] {
        [.., b'\\' | b'-', _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    };
    begins && !text[range.end..].starts_with(|next: char| next.is_ascii_alphanumeric())
}
