//! Which folders a call may touch.

use std::fs::File;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::RuleRefusal;
use super::file::{Instructions, RuleFile, lock};
use crate::{Fault, Result};

/// Who is asking.
#[derive(Debug)]
pub enum Asker {
    /// A program of the user's own, which may name any folder. It names this one by default.
    User { home: PathBuf },
    /// A host's client, which may name only the host's workspaces.
    Host { home: Option<PathBuf>, workspaces: Vec<PathBuf> },
}

/// The folders of one call, with no link in their paths.
pub struct Folders {
    home: Option<PathBuf>,
    workspace: Option<PathBuf>,
    /// What a session in the workspace may have as its working directory.
    pub spellings: Vec<PathBuf>,
}

fn real(folder: &Path) -> Option<PathBuf> {
    dunce::canonicalize(folder).ok().filter(|folder| folder.is_dir())
}

impl Asker {
    pub(super) fn folders(&self, named: Option<&Path>) -> Result<Result<Folders, RuleRefusal>> {
        let (home, workspace) = match (self, named) {
            (Self::User { home }, _) => {
                let named = named.unwrap_or(Path::new("."));
                let missing = || Fault::Invalid(format!("workspace: there is no folder {}", named.display()));
                (Some(home), Some(real(named).ok_or_else(missing)?))
            }
            (Self::Host { home, .. }, None) => (home.as_ref(), None),
            (Self::Host { home, workspaces }, Some(named)) => {
                // The host keeps real paths, so a workspace that has since become a link is not followed.
                match real(named).filter(|real| named.is_absolute() && workspaces.contains(real)) {
                    None => return Ok(Err(RuleRefusal::WorkspaceUnknown)),
                    workspace => (home.as_ref(), workspace),
                }
            }
        };
        let spellings = workspace.as_deref().into_iter().chain(named.filter(|named| named.is_absolute()));
        let spellings = spellings.unique().map(PathBuf::from).collect();
        Ok(Ok(Folders { home: home.and_then(|home| real(home)), workspace, spellings }))
    }
}

impl Folders {
    fn of(&self, file: RuleFile) -> Option<&Path> {
        if file == RuleFile::Home { &self.home } else { &self.workspace }.as_deref()
    }

    pub fn open(&self, file: RuleFile) -> Result<Instructions> {
        let missing = match file {
            RuleFile::Home => "file: there is no dsh home",
            _ => "workspace: needed for this file",
        };
        Instructions::open(file, self.of(file).ok_or_else(|| Fault::Invalid(missing.into()))?)
    }

    /// The files in the order of their rules' numbers, and why any cannot be used. One that has two
    /// names comes once.
    pub fn open_all(&self) -> (Vec<Instructions>, Vec<Fault>) {
        let files = RuleFile::ALL.into_iter().filter(|file| self.of(*file).is_some());
        let (opened, faults): (Vec<_>, _) = files.map(|file| self.open(file)).partition_result();
        (opened.into_iter().unique_by(|opened| opened.path.clone()).collect(), faults)
    }

    /// Always in one order, so that two calls cannot wait for each other.
    pub fn lock(&self) -> Result<Vec<Option<File>>> {
        self.home.iter().chain(&self.workspace).sorted().dedup().map(|folder| lock(folder)).collect()
    }
}
