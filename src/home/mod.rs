//! A dsh home, for the programs that use its ratings without a host.

mod ratings;
mod upkeep;

use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use ts_rs::TS;

pub use self::ratings::Ratings;
pub use self::upkeep::*;
use crate::journal::Folder;
use crate::model::{Text, os_user};
use crate::rating::Service;
use crate::store::Database;
use crate::{Fault, Result};

/// Where a home keeps its ratings.
pub const DATABASE: &str = "local-feedback/feedback.sqlite3";

/// Which ratings to open.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "HomeOptions", optional_fields = nullable)]
pub struct Home {
    /// The dsh home. By default `DSH_HOME`, else `~/.dsh`.
    pub home: Option<PathBuf>,
    /// By default `local-feedback/feedback.sqlite3` in the home.
    pub database: Option<PathBuf>,
    /// The folder of session logs. By default `sessions` in the home.
    pub sessions: Option<PathBuf>,
    /// Who the history says made each change. By default the OS user.
    pub actor: Option<Text>,
}

impl Home {
    /// Found as dsh finds it.
    pub fn path(&self) -> PathBuf {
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
    pub fn open(&self) -> Result<Ratings> {
        match &self.database {
            Some(path) if !path.exists() => {
                Err(Fault::Invalid(format!("database: there is no file {}", path.display())))
            }
            _ => self.open_to_fill(),
        }
    }

    pub fn open_to_fill(&self) -> Result<Ratings> {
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
        let actor = self.actor.clone().unwrap_or_else(os_user);
        Ok(Ratings::of(&Service::without_host(database, actor, logs, self.sidecar())))
    }

    /// The other home that the named database lies in, unless the logs were named too.
    pub fn owner_of_database(&self) -> Option<PathBuf> {
        let database = self.database.as_ref().filter(|_| self.sessions.is_none())?.canonicalize().ok()?;
        let owner = database.ancestors().nth(2).filter(|_| database.ends_with(DATABASE))?;
        let logs = |home: &Path| home.join("sessions").canonicalize().ok();
        logs(owner).is_some_and(|theirs| Some(theirs) != logs(&self.path())).then(|| owner.into())
    }
}
