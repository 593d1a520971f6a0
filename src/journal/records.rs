//! Splits a log into records: a checksummed zstd frame of whole lines, or one plain line.

use std::io::{BufRead, Read};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};
use zstd::stream::raw::{DParameter, Decoder, InBuffer, Operation, OutBuffer};

use super::Unreadable;

/// Frames are decoded as a stream, so this and the window bound the memory that any log can cost.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// 8 MiB. The hosts write with a window of 2 MiB.
const MAX_WINDOW_LOG: u32 = 23;
/// Bounds the time that one frame can cost. A fork writes its whole history as one frame.
const MAX_FRAME_BYTES: u64 = 2 << 30;
const DECODE_STEP: usize = 64 << 10;

const MAGIC: &[u8] = &[0x28, 0xB5, 0x2F, 0xFD];
/// Of a frame's descriptor: the checksum flag, which must be set, and two bits that must not be.
const DESCRIPTOR_MASK: u8 = 0b0001_1100;
const CHECKSUM_FLAG: u8 = 0b0000_0100;

const TOO_LONG: Unreadable = Unreadable::Damaged("a line is longer than 64 MiB");

/// Where a record lies, and a digest of the bytes that were there when it passed its checks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u64,
    pub end: u64,
    pub digest: u64,
}

pub struct Records<R> {
    input: R,
    offset: u64,
    decoder: Option<Decoder<'static>>,
    text: Vec<u8>,
}

impl<R: BufRead> Records<R> {
    /// `input` stands at `offset`, which is the start of a record.
    pub fn new(input: R, offset: u64, compressed: bool) -> Result<Self, Unreadable> {
        let mut decoder = compressed.then(Decoder::new).transpose()?;
        if let Some(decoder) = &mut decoder {
            decoder.set_parameter(DParameter::WindowLogMax(MAX_WINDOW_LOG))?;
        }
        Ok(Self { input, offset, decoder, text: Vec::new() })
    }

    /// Gives each line of the next record to `on_line`. The lines count only if a span is returned:
    /// `None` is the end of the log, or a last record that is still being written.
    pub fn next(
        &mut self,
        mut on_line: impl FnMut(&[u8]) -> Result<(), Unreadable>,
    ) -> Result<Option<Span>, Unreadable> {
        self.text.clear();
        let record = match &mut self.decoder {
            Some(decoder) => frame(&mut self.input, decoder, &mut self.text, &mut on_line)?,
            None => line(&mut self.input, &mut self.text, &mut on_line)?,
        };
        Ok(record.map(|(length, digest)| {
            let start = self.offset;
            self.offset += length;
            Span { start, end: self.offset, digest }
        }))
    }
}

type OnLine<'a> = &'a mut dyn FnMut(&[u8]) -> Result<(), Unreadable>;

fn line(input: impl BufRead, text: &mut Vec<u8>, on_line: OnLine) -> Result<Option<(u64, u64)>, Unreadable> {
    let length = input.take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', text)?;
    match text.strip_suffix(b"\n") {
        Some(line) => on_line(line).map(|()| Some((length as u64, xxh3_64(text)))),
        None if length > MAX_LINE_BYTES => Err(TOO_LONG),
        None => Ok(None),
    }
}

fn frame(
    mut input: impl BufRead,
    decoder: &mut Decoder,
    text: &mut Vec<u8>,
    on_line: OnLine,
) -> Result<Option<(u64, u64)>, Unreadable> {
    let mut head = Vec::new();
    input.by_ref().take(MAGIC.len() as u64 + 1).read_to_end(&mut head)?;
    // The zstd library accepts frames that the hosts refuse, such as skippable ones.
    match head.split_at_checked(MAGIC.len()) {
        None | Some((MAGIC, [])) => return Ok(None),
        Some((MAGIC, [descriptor])) if descriptor & DESCRIPTOR_MASK == CHECKSUM_FLAG => {}
        _ => return Err(Unreadable::Damaged("it holds something that is not a checksummed zstd frame")),
    }

    let mut input = head.chain(input);
    let (mut digest, mut length, mut decoded) = (Xxh3Default::new(), 0, 0);
    loop {
        let (bytes, carried) = (input.fill_buf()?, text.len());
        text.reserve(DECODE_STEP);
        let mut source = InBuffer::around(bytes);
        let finished = decoder.run(&mut source, &mut OutBuffer::around_pos(text, carried))? == 0;
        let (read, written) = (source.pos(), text.len() - carried);
        digest.update(&bytes[..read]);
        input.consume(read);
        length += read as u64;
        decoded += written as u64;

        let mut line_start = 0;
        for newline in memchr::memchr_iter(b'\n', &text[carried..]) {
            on_line(&text[line_start..carried + newline])?;
            line_start = carried + newline + 1;
        }
        text.drain(..line_start);

        if text.len() > MAX_LINE_BYTES {
            return Err(TOO_LONG);
        } else if decoded > MAX_FRAME_BYTES {
            return Err(Unreadable::Damaged("a frame is larger than 2 GiB"));
        } else if finished && !text.is_empty() {
            return Err(Unreadable::Damaged("a frame ends in the middle of a line"));
        } else if finished {
            return Ok(Some((length, digest.digest())));
        } else if read == 0 && written == 0 {
            return Ok(None);
        }
    }
}
