//! Values that only the name before them gives away, in code, configuration, commands and prose.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::name::{Name, STEMS, Says, is_qualifier};
use super::syntax::{bare, begins_line, ends_line, is_in_name, quoted};
use super::verdict::{is_code, is_secret_mention, is_secret_string, is_secret_variable};

/// Bounds on what is read round each name, which keep the cost of a text in step with its length.
const MAX_NAME_BYTES: usize = 80;
const MAX_LINK_BYTES: usize = 120;
const MAX_VALUE_BYTES: usize = 8192;

const TYPES: &[&str] =
    &["any", "bool", "boolean", "bytes", "int", "never", "number", "object", "str", "text", "unknown"];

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
    let site = Site::after(text, at.clone())?;
    let start = at.end + site.tie.len();
    let value = match quoted(site.rest) {
        Some(inside) => site.holds_quoted(&site.rest[inside.clone()]).then_some(inside)?,
        None => 0..site.bare_secret()?.len(),
    };
    Some((start + value.start..start + value.end, site.name.kind))
}

/// A name that is tied to whatever `rest` begins with.
struct Site<'a> {
    before: &'a str,
    name: Name,
    is_option: bool,
    link: Link,
    /// The link as it is written.
    tie: &'a str,
    rest: &'a str,
}

impl<'a> Site<'a> {
    fn after(text: &'a str, at: Range<usize>) -> Option<Self> {
        let (before, written, after) = (&text[..at.start], &text[at.clone()], &text[at.end..]);
        let name = Name::parse(Some(written).filter(|name| name.len() <= MAX_NAME_BYTES)?)?;
        let groups = LINK.captures(head(after, MAX_LINK_BYTES))?;
        let mut links = LINKS.iter().zip(groups.iter().skip(1));
        let (link, tie) = links.find_map(|((link, _), group)| Some((*link, group?.as_str())))?;
        let rest = head(&after[tie.len()..], MAX_VALUE_BYTES);
        let is_tied = match tie {
            // Only Chinese runs a name into its value.
            "" => !written.is_ascii(),
            "(" => written.starts_with("set") || before.ends_with('.'),
            // Outside an element, this is an operator or the end of a type.
            ">" => before.ends_with('<') && rest.lines().next()?.contains("</"),
            _ => true,
        };
        is_tied.then_some(Self { before, name, is_option: written.starts_with('-'), link, tie, rest })
    }

    fn holds_quoted(&self, value: &str) -> bool {
        // In `print("Password: ", x, "…")` the quote closes the string that holds the name.
        if value.starts_with([' ', ',', ')', ';', '+']) {
            false
        } else if self.link == Link::Mention && !self.is_option {
            is_secret_mention(self.name, value)
        } else {
            is_secret_string(self.name, value)
        }
    }

    fn bare_secret(&self) -> Option<&'a str> {
        let Self { before, name, is_option, link, tie, rest } = *self;
        let begins_line = link != Link::Mention && begins_line(before);
        let value = bare(rest, begins_line);
        let is_secret = match link {
            _ if rest[value.len()..].starts_with("...") && !value.contains(char::is_numeric) => false,
            Link::Tight if name.is_capitals => is_secret_variable(name, value),
            Link::Tight if is_option || tie == ">" || before.ends_with(['?', '&', ';']) => {
                is_secret_string(name, value)
            }
            // A function's argument, another option, or an aside.
            Link::Mention
                if tie.contains(['(', ',']) || value.starts_with("--") || value.starts_with('(') =>
            {
                false
            }
            _ if is_code(value) => false,
            _ if begins_line && ends_line(&rest[value.len()..]) && self.is_setting(value) => {
                is_secret_string(name, value)
            }
            _ => is_secret_mention(name, value),
        };
        is_secret.then_some(value)
    }

    /// Whether a line that is only `name: value` or `name=value` is configuration, and not code.
    fn is_setting(&self, value: &str) -> bool {
        if !value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return true;
        }
        let is_word = value.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
        let is_assignment = !self.tie.contains(':')
            && ["  ", "\t", "self.", "this."].iter().any(|end| self.before.ends_with(end));
        let may_be_a_word = self.name.says == Says::Password || self.name.is_capitals || value.len() >= 12;
        is_word && may_be_a_word && !is_assignment && !TYPES.contains(&value)
    }
}
