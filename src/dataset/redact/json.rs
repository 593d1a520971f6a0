//! The strings and numbers of a JSON text, with where they stand, so that one can be replaced
//! and the rest left as the model wrote it.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::model::Text;

pub struct Scalar {
    pub range: Range<usize>,
    /// A string's content, or a number as it is spelt.
    pub text: String,
    /// The key whose value it is.
    pub key: Option<String>,
}

/// Keys are among them. `None` if `json` is not valid.
pub fn scalars(json: &str) -> Option<Vec<Scalar>> {
    serde_json::from_str::<IgnoredAny>(json).ok()?;
    let mut scalars: Vec<Scalar> = Vec::new();
    let mut end = 0;
    while let Some(gap) = json[end..].find(|first: char| matches!(first, '"' | '-' | '0'..='9')) {
        let is_member = json[end..end + gap].trim() == ":";
        let (start, rest) = (end + gap, &json[end + gap..]);
        let (text, length) = if rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<Text>();
            (strings.next()?.ok()?.0, strings.byte_offset())
        } else {
            let number = rest.split([',', ']', '}', ' ', '\t', '\r', '\n']).next()?;
            (number.to_owned(), number.len())
        };
        end = start + length;
        let key = scalars.last().filter(|_| is_member).map(|key| key.text.clone());
        scalars.push(Scalar { range: start..end, text, key });
    }
    Some(scalars)
}
