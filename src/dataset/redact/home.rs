//! The home folder, in each spelling that shells, JSON and URLs give it.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use itertools::Itertools;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use quick_cache::sync::Cache;
use regex::Regex;

const NEUTRAL_NAME: &str = "me";
const NEUTRAL_FOLDER: &str = "/home/me";
/// Plain, escaped any number of times, in a URL, or flattened as in the name of a log's folder.
const SEPARATOR: &str = r"(?:\\*/|\\+|%2[Ff]|%5[Cc]|-)";

/// The start of a path that lies in somebody's home.
static USUAL_HOME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?:(?:/var)?/home/|/Users/|(?:[A-Za-z]:|/mnt/[a-z])[\\/](?i:users)[\\/])[^\\/]+|^/root(?:/|$)",
    )
    .expect("the pattern is valid")
});

/// The homes of one export. Most sessions share theirs, so each is compiled once.
pub struct Homes {
    own: Option<String>,
    compiled: Cache<String, Option<Home>>,
}

impl Homes {
    pub fn new(own: Option<&Path>) -> Self {
        Self { own: own.map(|path| path.to_string_lossy().into_owned()), compiled: Cache::new(64) }
    }

    pub fn own(&self) -> Option<Home> {
        self.compile(self.own.as_deref()?)
    }

    pub fn around(&self, cwd: &str) -> Option<Home> {
        self.compile(USUAL_HOME.find(cwd)?.as_str())
    }

    fn compile(&self, path: &str) -> Option<Home> {
        let Ok(home) = self.compiled.get_or_insert_with(path, || Ok::<_, !>(Home::new(path)));
        home
    }
}

#[derive(Clone)]
pub struct Home {
    /// Its one group is what names the user.
    pattern: Arc<Regex>,
    neutral: &'static str,
}

impl PartialEq for Home {
    fn eq(&self, other: &Self) -> bool {
        self.pattern.as_str() == other.pattern.as_str()
    }
}

impl Home {
    /// `None` where there is nothing to hide, or `path` is too long to be a folder's.
    fn new(path: &str) -> Option<Self> {
        let mut parts: Vec<_> = path.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
        // Git Bash and WSL spell the drive their own way, so it is no part of the pattern.
        let drive_parts = match parts[..] {
            [drive, _, ..] if drive.ends_with(':') => 1,
            ["mnt", drive, _, ..] if drive.len() == 1 => 2,
            _ => 0,
        };
        parts.drain(..drive_parts);
        let (name, parents) = parts.split_last().filter(|(name, _)| **name != NEUTRAL_NAME)?;
        let spelt = |part: &&str| {
            let in_url = utf8_percent_encode(part, NON_ALPHANUMERIC).to_string();
            format!("(?:{}|{in_url})", regex::escape(part))
        };
        let folder = parents.iter().map(|part| format!("{SEPARATOR}{}", spelt(part))).join("");
        let flags = if drive_parts > 0 { "(?i)" } else { "" };
        let (pattern, neutral) = match parents.last() {
            Some(parent) if ["home", "users"].contains(&&*parent.to_lowercase()) => {
                (format!("{flags}{folder}{SEPARATOR}({})", spelt(name)), NEUTRAL_NAME)
            }
            _ => (format!("{flags}({folder}{SEPARATOR}{})", spelt(name)), NEUTRAL_FOLDER),
        };
        Some(Self { pattern: Arc::new(Regex::new(&pattern).ok()?), neutral })
    }

    /// What to replace, and with what.
    pub fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, &'static str)> + 'a {
        self.pattern.captures_iter(text).filter_map(move |found| {
            let (whole, private) = (found.get(0)?, found.get(1)?);
            let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
            let is_home = if let Some(flattened) = whole.as_str().strip_prefix('-') {
                flattened.contains('-') && before.ends_with(['-', '/']) && after.starts_with('-')
            } else {
                // A lone `/root` is also a closing tag, a command of TeX and the end of many paths.
                let is_distinct = whole.as_str().trim_start_matches(['/', '\\']).contains(['/', '\\', '%']);
                (is_distinct || (whole.as_str().starts_with('/') && begins_a_path(before)))
                    && !continues_a_name(after)
            };
            is_home.then(|| (private.range(), self.neutral))
        })
    }
}

fn begins_a_path(before: &str) -> bool {
    before.ends_with("\\n")
        || before.ends_with("://")
        || !before.ends_with(|last: char| last.is_ascii_alphanumeric() || "_-.<>/\\)}*~".contains(last))
}

/// `/home/ann` is not the start of `/home/anna` or `/home/ann.lee`.
fn continues_a_name(after: &str) -> bool {
    after
        .strip_prefix(['.', '-'])
        .unwrap_or(after)
        .starts_with(|next: char| next.is_ascii_alphanumeric() || next == '_')
}
