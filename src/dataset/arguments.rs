//! A call's arguments, as JSON that every trainer's reader takes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// Any escape, so that an escaped backslash is never taken for the start of another.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let unit = |second: &str| format!(r"\\u[dD][{second}][0-9a-fA-F]{{2}}");
    let pattern = format!(r"{}{}|(?<lone>{})|\\.", unit("89abAB"), unit("c-fC-F"), unit("89a-fA-F"));
    Regex::new(&pattern).expect("a valid pattern")
});

/// JSON with its author's order of keys and spelling of numbers.
#[derive(Debug)]
pub struct Arguments {
    pub text: String,
    /// The same on one line, as a row must be.
    pub value: Box<RawValue>,
}

impl Arguments {
    /// `None` for what the host could not parse either.
    pub fn parse(written: &str) -> Option<Self> {
        let text = whole_characters(if written.trim().is_empty() { "{}" } else { written }).into_owned();
        // Like JavaScript's parser, this sets no limit to depth or to a number's size.
        serde_json::from_str::<IgnoredAny>(&text).ok()?;
        // In valid JSON a raw line break can only be white space.
        let value = RawValue::from_string(text.replace(['\n', '\r'], " ")).ok()?;
        Some(Self { text, value })
    }

    pub fn empty() -> &'static Self {
        static EMPTY: LazyLock<Arguments> = LazyLock::new(|| Arguments::parse("{}").expect("valid JSON"));
        &EMPTY
    }

    pub fn is_object(&self) -> bool {
        self.value.get().starts_with('{')
    }
}

/// Half of a surrogate pair becomes U+FFFD: Arrow refuses a whole file for one.
pub fn whole_characters(json: &str) -> Cow<'_, str> {
    if !json.contains(r"\u") {
        return json.into();
    }
    ESCAPE.replace_all(json, |escape: &Captures| {
        if escape.name("lone").is_some() { r"\ufffd".to_owned() } else { escape[0].to_owned() }
    })
}
