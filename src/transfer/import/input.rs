//! A file that a user points at, or standard input, and what kind of thing it holds.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Fault, Result};

/// A million ratings take about 0.7 GiB as `jsonl`, and 0.3 GiB as a sidecar.
pub const MAX_FILE_BYTES: u64 = 2 << 30;
/// How much of a file is looked at to tell what it is.
const OPENING_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Jsonl,
    Sidecar,
    Database,
    SessionLog,
    /// What it is, and what to do about that.
    Other(&'static str),
    /// Empty, or text that says nothing of what follows.
    Unknown,
}

pub struct Input {
    pub name: String,
    pub kind: Kind,
    /// Zero for a pipe.
    pub size: u64,
    /// UTF-8, without a byte order mark.
    pub text: Box<dyn BufRead + Send>,
}

impl Input {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::read("standard input".into(), io::stdin(), 0);
        } else if path.is_dir() {
            return Err(Fault::Invalid(format!("{} is not a regular file", path.display())));
        }
        let file = File::open(path).map_err(Fault::file(path))?;
        let size = file.metadata().map_err(Fault::file(path))?.len();
        Self::read(path.display().to_string(), file, size)
    }

    fn read(name: String, bytes: impl Read + Send + 'static, size: u64) -> Result<Self> {
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut opening = Vec::new();
        text.by_ref().take(OPENING_BYTES).read_to_end(&mut opening).map_err(Fault::io(&name))?;
        let kind = Kind::of(&opening);
        let text = Box::new(BufReader::with_capacity(1 << 16, Cursor::new(opening).chain(text)));
        Ok(Self { name, kind, size, text })
    }

    /// A pipe's size is known only from how much has been `read`.
    pub fn check_size(&self, read: u64) -> Result<()> {
        match if self.size > 0 { self.size } else { read } {
            ..=MAX_FILE_BYTES => Ok(()),
            bytes => Err(Fault::io(&self.name)(io::Error::other(format!(
                "{bytes} bytes is over the import limit of 2 GiB"
            )))),
        }
    }

    pub fn read_all(&mut self) -> Result<String> {
        self.check_size(0)?;
        let text =
            io::read_to_string(self.text.by_ref().take(MAX_FILE_BYTES + 1)).map_err(Fault::io(&self.name))?;
        self.check_size(text.len() as u64).map(|()| text)
    }
}

impl Kind {
    fn of(opening: &[u8]) -> Self {
        // Inside a JSON string the quotes would be escaped, so no note can match.
        let sidecar = regex::bytes::Regex::new(r#"(?-u)"(unit|tables)"\s*:\s*\{"#).expect("a valid pattern");
        let text = opening.trim_ascii_start();
        let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        match text {
            _ if text.starts_with(b"SQLite format 3\0") => Self::Database,
            _ if text.starts_with(br#"{"type":"session""#) => Self::SessionLog,
            [0x28, 0xB5, 0x2F, 0xFD, ..] => Self::SessionLog,
            [0x1F, 0x8B, ..] => Self::Other("a gzip file; unpack it first"),
            [b'P', b'K', 3, 4, ..] => Self::Other("a zip file; unpack it first"),
            [b'[', ..] => Self::Other("a JSON array; write one rating a line"),
            [b'{', ..] if sidecar.is_match(text) => Self::Sidecar,
            [b'{', ..] => Self::Jsonl,
            _ if !first_line.contains(&b'}') && memchr::memchr3(b',', b';', b'\t', first_line).is_some() => {
                Self::Other("a CSV file, which holds no history; use an export with --format jsonl")
            }
            _ => Self::Unknown,
        }
    }
}
