//! A dsh home, for the programs that use its ratings without a host.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::feedback::os_user;
use crate::journal::Folder;
use crate::query::Library;
use crate::store::Database;
use crate::text::Text;
use crate::{Fault, Result};

/// Where a home keeps its ratings.
const DATABASE: &str = "local-feedback/feedback.sqlite3";

#[derive(Debug, Default, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(next_help_heading = "Places")]
pub struct Home {
    /// The dsh home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// The database, if the plugin's `path` is set [default: local-feedback/feedback.sqlite3 in the home]
    #[arg(long, global = true, value_name = "FILE")]
    pub database: Option<PathBuf>,
    /// The folder of session logs [default: sessions in the home]
    #[arg(long, global = true, value_name = "DIR")]
    pub sessions: Option<PathBuf>,
    /// Who the history says made a change [default: the OS user]
    #[arg(long, global = true, value_name = "NAME")]
    pub actor: Option<Text>,
}

impl Home {
    /// Found as dsh finds it.
    fn path(&self) -> PathBuf {
        let from_env = || env::var_os("DSH_HOME").filter(|home| !home.to_string_lossy().trim().is_empty());
        let path =
            self.home.clone().or_else(|| from_env().map(Into::into)).unwrap_or_else(|| "~/.dsh".into());
        match (path.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(user)) => user.join(rest),
            _ => path,
        }
    }

    pub fn sidecar(&self) -> PathBuf {
        self.path().join("storages").join("message_feedback.json")
    }

    /// A database that is named must exist already: a mistyped name is an error, not an empty list.
    pub fn library(&self) -> Result<Arc<Library>> {
        match &self.database {
            Some(path) if !path.exists() => {
                Err(Fault::Invalid(format!("database: there is no file {}", path.display())))
            }
            _ => self.library_to_fill(),
        }
    }

    pub fn library_to_fill(&self) -> Result<Arc<Library>> {
        let home = self.path();
        // A mistyped home is an error, not a new and empty one.
        if self.database.is_none() && !home.is_dir() {
            return Err(Fault::Invalid(format!("home: there is no dsh home at {}", home.display())));
        }
        let database = match self.database.clone() {
            Some(named) => Database::named(named),
            None => Database::new(home.join(DATABASE), None),
        };
        let logs = Folder::new(self.sessions.clone().unwrap_or_else(|| home.join("sessions")));
        Ok(Library::new(database, logs, self.actor.clone().unwrap_or_else(os_user)))
    }

    /// The other home that the named database lies in, unless the logs were named too.
    pub fn owner_of_database(&self) -> Option<PathBuf> {
        let database = self.database.as_ref().filter(|_| self.sessions.is_none())?.canonicalize().ok()?;
        let owner = database.ancestors().nth(2).filter(|_| database.ends_with(DATABASE))?;
        let logs = |home: &Path| home.join("sessions").canonicalize().ok();
        logs(owner).is_some_and(|theirs| Some(theirs) != logs(&self.path())).then(|| owner.into())
    }
}
