//! Where a value begins and ends, in text of no known language.

use std::ops::Range;

/// How far back the start of a line is looked for.
const MAX_MARGIN_BYTES: usize = 80;

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

/// The inside of the string that `rest` begins with, whose quotes may themselves be escaped.
pub fn quoted(rest: &str) -> Option<Range<usize>> {
    let opened = rest.strip_prefix(['b', 'r', 'u', '@']).unwrap_or(rest);
    let escapes = opened.len() - opened.trim_start_matches('\\').len();
    let quote = opened[escapes..].chars().next()?;
    let closing = match quote {
        '"' if opened.starts_with(r#"""""#) => &opened[..3],
        '"' | '\'' | '`' => &opened[..=escapes],
        '“' => "”",
        '「' => "」",
        _ => return None,
    };
    let start = rest.len() - opened.len() + closing.len();
    let mut ends = rest[start..].match_indices(closing).map(|(end, _)| start + end);
    let end = ends.find(|&end| !rest[..end].ends_with('\\'))?;
    (!rest[start..end].contains('\n')).then_some(start..end)
}

/// The value without quotes that `rest` begins with. A line of its own may hold any punctuation.
pub fn bare(rest: &str, has_own_line: bool) -> &str {
    let word = rest.split(|next: char| !next.is_ascii_graphic()).next().unwrap_or_default();
    let word = word.split("</").next().unwrap_or_default();
    if has_own_line && !word.contains(['"', '\'', '`']) && !word.ends_with([',', ';']) && !word.contains('=')
    {
        return word;
    }
    // `&` and `;` end a value where another `name=` follows, as in a query or a connection string.
    let starts_pair = |after: &str| {
        after.trim_start_matches(|next: char| next.is_ascii_alphabetic() || next == '_').starts_with('=')
    };
    let end = word
        .char_indices()
        .find(|&(at, next)| "\"'`".contains(next) || ("&;,".contains(next) && starts_pair(&word[at + 1..])));
    word[..end.map_or(word.len(), |(at, _)| at)]
        .trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '\\', '?'])
}

/// Whether only an indent, a line number, a diff's sign, `export` or a dotted prefix comes before.
pub fn begins_line(before: &str) -> bool {
    let before = before.strip_suffix("export ").unwrap_or(before).as_bytes();
    let mut margin = before.iter().rev().take(MAX_MARGIN_BYTES).copied().peekable();
    if margin.peek() == Some(&b'.') {
        while margin.next_if(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).is_some() {}
    }
    margin.find(|byte| !b" \t+-:|0123456789".contains(byte)).is_none_or(|byte| byte == b'\n')
}

/// Whether no more than a comment comes after.
pub fn ends_line(after: &str) -> bool {
    after.trim_start_matches([' ', '\r']).chars().next().is_none_or(|next| "\n#".contains(next))
}
