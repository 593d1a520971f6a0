//! The block of rules in an instruction file. The file is bytes, since the rest of it is not ours to read.

use std::ops::Range;

use super::entry::Entry;

pub const NAME: &str = "dsh-local-feedback:rules";
const BOM: &[u8] = "\u{FEFF}".as_bytes();

// What had to be done to make room for the block is noted in its first line, to be undone with it.
const NEW_FILE: &str = "new-file";
const NEW_LINE: &str = "new-line";

/// A file's bytes, or `None` for no file.
pub type Content = Option<Vec<u8>>;

pub struct Document<'a> {
    content: Option<&'a [u8]>,
    block: Option<Block<'a>>,
}

struct Block<'a> {
    opening: Line<'a>,
    closing: Line<'a>,
    rules: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    start: usize,
    /// With its ending.
    bytes: &'a [u8],
}

impl<'a> Line<'a> {
    fn end(&self) -> usize {
        self.start + self.bytes.len()
    }

    fn ending(&self) -> &'static str {
        if self.bytes.ends_with(b"\r\n") { "\r\n" } else { "\n" }
    }

    /// The words of the comment that is the whole line.
    fn words(&self) -> impl Iterator<Item = &'a str> {
        let comment = || str::from_utf8(self.bytes).ok()?.trim().strip_circumfix("<!--", "-->");
        comment().unwrap_or_default().split_whitespace()
    }

    fn opens(&self) -> bool {
        self.words().next() == Some(NAME)
    }

    fn closes(&self) -> bool {
        self.words().next().and_then(|word| word.strip_prefix('/')) == Some(NAME)
    }

    fn indent(&self) -> usize {
        self.bytes.len() - self.bytes.trim_ascii_start().len()
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let mut next = if bytes.starts_with(BOM) { BOM.len() } else { 0 };
    bytes[next..].split_inclusive(|byte| *byte == b'\n').zip(1..).map(move |(bytes, number)| {
        let line = Line { number, start: next, bytes };
        next = line.end();
        line
    })
}

/// A rule is a line, with the lines below it that are indented further, as a formatter wraps it.
fn rules_among(lines: &[Line]) -> Vec<Range<usize>> {
    let mut rules: Vec<(usize, Range<usize>)> = Vec::new();
    for line in lines.iter().filter(|line| !line.bytes.trim_ascii().is_empty()) {
        match rules.last_mut() {
            Some((indent, rule)) if line.indent() > *indent => rule.end = line.end(),
            _ => rules.push((line.indent(), line.start..line.end())),
        }
    }
    rules.into_iter().map(|(_, rule)| rule).collect()
}

impl<'a> Document<'a> {
    /// Fails with what is wrong with the block.
    pub fn parse(content: Option<&'a [u8]>) -> Result<Self, String> {
        let (mut open, mut inside, mut block) = (None, Vec::new(), None);
        for line in lines(content.unwrap_or_default()) {
            let number = line.number;
            if line.opens() {
                if open.replace(line).is_some() || block.is_some() {
                    return Err(format!("line {number} opens it a second time"));
                }
            } else if line.closes() {
                let opening = open
                    .take()
                    .ok_or(format!("line {number} closes it, but `<!-- {NAME} -->` has not opened it"))?;
                block = Some(Block { opening, closing: line, rules: rules_among(&inside) });
            } else if open.is_some() {
                if [b"<<<<<<<", b">>>>>>>"].iter().any(|mark| line.bytes.starts_with(*mark)) {
                    return Err(format!("line {number} is left from a merge conflict"));
                }
                inside.push(line);
            }
        }
        match open {
            Some(Line { number, .. }) => {
                Err(format!("line {number} opens it, but no `<!-- /{NAME} -->` closes it"))
            }
            None => Ok(Self { content, block }),
        }
    }

    fn bytes(&self) -> &'a [u8] {
        self.content.unwrap_or_default()
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let rules = self.block.iter().flat_map(|block| &block.rules);
        rules.map(|rule| Entry::read(&String::from_utf8_lossy(&self.bytes()[rule.clone()])))
    }

    pub fn with(&self, entry: &Entry) -> Vec<u8> {
        let bytes = self.bytes();
        if let Some(Block { opening, closing, .. }) = &self.block {
            let (before, after) = bytes.split_at(closing.start);
            return [before, format!("{entry}{}", opening.ending()).as_bytes(), after].concat();
        }
        let end = lines(bytes).next().map_or("\n", |first| first.ending());
        let opening = match lines(bytes).last() {
            None if self.content.is_none() => format!("<!-- {NAME} {NEW_FILE} -->"),
            Some(last) if !last.bytes.ends_with(b"\n") => format!("{end}<!-- {NAME} {NEW_LINE} -->"),
            _ => format!("<!-- {NAME} -->"),
        };
        [bytes, format!("{opening}{end}{entry}{end}<!-- /{NAME} -->{end}").as_bytes()].concat()
    }

    /// `places` count from 0, in order.
    pub fn without(&self, places: &[usize]) -> Content {
        let (Some(block), [_, ..]) = (&self.block, places) else { return self.content.map(Vec::from) };
        let (bytes, Block { opening, closing, rules }) = (self.bytes(), block);
        if places.len() < rules.len() {
            let (mut kept, mut from) = (Vec::new(), 0);
            for rule in places.iter().map(|place| &rules[*place]) {
                kept.extend(&bytes[from..rule.start]);
                from = rule.end;
            }
            return Some([&kept, &bytes[from..]].concat());
        }
        let noted = |note| opening.words().any(|word| word == note);
        match (&bytes[..opening.start], &bytes[closing.end()..]) {
            ([], []) if noted(NEW_FILE) => None,
            (before, []) if noted(NEW_LINE) => {
                Some(before.strip_suffix(opening.ending().as_bytes()).unwrap_or(before).into())
            }
            (before, after) => Some([before, after].concat()),
        }
    }
}
