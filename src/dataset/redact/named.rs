//! Values that only the name before them gives away, in code, configuration, commands and prose.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::name::{Name, STEMS, Says, is_qualifier};
use super::value::{self, is_literal, is_random, is_words};

/// Bounds on what is read round each name, which keep the cost of a text in step with its length.
const MAX_NAME_BYTES: usize = 80;
const MAX_LINK_BYTES: usize = 120;
const MAX_VALUE_BYTES: usize = 8192;

static STEM: LazyLock<Regex> = LazyLock::new(|| Regex::new(STEMS).expect("the pattern is valid"));

/// How a name is tied to its value.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `NAME=value`, and other forms in which what follows is never code.
    Tight,
    /// `name = value` and `name: value`, where a word without quotes may be a variable or a type.
    Loose,
    /// `--name value`, or a sentence, where what follows is mostly just the next word.
    Mention,
}

/// The first that matches counts.
const LINKS: &[(Link, &str)] = &[
    // A list of variables, as in Kubernetes; an attribute in XML; a variable of Terraform.
    (Link::Loose, r#"["']?,?[ \r\n0-9:+]+"?[vV]alue"?[:=] *|" \{[^}]*?default *= *"#),
    // A declaration with a type.
    (Link::Loose, r"(?:\??: *&?(?:'static )?[A-Za-z\[\]]+| string) += *"),
    (Link::Loose, r#"(?:\\*["']|`|\*\*)?\]?[ \t]*(?::=|=>|\?=|===?|：)[ \t]*"#),
    (Link::Loose, r#"":\r?\n *|["']? *[:=] *(?:\[ *|&[a-z_]+ +)"#),
    (Link::Tight, r"=|:-"),
    (Link::Loose, r#"(?:\\*["']|`|\*\*)?\]?[ \t]*[:=](?:\*\*)?(?: *[|>]-?\r?\n)?[ \t]*"#),
    (Link::Tight, r">"),
    // A default for a variable that is not set; a setter; a table's cell; a sentence.
    (Link::Mention, r#"["'], *|["']?[\])]? *(?:\|\||\?\?| or ) *|\(|`? +\| +"#),
    (
        Link::Mention,
        r"`? *(?:是|为|改成|改为|设为|设置为|设置成|就是|用)[:：]? *|`?(?:(?: (?:for|of)(?: [!-~]+){1,3})? (?:is now|is|was|to):?)?[ \t]+|",
    ),
];

static LINK: LazyLock<Regex> = LazyLock::new(|| {
    let links: Vec<_> = LINKS.iter().map(|(_, pattern)| format!("({pattern})")).collect();
    Regex::new(&format!("^(?:{})", links.join("|"))).expect("the patterns are valid")
});

/// The named secrets in `text`, each with its kind.
pub fn values(text: &str) -> Vec<(Range<usize>, &'static str)> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(stem) = STEM.find_at(text, from) {
        let name = if stem.as_str().is_ascii() { whole_name(text, stem.range()) } else { stem.range() };
        from = name.end;
        if let Some((value, kind)) = value_after(text, name) {
            from = value.end;
            found.push((value, kind));
        }
    }
    found
}

/// The kind of secret that a member of a JSON object is, if its key says so.
pub fn kind_of_member(key: &str, value: &str) -> Option<&'static str> {
    let name = Name::parse(key)?;
    is_secret_string(name, value).then_some(name.kind)
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

fn whole_name(text: &str, stem: Range<usize>) -> Range<usize> {
    let word_start = |end: usize| {
        end - text[..end].bytes().rev().take(MAX_NAME_BYTES).take_while(|&byte| is_in_name(byte)).count()
    };
    let after = text[stem.end..].bytes().take_while(|&byte| is_in_name(byte)).count();
    let start = word_start(stem.start);
    let earlier = text[..start].strip_suffix(' ').map(|before| word_start(before.len()));
    let qualified =
        earlier.filter(|&earlier| start == stem.start && is_qualifier(text[earlier..start].trim_end()));
    qualified.unwrap_or(start)..stem.end + after
}

fn head(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

fn value_after(text: &str, at: Range<usize>) -> Option<(Range<usize>, &'static str)> {
    let name = Name::parse(Some(&text[at.clone()]).filter(|name| name.len() <= MAX_NAME_BYTES)?)?;
    let groups = LINK.captures(head(&text[at.end..], MAX_LINK_BYTES))?;
    let (link, spelt) = LINKS
        .iter()
        .zip(groups.iter().skip(1))
        .find_map(|((link, _), group)| Some((*link, group?.as_str())))?;
    let start = at.end + spelt.len();
    let (before, rest) = (&text[..at.start], head(&text[start..], MAX_VALUE_BYTES));
    // Without its opening bracket, `name>` is an operator or the end of a type.
    if spelt == ">" && !(before.ends_with('<') && rest.lines().next()?.contains("</")) {
        return None;
    }
    let is_setter = text[at.clone()].starts_with("set") || before.ends_with('.');
    // Only Chinese runs a name into its value, and only a setter is surely called with one.
    if (spelt.is_empty() && text[at.clone()].is_ascii()) || (spelt == "(" && !is_setter) {
        return None;
    }
    let is_option = text[at.clone()].starts_with('-');

    let (value, is_secret) = if let Some(inside) = quoted(rest) {
        let value = &rest[inside.clone()];
        // In `print("Password: ", x, "…")` the quote closes the string that holds the name.
        let is_between_strings = value.starts_with([' ', ',', ')', ';', '+']);
        let is_stated = link != Link::Mention || is_option;
        (
            inside,
            !is_between_strings
                && if is_stated { is_secret_string(name, value) } else { is_secret_mention(name, value) },
        )
    } else {
        let begins_line = begins_line(before);
        let value = bare(rest, begins_line && link != Link::Mention);
        let ends_line = rest[value.len()..]
            .trim_start_matches([' ', '\r'])
            .chars()
            .next()
            .is_none_or(|next| "\n#".contains(next));
        let is_secret = match link {
            Link::Mention => {
                !spelt.contains(['(', ','])
                    && !value.starts_with("--")
                    && !value.starts_with('(')
                    && !is_code(value)
                    && is_secret_mention(name, value)
            }
            Link::Tight if name.is_capitals => is_secret_variable(name, value),
            Link::Tight if is_option || spelt == ">" || before.ends_with(['?', '&', ';']) => {
                is_secret_string(name, value)
            }
            _ if is_code(value) => false,
            _ if begins_line && ends_line && is_setting(name, before, spelt, value) => {
                is_secret_string(name, value)
            }
            _ => is_secret_mention(name, value),
        };
        (0..value.len(), is_secret)
    };
    is_secret.then_some((start + value.start..start + value.end, name.kind))
}

/// The inside of the string that `rest` begins with, whose quotes may themselves be escaped.
fn quoted(rest: &str) -> Option<Range<usize>> {
    let opened = rest.strip_prefix('b').unwrap_or(rest);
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
fn bare(rest: &str, has_own_line: bool) -> &str {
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
fn begins_line(before: &str) -> bool {
    let before = before.strip_suffix("export ").unwrap_or(before).as_bytes();
    let mut margin = before.iter().rev().take(MAX_NAME_BYTES).copied().peekable();
    if margin.peek() == Some(&b'.') {
        while margin.next_if(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(byte)).is_some() {}
    }
    margin.find(|byte| !b" \t+-:|0123456789".contains(byte)).is_none_or(|byte| byte == b'\n')
}

/// A call, an index, a member, a generic type or a pointer.
fn is_code(value: &str) -> bool {
    let path =
        value.trim_start_matches(['&', '*', '!', '$', '@', '(', '[', '{', '<', ':', '=', '-', '+', '\\']);
    let rest = path.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || "_$".contains(next));
    let first = &path[..path.len() - rest.len()];
    let is_continued = ["(", "[", "<", ".", "?.", "!.", "!(", "::", "->", ",", ")", ";", "|"]
        .iter()
        .any(|sign| rest.starts_with(sign));
    let is_name = !first.starts_with(|first: char| first.is_ascii_digit()) && !is_random(first);
    is_name
        && !path.contains(['@', '#', '%', '^', '~'])
        && (is_continued || (path.len() < value.len() && rest.is_empty() && is_words(first)))
        && !is_random(value)
}

/// Whether a line that is only `name: word` or `name=word` is configuration, and not code.
fn is_setting(name: Name, before: &str, link: &str, value: &str) -> bool {
    let is_identifier = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_type = value.starts_with(|first: char| first.is_ascii_uppercase())
        || ["str", "bytes", "bool", "boolean", "number", "int", "any", "unknown", "never", "object", "text"]
            .contains(&value);
    let is_indented = before.ends_with("  ")
        || before.ends_with('\t')
        || before.ends_with("self.")
        || before.ends_with("this.");
    let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    !is_identifier
        || ((name.says == Says::Password || name.is_capitals)
            && is_word
            && !is_type
            && (link.contains(':') || !is_indented))
}

/// For the value of an environment variable, which is a secret however plain it is.
fn is_secret_variable(name: Name, value: &str) -> bool {
    let is_stated =
        name.says > Says::Perhaps || (name.kind == "token" && value.len() >= 8 && !names_a_secret(value));
    let is_variable =
        value.contains('_') && !value.contains(|letter: char| letter.is_ascii_lowercase()) && is_words(value);
    is_literal(value)
        && !is_variable
        && !(is_code(value) && is_words(value.split(['(', '[']).next().unwrap_or(value)))
        && (is_stated || is_random(value))
}

/// For a value that is certainly a string, but may be a label, or the name of something.
fn is_secret_string(name: Name, value: &str) -> bool {
    let is_label = !value.is_ascii() && !value.contains(|next: char| next.is_ascii_digit());
    let is_sentence = value.contains(' ')
        && (name.says < Says::Password || value.starts_with(char::is_uppercase) || names_a_secret(value));
    let is_stated = match name.says {
        Says::Password => value.len() >= 3,
        Says::Key => value.len() >= 8,
        Says::Perhaps if is_random(value) => true,
        Says::Perhaps if !name.is_last || names_a_secret(value) => false,
        Says::Perhaps if name.kind == "password" => {
            is_secret_mention(Name { says: Says::Password, ..name }, value)
        }
        Says::Perhaps => {
            name.kind == "token"
                && value.len() >= 8
                && value.trim_end_matches('!').bytes().all(is_in_name)
                && !value::is_name(value)
        }
    };
    is_stated && is_literal(value) && !is_label && !is_sentence && !(is_words(value) && names_a_secret(value))
}

/// For a value that is a secret only if it looks like one.
fn is_secret_mention(name: Name, value: &str) -> bool {
    let has_digit = value.contains(|next: char| next.is_ascii_digit());
    let is_odd = has_digit || value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    let is_chosen = is_odd
        && value.bytes().all(|byte| byte.is_ascii_graphic() && !b"[],".contains(&byte))
        && is_literal(value);
    let is_class = value.starts_with(char::is_uppercase)
        && value.ends_with(char::is_alphabetic)
        && value.chars().all(char::is_alphanumeric);
    let is_type = is_class || value.starts_with('_');
    let may_be_chosen = match name.kind {
        "password" => name.says == Says::Password && value.len() >= 6,
        _ => name.says == Says::Key && value.len() >= 8 && has_digit && !is_type && !names_a_secret(value),
    };
    is_random(value) || (may_be_chosen && is_chosen)
}

/// As `"new-password"` and `"OPENAI_API_KEY"` do.
fn names_a_secret(value: &str) -> bool {
    let stems = ["password", "passwd", "passphrase", "secret", "token", "key", "apikey", "credential"];
    value::words(value).any(|word| stems.iter().any(|stem| word.eq_ignore_ascii_case(stem)))
}
