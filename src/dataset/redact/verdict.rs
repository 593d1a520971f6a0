//! Whether a named value is a secret. The less its place proves, the more it must look like one.

use super::name::{Name, Says};
use super::syntax::is_in_name;
use super::value::{self, is_literal, is_random, is_words};

/// A call, an index, a member, a generic type or a pointer.
pub fn is_code(value: &str) -> bool {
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

/// For the value of an environment variable, which is a secret however plain it is.
pub fn is_secret_variable(name: Name, value: &str) -> bool {
    let is_stated = name.says > Says::Perhaps
        || (name.kind == "token" && value.len() >= 8 && !is_field_name(name, value));
    let is_variable =
        value.contains('_') && !value.contains(|letter: char| letter.is_ascii_lowercase()) && is_words(value);
    is_literal(value)
        && !is_variable
        && !(is_code(value) && is_words(value.split(['(', '[']).next().unwrap_or(value)))
        && (is_stated || is_random(value))
}

/// For a value that is certainly a string, but may be a label, or the name of something.
pub fn is_secret_string(name: Name, value: &str) -> bool {
    let is_label = !value.is_ascii() && !value.contains(|next: char| next.is_ascii_digit());
    let is_sentence = value.contains(' ')
        && (name.says < Says::Password || value.starts_with(char::is_uppercase) || names_a_secret(value));
    let is_stated = match name.says {
        Says::Password => value.len() >= 3,
        Says::Key => value.len() >= 8,
        Says::Perhaps if is_random(value) => true,
        Says::Perhaps if !name.is_last || (names_a_secret(value) && !is_words(value)) => false,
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
    is_stated && is_literal(value) && !is_label && !is_sentence && !is_field_name(name, value)
}

/// For a value that is a secret only if it looks like one.
pub fn is_secret_mention(name: Name, value: &str) -> bool {
    let has_digit = value.contains(|next: char| next.is_ascii_digit());
    let is_odd = has_digit || value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    let is_chosen = is_odd
        && value.bytes().all(|byte| byte.is_ascii_graphic() && !b"[],".contains(&byte))
        && is_literal(value);
    let is_class = value.starts_with(char::is_uppercase)
        && value.ends_with(char::is_alphabetic)
        && value.chars().all(char::is_alphanumeric);
    let is_identifier =
        is_class || value.starts_with('_') || value.split('_').skip(1).any(value::is_plain_word);
    let may_be_chosen = match name.kind {
        "password" => name.says == Says::Password && value.len() >= 6,
        _ => {
            name.says == Says::Key
                && value.len() >= 8
                && has_digit
                && !is_identifier
                && !names_a_secret(value)
        }
    };
    is_random(value) || (may_be_chosen && is_chosen)
}

/// As `"new-password"` and `"OPENAI_API_KEY"` are, but not the `"my-secret-key"` that somebody chose.
fn is_field_name(name: Name, value: &str) -> bool {
    let is_phrase = value.matches('-').count() >= 2 && !value.starts_with(['x', 'X']);
    let is_chosen = is_phrase || (name.says == Says::Password && value == "secret");
    is_words(value) && names_a_secret(value) && !is_chosen
}

fn names_a_secret(value: &str) -> bool {
    let stems = ["password", "passwd", "passphrase", "secret", "token", "key", "apikey", "credential"];
    value::words(value).any(|word| stems.iter().any(|stem| word.eq_ignore_ascii_case(stem)))
}
