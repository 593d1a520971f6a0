//! Where logs lie: `<root>/<workspace>/<session>/session[.vN].jsonl[.zstd]`.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use file_id::get_file_id;

use super::Unreadable;
use crate::model::Id;

/// What a log's file name says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub version: u32,
    pub compressed: bool,
}

impl Format {
    fn of(file_name: &str) -> Option<Self> {
        let plain = file_name.strip_suffix(".zstd");
        let version = match plain.unwrap_or(file_name).strip_circumfix("session", ".jsonl")? {
            "" => 0,
            rest => rest.strip_prefix(".v").filter(|n| !n.starts_with(['0', '+']))?.parse().ok()?,
        };
        Some(Self { version, compressed: plain.is_some() })
    }
}

/// One generation of a session's log.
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
    /// During a pass over many sessions. It is made when a log is first not where it was expected.
    listing: Option<Arc<OnceLock<Option<Arc<Listing>>>>>,
}

/// What a folder held at one moment.
#[derive(Debug, Default)]
pub struct Listing {
    pub sessions: Vec<Id>,
    /// The workspaces that could not be listed.
    pub problems: Vec<(PathBuf, io::Error)>,
    /// The workspace folders that have each session.
    places: HashMap<Id, Vec<PathBuf>>,
}

impl Folder {
    /// With no host to agree with.
    pub fn new(root: PathBuf) -> Self {
        Self { root, host: None, listing: None }
    }

    /// As a host that names its new logs `file_name` sees it, if that is a name we know.
    pub fn of_host(root: PathBuf, file_name: &str) -> Option<Self> {
        Some(Self { root, host: Some(Format::of(file_name)?), listing: None })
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

    /// Whether `dir` is where a session of this workspace belongs.
    pub(super) fn is_place_of(&self, dir: &Path, session: &Id, workspace: &Id) -> bool {
        let place = self.workspace_dir(workspace).join(session_name(session));
        // Some file systems ignore case, and keep the spelling of whoever made the folder.
        place == dir || (place.as_os_str().eq_ignore_ascii_case(dir) && same_file(&place, dir))
    }

    pub fn workspace_dir(&self, workspace: &Id) -> PathBuf {
        self.root.join(workspace_name(workspace))
    }

    /// Whether `path`, which must have no links in it, lies in this folder.
    pub fn contains(&self, path: &Path) -> bool {
        path.ancestors().any(|ancestor| same_file(ancestor, &self.root))
    }

    /// A session's newest log. Looks under `workspace` first, if one is given, and then under all.
    pub fn find(&self, session: &Id, workspace: Option<&Id>) -> Result<Option<LogPath>, Unreadable> {
        Ok(self.generations(session, workspace)?.pop())
    }

    /// Oldest first. A host that migrates a log leaves the old file, and an older host goes on with that.
    pub(super) fn generations(
        &self,
        session: &Id,
        workspace: Option<&Id>,
    ) -> Result<Vec<LogPath>, Unreadable> {
        let name = session_name(session);
        if let Some(likely) = workspace.map(|workspace| self.workspace_dir(workspace))
            && fs::symlink_metadata(&likely).is_ok_and(|found| found.is_dir())
            && let logs = logs_in(&likely.join(&name))?
            && !logs.is_empty()
        {
            return Ok(logs);
        }
        let list = || self.list().ok().map(|(_, listing)| listing);
        let workspaces = match self.listing.as_ref().and_then(|listing| listing.get_or_init(list).as_ref()) {
            Some(listing) => {
                let unlisted = listing.problems.iter().map(|(workspace, _)| workspace);
                listing.places.get(session).into_iter().flatten().chain(unlisted).cloned().collect()
            }
            None => subfolders(&self.root)?,
        };
        // A workspace that cannot be searched matters only if no other has the log.
        let mut found = Ok(Vec::new());
        for workspace in workspaces {
            let is_found = found.as_ref().is_ok_and(|logs| !logs.is_empty());
            match logs_in(&workspace.join(&name)) {
                Ok(logs) if logs.is_empty() => {}
                Ok(_) if is_found => {
                    return Err(Unreadable::Damaged("it has a log in more than one workspace"));
                }
                Err(Unreadable::Io(_)) if is_found => {}
                logs @ (Ok(_) | Err(Unreadable::Io(_))) => found = logs,
                Err(damage) => return Err(damage),
            }
        }
        found
    }

    /// A folder that searches every workspace once at most, and so does not see sessions made after that.
    pub fn listed(&self) -> Self {
        Self { listing: Some(self.listing.clone().unwrap_or_default()), ..self.clone() }
    }

    /// Lists the sessions now, and gives the [`Self::listed`] folder that goes by that.
    pub fn list(&self) -> io::Result<(Self, Arc<Listing>)> {
        let mut listing = Listing::default();
        for workspace in subfolders(&self.root)? {
            match subfolders(&workspace) {
                Err(error) => listing.problems.push((workspace, error)),
                Ok(dirs) => {
                    for session in dirs.iter().filter_map(|dir| session_of(dir)) {
                        listing.places.entry(session.clone()).or_default().push(workspace.clone());
                        listing.sessions.push(session);
                    }
                }
            }
        }
        let listing = Arc::new(listing);
        Ok((Self { listing: Some(Arc::new(Some(listing.clone()).into())), ..self.clone() }, listing))
    }
}

impl Listing {
    /// False only if the session surely has no folder.
    pub fn may_have(&self, session_id: &[u8]) -> bool {
        self.places.contains_key(session_id) || !self.problems.is_empty()
    }

    pub fn has(&self, session: &Id, workspace_dir: &Path) -> bool {
        self.places.get(session).is_some_and(|places| places.iter().any(|place| place == workspace_dir))
    }
}

fn same_file(one: &Path, other: &Path) -> bool {
    get_file_id(one).is_ok_and(|one| get_file_id(other).is_ok_and(|other| one == other))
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
pub(super) fn subfolders(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for entry in entries(dir)? {
        if entry.file_type()?.is_dir() {
            folders.push(entry.path());
        }
    }
    Ok(folders)
}

pub(super) fn logs_in(session_dir: &Path) -> Result<Vec<LogPath>, Unreadable> {
    let (mut logs, mut strange) = (Vec::<LogPath>::new(), None);
    for entry in entries(session_dir)? {
        let name = entry.file_name().to_string_lossy().into_owned();
        let Some(format) = Format::of(&name) else {
            strange = strange.max(strange_version(&name));
            continue;
        };
        if !entry.file_type()?.is_file() {
            return Err(Unreadable::Damaged("its log is not a regular file"));
        }
        if logs.last().is_some_and(|other| other.format.compressed != format.compressed) {
            return Err(Unreadable::Damaged("it has both compressed and plain logs"));
        }
        logs.push(LogPath { path: entry.path(), format });
    }
    logs.sort_by_key(|log| log.format.version);
    if strange > logs.last().map(|log| log.format.version) {
        return Err(Unreadable::Format);
    }
    Ok(logs)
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

pub(super) fn session_of(dir: &Path) -> Option<Id> {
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
