//! JavaScript strings, which unlike Rust's may hold lone surrogates.

use std::borrow::{Borrow, Cow};
use std::fmt::{self, Write};
use std::ops::Deref;
use std::sync::Arc;

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;

/// The longest id or working directory, in bytes. The harness's own ids take about 40.
pub const MAX_ID_BYTES: usize = 16 * 1024;

/// A string kept exactly, as WTF-8, so that two ids which differ only in a lone surrogate stay two.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, ts_rs::TS)]
#[ts(type = "string")]
pub struct Id(Arc<[u8]>);

/// A string read for its words: a lone surrogate becomes U+FFFD, which has the same UTF-8 length.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[ts(type = "string")]
pub struct Text(pub String);

/// Splits WTF-8 into runs of UTF-8, each with the lone surrogate that ends it.
fn runs(mut bytes: &[u8]) -> impl Iterator<Item = (&str, Option<u16>)> {
    std::iter::from_fn(move || {
        let run = bytes.utf8_chunks().next()?.valid();
        let (unit, rest) = match &bytes[run.len()..] {
            [] => (None, &[][..]),
            [0xED, high @ 0xA0..=0xBF, low, rest @ ..] => {
                (Some(0xD000 | u16::from(high & 0x3F) << 6 | u16::from(low & 0x3F)), rest)
            }
            [_, rest @ ..] => (Some(0xFFFD), rest),
        };
        bytes = rest;
        Some((run, unit))
    })
}

fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(
        |_| runs(bytes).flat_map(|(run, unit)| [run, unit.map_or("", |_| "\u{FFFD}")]).collect(),
        Cow::Borrowed,
    )
}

impl Id {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// From bytes that [`Self::as_bytes`] once gave.
    pub(crate) fn from_stored(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }

    /// The UTF-16 code units, as JavaScript counts them.
    pub fn code_units(&self) -> impl Iterator<Item = u16> {
        runs(&self.0).flat_map(|(run, unit)| run.encode_utf16().chain(unit))
    }

    pub fn from_code_units(units: impl IntoIterator<Item = u16>) -> Self {
        let mut bytes = Vec::new();
        for decoded in char::decode_utf16(units) {
            match decoded.map_err(|lone| lone.unpaired_surrogate()) {
                Ok(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(unit) => bytes.extend([0xED, 0x80 | (unit >> 6) as u8 & 0x3F, 0x80 | unit as u8 & 0x3F]),
            }
        }
        Self(bytes.into())
    }
}

impl From<&str> for Id {
    fn from(text: &str) -> Self {
        Self(text.as_bytes().into())
    }
}

impl Borrow<[u8]> for Id {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&lossy(&self.0))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&lossy(&self.0), f)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Ok(text) = str::from_utf8(&self.0) {
            return serializer.serialize_str(text);
        }
        let mut json = String::from('"');
        self.code_units().try_for_each(|unit| write!(json, "\\u{unit:04x}")).map_err(ser::Error::custom)?;
        RawValue::from_string(json + "\"").map_err(ser::Error::custom)?.serialize(serializer)
    }
}

/// Asked for bytes, serde_json gives a string as WTF-8; asked for a string, it refuses lone surrogates.
struct Wtf8<T>(fn(&[u8]) -> Result<T, String>);

impl<T> de::Visitor<'_> for Wtf8<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<T, E> {
        self.0(bytes).map_err(E::custom)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Wtf8(|bytes| match bytes.len() {
            ..=MAX_ID_BYTES => Ok(Self(bytes.into())),
            length => Err(format!("{length} bytes is over the limit of {MAX_ID_BYTES}")),
        }))
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Wtf8(|bytes| Ok(Self(lossy(bytes).into_owned()))))
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.to_owned())
    }
}

impl ToSql for Id {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        ValueRef::Text(&self.0).to_sql(parameter)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        value.as_bytes().map(Self::from_stored)
    }
}

impl ToSql for Text {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(parameter)
    }
}

impl FromSql for Text {
    fn column_result(value: ValueRef) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}
