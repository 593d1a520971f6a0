//! JSON in and out. Every request, host answer and imported row is read here, so that each
//! complaint names its field.

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Fault, Result};

/// Reads a JSON value, or says which field is wrong and how.
pub fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, String> {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    serde_path_to_error::deserialize(&mut deserializer).map_err(|error| {
        // A position within one value would only mislead.
        let (text, inner) = (error.to_string(), error.inner());
        text.trim_end_matches(&format!(" at line {} column {}", inner.line(), inner.column())).to_owned()
    })
}

/// Reads a caller's request.
pub fn request<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T> {
    // Serde would also fill a struct from an array.
    if !json.starts_with('{') {
        return Err(Fault::Invalid("request: expected an object".into()));
    }
    parse(json).map_err(Fault::Invalid)
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

/// For a field that may be left out, but is never `null`.
pub(crate) fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
