//! Private keys as tools print them: with line numbers or a diff's signs, and often cut short.
//! The library wants a whole block, and takes all the text after a header that is never closed.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub const KIND: &str = "private_key";
const LABEL: &str = "PRIVATE KEY";
const DASHES: &str = "-----";
/// Room for a line's number, indent, quotes, or the file name that `grep` puts before it.
const MAX_GAP_BYTES: usize = 80;
/// Room for the headers of an encrypted key, or for its last, short line.
const MAX_MARGIN_BYTES: usize = 240;

static LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9/][A-Za-z0-9+/]{39,}={0,2}").expect("the pattern is valid"));

/// The full lines of base64 in `text`.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    LINE.find_iter(text).map(|line| line.as_str())
}

/// The bodies of the keys in `text`. Either of a key's two delimiters is enough.
pub fn bodies(text: &str) -> Vec<Range<usize>> {
    if !text.contains(LABEL) {
        return Vec::new();
    }
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for line in LINE.find_iter(text) {
        match blocks.last_mut() {
            Some(block)
                if line.start() - block.end <= MAX_GAP_BYTES
                    && !text[block.end..line.start()].contains(DASHES) =>
            {
                block.end = line.end();
            }
            _ => blocks.push(line.range()),
        }
    }
    let body = |block: Range<usize>| match closing(&text[block.end..]) {
        Some(last_line) => Some(block.start..block.end + last_line),
        None => is_opened(&text[..block.start]).then_some(block),
    };
    blocks.into_iter().filter_map(body).collect()
}

fn is_opened(before: &str) -> bool {
    let margin = (before.len().saturating_sub(MAX_MARGIN_BYTES)..).find_map(|start| before.get(start..));
    let delimiter = margin.and_then(|margin| margin.rsplit(DASHES).nth(1));
    delimiter.is_some_and(|words| words.starts_with("BEGIN") && words.contains(LABEL))
}

/// If a key's closing delimiter comes next, how far its body goes on.
fn closing(after: &str) -> Option<usize> {
    let margin = (0..=MAX_MARGIN_BYTES).rev().find_map(|end| after.get(..end))?;
    let (rest, delimiter) = margin.split_once("-----END")?;
    // The delimiter's own line may begin with a number, which stays.
    let rest = rest.rsplit_once('\n').map_or(rest, |(rest, _)| rest);
    let rest = rest.trim_end_matches(|last: char| !last.is_ascii_alphanumeric() && !"+/=".contains(last));
    (delimiter.split(DASHES).next()?.contains(LABEL) && !rest.contains(DASHES)).then_some(rest.len())
}
