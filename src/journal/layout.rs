//! Where logs lie: `<root>/<workspace>/<session>/session[.vN].jsonl[.zstd]`.

use std::fmt::Write;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::Unreadable;
use crate::text::Id;

/// What a log's file name says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub version: u32,
    pub compressed: bool,
}

impl Format {
    fn of(file_name: &str) -> Option<Self> {
        let plain = file_name.strip_suffix(".zstd");
        let version = match plain.unwrap_or(file_name).strip_prefix("session")?.strip_suffix(".jsonl")? {
            "" => 0,
            rest => rest.strip_prefix(".v").filter(|n| !n.starts_with(['0', '+']))?.parse().ok()?,
        };
        Some(Self { version, compressed: plain.is_some() })
    }
}

/// A session's newest log file.
pub struct LogPath {
    pub path: PathBuf,
    pub format: Format,
}

/// A sessions folder.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
    /// What the host writes. It reads nothing newer, and nothing compressed otherwise.
    host: Option<Format>,
}

impl Folder {
    /// With no host to agree with.
    pub fn new(root: PathBuf) -> Self {
        Self { root, host: None }
    }

    /// As a host that names its new logs `file_name` sees it, if that is a name we know.
    pub fn of_host(root: PathBuf, file_name: &str) -> Option<Self> {
        Some(Self { root, host: Some(Format::of(file_name)?) })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn reads(&self, format: Format) -> bool {
        matches!(format.version, 0 | 2..=4)
            && self
                .host
                .is_none_or(|host| format.compressed == host.compressed && format.version <= host.version)
    }

    pub(super) fn session_dir(&self, session: &Id, workspace: &Id) -> PathBuf {
        self.root.join(workspace_name(workspace)).join(session_name(session))
    }

    /// Looks under `workspace` first, if one is given, and then under all.
    pub fn find(&self, session: &Id, workspace: Option<&Id>) -> Result<Option<LogPath>, Unreadable> {
        let name = session_name(session);
        if let Some(likely) = workspace.map(|workspace| self.root.join(workspace_name(workspace)))
            && fs::symlink_metadata(&likely).is_ok_and(|found| found.is_dir())
            && let Some(log) = newest_log(&likely.join(&name))?
        {
            return Ok(Some(log));
        }
        let mut found = None;
        for workspace in subfolders(&self.root)? {
            if let Some(log) = newest_log(&workspace.join(&name))?
                && found.replace(log).is_some()
            {
                return Err(Unreadable::Damaged("it has a log in more than one workspace"));
            }
        }
        Ok(found)
    }

    /// Every session that has a folder. A workspace that cannot be listed yields its error.
    pub fn sessions(&self) -> io::Result<Vec<Result<Id, (PathBuf, io::Error)>>> {
        let mut sessions = Vec::new();
        for workspace in subfolders(&self.root)? {
            match subfolders(&workspace) {
                Ok(dirs) => sessions.extend(dirs.iter().filter_map(|dir| session_of(dir)).map(Ok)),
                Err(error) => sessions.push(Err((workspace, error))),
            }
        }
        Ok(sessions)
    }
}

/// A folder that is absent, or whose name no folder could have, is empty.
fn entries(dir: &Path) -> io::Result<Vec<fs::DirEntry>> {
    match fs::read_dir(dir) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidFilename) => {
            Ok(Vec::new())
        }
        listing => listing?.collect(),
    }
}

/// Like the hosts, does not follow links.
fn subfolders(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in entries(dir)? {
        if entry.file_type()?.is_dir() {
            folders.push(entry.path());
        }
    }
    Ok(folders)
}

fn newest_log(session_dir: &Path) -> Result<Option<LogPath>, Unreadable> {
    let (mut newest, mut strange) = (None::<LogPath>, None);
    for entry in entries(session_dir)? {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some(format) = Format::of(&name) else {
            strange = strange.max(strange_version(&name));
            continue;
        };
        if !entry.file_type()?.is_file() {
            return Err(Unreadable::Damaged("its log is not a regular file"));
        }
        if newest.as_ref().is_some_and(|other| other.format.compressed != format.compressed) {
            return Err(Unreadable::Damaged("it has both compressed and plain logs"));
        }
        if newest.as_ref().is_none_or(|other| other.format.version < format.version) {
            newest = Some(LogPath { path: entry.path(), format });
        }
    }
    if strange > newest.as_ref().map(|log| log.format.version) {
        return Err(Unreadable::Format);
    }
    Ok(newest)
}

/// The version of what may be a log in a form that we do not know, such as `session.v9.cbor`.
fn strange_version(file_name: &str) -> Option<u32> {
    let rest = file_name
        .strip_prefix("session.")
        .filter(|rest| !rest.ends_with("lock") && !rest.ends_with(".tmp"))?;
    Some(rest.strip_prefix('v').and_then(|rest| rest.split('.').next()?.parse().ok()).unwrap_or(0))
}

fn push_escaped(name: &mut String, unit: u16) {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"._-".contains(&byte) => name.push(byte.into()),
        _ => write!(name, "~{unit:04X}").expect("writing to a string"),
    }
}

/// Always one path component, and never `.` or `..`: no id leads out of the folder.
fn session_name(session: &Id) -> String {
    if let dots @ (b"." | b"..") = session.as_bytes() {
        return "~002E".repeat(dots.len());
    }
    let mut name = String::new();
    session.code_units().for_each(|unit| push_escaped(&mut name, unit));
    name
}

fn session_of(dir: &Path) -> Option<Id> {
    let mut parts = dir.file_name()?.to_str()?.split('~');
    let mut units: Vec<u16> = parts.next()?.encode_utf16().collect();
    for part in parts {
        let (escape, rest) = part.split_at_checked(4)?;
        units.push(u16::from_str_radix(escape, 16).ok()?);
        units.extend(rest.encode_utf16());
    }
    Some(Id::from_code_units(units))
}

fn workspace_name(workspace: &Id) -> String {
    if workspace.is_empty() {
        return "_no-cwd".into();
    }
    let (mut name, mut after_separator) = (String::new(), false);
    for unit in workspace.code_units() {
        let separator = u8::try_from(unit).is_ok_and(|byte| b"/\\:".contains(&byte));
        if !separator {
            push_escaped(&mut name, unit);
        } else if !after_separator {
            name.push('-');
        }
        after_separator = separator;
    }
    match name.trim_start_matches('-') {
        "" => "--root--".into(),
        name => format!("--{name:.251}--"),
    }
}
