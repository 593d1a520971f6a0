//! A folder's logs, the latest written first.

use std::cmp::Reverse;
use std::io;

use jiff::Timestamp;

use super::layout::{LogPath, logs_in, session_of, subfolders};
use super::{Folder, LogFile, Unreadable};
use crate::model::{Id, Millis};

/// Some file systems keep times to no more than two seconds.
const CLOCK_STEP: Millis = 2000;

pub struct RecentLog {
    pub session_id: Id,
    /// No event in it is later than this.
    pub written_by: Millis,
    path: Result<LogPath, Unreadable>,
}

impl RecentLog {
    fn new(session_id: Id, path: Result<LogPath, Unreadable>) -> Self {
        let written = |log: &LogPath| Timestamp::try_from(log.path.metadata().ok()?.modified().ok()?).ok();
        let written_by =
            path.as_ref().ok().and_then(written).map_or(Millis::MAX, |at| at.as_millisecond() + CLOCK_STEP);
        Self { session_id, written_by, path }
    }

    /// For a session that only the host can read.
    pub fn without_file(session_id: Id) -> Self {
        Self::new(session_id, Err(Unreadable::Format))
    }

    pub fn open(self, folder: &Folder) -> Result<LogFile, Unreadable> {
        LogFile::open_at(folder, &self.session_id, self.path?, None)
    }
}

impl Folder {
    /// Opens none of them. Either argument narrows the search, but other workspaces may share a subfolder.
    pub fn recent_logs(&self, workspace: Option<&Id>, session: Option<&Id>) -> io::Result<Vec<RecentLog>> {
        if let Some(session) = session {
            let found = self.find(session, workspace).transpose();
            return Ok(found.map(|path| RecentLog::new(session.clone(), path)).into_iter().collect());
        }
        let workspaces = match workspace {
            Some(workspace) => vec![self.workspace_dir(workspace)],
            None => subfolders(self.root())?,
        };
        let mut logs = Vec::new();
        for workspace in workspaces {
            match subfolders(&workspace) {
                Ok(dirs) => logs.extend(dirs.iter().filter_map(|dir| {
                    Some(RecentLog::new(
                        session_of(dir)?,
                        logs_in(dir).map(|mut logs| logs.pop()).transpose()?,
                    ))
                })),
                // One that cannot be listed is reported as one log that cannot be read.
                Err(cause) => {
                    logs.push(RecentLog::new((&*workspace.to_string_lossy()).into(), Err(cause.into())))
                }
            }
        }
        logs.sort_by_key(|log| Reverse(log.written_by));
        Ok(logs)
    }
}
