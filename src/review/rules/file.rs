//! The three instruction files that we write: finding one, reading it, and replacing it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use ts_rs::TS;

use super::block::{Content, Document};
use crate::{Fault, Result};

/// dsh ignores a larger instruction file.
const MAX_BYTES: usize = 1 << 20;
const READ_BY_DSH: [&str; 4] = ["AGENTS.md", "AGENTS.local.md", "CLAUDE.md", "CLAUDE.local.md"];

/// `local` is the workspace's `AGENTS.local.md`, `shared` its `AGENTS.md`, and `home` the dsh home's
/// `AGENTS.md`, which holds in every workspace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS, strum::VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RuleFile {
    #[default]
    Local,
    Shared,
    Home,
}

impl RuleFile {
    pub(super) const ALL: [Self; 3] = [Self::Local, Self::Shared, Self::Home];

    pub(super) fn name(self) -> &'static str {
        if self == Self::Local { "AGENTS.local.md" } else { "AGENTS.md" }
    }
}

/// A file as it was when read.
pub struct Instructions {
    pub file: RuleFile,
    /// With links resolved, so that replacing the file leaves a link a link.
    pub path: PathBuf,
    is_linked: bool,
    pub content: Content,
}

fn unusable(path: &Path, problem: impl Into<String>) -> Fault {
    Fault::InstructionFile { path: path.into(), problem: problem.into() }
}

/// A workspace may be a stranger's repository, whose links must not aim a write at any other file.
fn follow(link: &Path, file: RuleFile, folder: &Path) -> Result<PathBuf> {
    let target = dunce::canonicalize(link).map_err(|_| unusable(link, "it is a link that leads nowhere"))?;
    let is_instructions = READ_BY_DSH.iter().any(|name| target.ends_with(name));
    if file == RuleFile::Home || (is_instructions && target.starts_with(folder)) {
        Ok(target)
    } else {
        Err(unusable(link, "it is a link, and not to an instruction file inside the workspace"))
    }
}

fn read(path: &Path) -> Result<Content> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(metadata) if !metadata.is_file() => return Err(unusable(path, "it is not a regular file")),
        _ => {}
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    match (read.map_err(Fault::file(path))?, &*bytes) {
        (length, _) if length > MAX_BYTES => Err(unusable(path, "it is over 1 MiB, so dsh ignores it")),
        (_, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) => Err(unusable(path, "it is UTF-16; save it as UTF-8")),
        _ => Ok(Some(bytes)),
    }
}

impl Instructions {
    /// `folder` has no link in its path.
    pub fn open(file: RuleFile, folder: &Path) -> Result<Self> {
        let named = folder.join(file.name());
        let is_linked = named.is_symlink();
        let path = if is_linked { follow(&named, file, folder)? } else { named };
        Ok(Self { file, content: read(&path)?, path, is_linked })
    }

    pub fn document(&self) -> Result<Document<'_>> {
        Document::parse(self.content.as_deref()).map_err(|damage| {
            unusable(&self.path, format!("its block of rules is damaged: {damage}. Mend it by hand"))
        })
    }

    /// What would be written for `content`, unless dsh would then no longer read the file.
    pub fn draft(&self, content: Content) -> Result<Draft<'_>> {
        if content.as_ref().is_some_and(|bytes| bytes.len() > MAX_BYTES) {
            return Err(unusable(&self.path, "it would be over 1 MiB, so dsh would ignore it"));
        }
        Ok(Draft { of: self, content: content.or_else(|| self.is_linked.then(Vec::new)) })
    }
}

pub struct Draft<'a> {
    pub of: &'a Instructions,
    content: Content,
}

impl Draft<'_> {
    pub fn diff(&self) -> String {
        let [old, new] = [&self.of.content, &self.content]
            .map(|content| String::from_utf8_lossy(content.as_deref().unwrap_or_default()));
        TextDiff::from_lines(&*old, &*new).unified_diff().context_radius(2).to_string()
    }

    /// Does all that is slow or likely to fail, and changes nothing yet.
    pub fn stage(&self) -> Result<Staged<'_>> {
        let path = &self.of.path;
        let stage = || -> io::Result<_> {
            // A rename would replace even a file that the user has made read-only.
            if self.of.content.is_some() {
                File::options().write(true).open(path)?;
            }
            let Some(bytes) = &self.content else { return Ok(None) };
            let mut replacement = AtomicWriteFile::open(path)?;
            replacement.write_all(bytes)?;
            replacement.sync_all()?;
            Ok(Some(replacement))
        };
        Ok(Staged { of: self.of, replacement: stage().map_err(Fault::file(path))? })
    }
}

pub struct Staged<'a> {
    of: &'a Instructions,
    replacement: Option<AtomicWriteFile>,
}

impl Staged<'_> {
    /// Editors take no lock, so the file is compared at the last moment.
    pub fn is_stale(&self) -> Result<bool> {
        Ok(read(&self.of.path)? != self.of.content)
    }

    pub fn commit(self) -> Result<()> {
        let path = &self.of.path;
        self.replacement
            .map_or_else(|| fs::remove_file(path), AtomicWriteFile::commit)
            .map_err(Fault::file(path))
    }
}

/// Makes our own changes take turns, in any process, and leaves no file behind. Windows cannot lock a
/// folder: there the comparison before the commit is the only guard.
pub fn lock(folder: &Path) -> Result<Option<File>> {
    let lock = || File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    cfg!(unix).then(lock).transpose().map_err(Fault::file(folder))
}
