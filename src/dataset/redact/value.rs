//! What a value looks like: random, made of words, or a stand-in for a value that is elsewhere.

use std::sync::LazyLock;

use regex::Regex;

/// Variables, templates, paths, addresses, masks, and what documentation writes in a secret's place.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
        \$[{(] | \{\{ | \#\{ | ^\$(?:[A-Z_0-9]+|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|env:.*)$ | ^\{(?:.*\}|[a-z_.!]+)$ | ^<(?:.*>|[a-z]+$) | ^\[.*\]$
        | ^%(?:\(.*|[A-Za-z_]+%)$ | ^(?:%[a-z]:?)+$ | ^(?:\\+(?:[a-z]|x..))+$ | ^[~^<>=v]*[0-9]+(?:\.[0-9x]+)+(?:-[a-z]+[.0-9]*)?$
        | ^0[xX][0-9A-Fa-f]{1,8}[ULul]*$
        | ^(?:~|\.\.?|/[a-z.]+|/Users)/ | ^[A-Z]:\\ | ^[a-z+]+:// | ^--?[a-z-]+$
        | \*\*\* | 0{12} | \.\.\. | … | (?i-u: xxxx | ^x+$ | ^your[a-z_\ -]+$ | [_-]here$ | redacted | placeholder
          | ^(?:true|false|yes|no|on|off|none|null|nil|undefined|required|optional|string|deprecated|unset|empty)$ )";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether `value` is something itself, and no pointer or mask.
pub fn is_literal(value: &str) -> bool {
    value.contains(|letter: char| letter.is_alphanumeric()) && !STAND_IN.is_match(value)
}

/// Documentation spells out the parts of a URL as `user:password@host`.
pub fn is_url_password(value: &str) -> bool {
    is_literal(value)
        && !["pass", "password", "passwd", "pwd", "pw", "token"].contains(&&*value.to_lowercase())
}

/// One word that could as well turn up in prose or code, such as `postgres`.
pub fn is_plain_word(value: &str) -> bool {
    value.len() <= 12 && words(value).eq([value]) && is_words(value)
}

/// Whether `value` reads as words, in prose or joined into a name.
pub fn is_words(value: &str) -> bool {
    value.chars().all(|next| next.is_alphabetic() || " _-.:/".contains(next)) && !is_random(value)
}

pub fn is_more_than_words(value: &str) -> bool {
    is_literal(value) && !is_words(value)
}

/// Whether `value` could name a constant or a kind of thing, as `END_OF_FILE` and `open-bracket` do.
pub fn is_name(value: &str) -> bool {
    is_words(value) && value.matches('-').count() < 2
}

/// Whether `value` looks generated: one run of key characters that falls into no words.
pub fn is_random(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_graphic() && !br"()[]{}<>,;\".contains(&byte))
        && !value.trim_end_matches('=').contains('=')
        && has_random_part(value)
}

pub fn has_random_part(value: &str) -> bool {
    let (mut in_words, mut loose) = (0, 0);
    let is_mixed = value.contains(char::is_lowercase) && !value.contains(['_', '.']);
    for word in words(value) {
        let is_stray_capitals = is_mixed && !word.contains(char::is_lowercase);
        *(if is_pronounceable(word) && !is_stray_capitals { &mut in_words } else { &mut loose }) +=
            word.len();
    }
    loose >= 9 && loose * 2 >= in_words && !is_abbreviated_name(value) && is_literal(value)
}

/// Such as `__darwin_fsfilcnt_t`, `std::num::NonZeroU32` or `1.3.6.1.5.5.7.3.2`.
fn is_abbreviated_name(value: &str) -> bool {
    let is_one_case = !value.contains(char::is_lowercase) || !value.contains(char::is_uppercase);
    value.contains("::") || (is_one_case && value.split(['_', '.']).all(|part| part.len() < 12))
}

fn is_pronounceable(word: &str) -> bool {
    let is_vowel = |letter: char| "aeiouyAEIOUY".contains(letter);
    word.len() >= 3
        && !word.bytes().all(|byte| byte.is_ascii_hexdigit())
        && word.contains(is_vowel)
        && word.matches(['j', 'q', 'x', 'z', 'J', 'Q', 'X', 'Z']).count() * 6 <= word.len()
        && word.split(is_vowel).all(|consonants| consonants.len() <= 4)
        && (word.len() <= 6 || word.matches(is_vowel).count() * 5 >= word.len())
}

/// The runs of letters and of digits in `name`, split also where a capital begins a word.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|first: char| !first.is_ascii_alphanumeric());
        let bytes = rest.as_bytes();
        let run = |from: usize, is: fn(&u8) -> bool| bytes[from..].iter().take_while(|byte| is(byte)).count();
        let length = match run(0, u8::is_ascii_uppercase) {
            0 if bytes.first()?.is_ascii_digit() => run(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => capitals + run(capitals, u8::is_ascii_lowercase),
            capitals => capitals - usize::from(run(capitals, u8::is_ascii_lowercase) > 0),
        };
        let word;
        (word, rest) = rest.split_at(length);
        Some(word)
    })
}
