//! Importing, backing up, checking and pruning, for the command line and for JavaScript alike.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::{Home, Ratings};
use crate::model::{Filter, Id, Millis, Progress, Selection};
use crate::store::{backup, queries};
use crate::transfer::import::{Intake, Report};
use crate::transfer::orphans::{self, Findings};
use crate::transfer::target;
use crate::{Fault, Result};

pub struct Upkeep<'a> {
    pub home: &'a Home,
    pub ratings: &'a Ratings,
    pub now: Millis,
}

/// Asks for a merge.
#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ImportRequest {
    /// A `jsonl` export or a stock sidecar. Without it, all that the stock plugin stored in the home.
    pub file: Option<PathBuf>,
    /// Whose ratings the file's own are; `''` is the owner of this database. By default the file decides.
    pub rater: Option<Id>,
}

#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FileRequest {
    pub file: PathBuf,
}

#[derive(Debug, Serialize, TS)]
pub struct BackupReport {
    pub file: String,
    pub ratings: u64,
}

/// Asks for the ratings whose session or message is gone.
#[derive(Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct PruneRequest {
    /// Erases them.
    pub yes: Option<bool>,
    /// `session` or `workspace` says which were deleted, even if the logs look misplaced.
    pub session: Option<Id>,
    pub workspace: Option<Id>,
}

/// What `check` or `prune` found.
#[skip_serializing_none]
#[derive(Default, Serialize, TS)]
#[ts(optional_fields)]
pub struct CheckReport {
    #[serde(flatten)]
    pub findings: Findings,
    /// `check` only: what is wrong with the database itself.
    pub damage: Option<Vec<String>>,
    /// `prune` only.
    pub erased: Option<u64>,
    /// `prune` only: why it would refuse to erase.
    pub doubt: Option<String>,
}

impl Upkeep<'_> {
    fn intake(&self) -> Intake<'_> {
        Intake::new(self.ratings.editor.store(), &self.ratings.logs)
    }

    /// Files the ratings of moved sessions under their new workspaces, in the home's own database alone.
    pub async fn follow_moves(&self) -> Result<()> {
        if self.ratings.editor.store().database().is_named {
            Ok(())
        } else {
            self.intake().follow_moves().await
        }
    }

    pub async fn import(
        &self,
        ImportRequest { file, rater }: ImportRequest,
        progress: Progress<'_>,
    ) -> Result<Report> {
        let report = match (file, rater) {
            (None, Some(_)) => return Err(Fault::Invalid("rater: it needs a file to import".into())),
            (None, None) => self.intake().home(&self.home.sidecar(), progress).await?,
            (Some(file), rater) => {
                self.intake().file(&file, self.ratings.editor.actor(), rater, progress).await?
            }
        };
        self.follow_moves().await.map(|()| report)
    }

    pub async fn restore(&self, file: &Path, progress: Progress<'_>) -> Result<Report> {
        let report = self.intake().restore(file, self.ratings.editor.actor(), progress).await?;
        self.follow_moves().await.map(|()| report)
    }

    pub fn backup(&self, file: &Path) -> Result<BackupReport> {
        if file.symlink_metadata().is_ok() {
            return Err(Fault::Invalid(format!(
                "{} already exists; a backup never replaces a file",
                file.display()
            )));
        }
        let store = self.ratings.editor.store();
        let mut output = target::create(store, &self.ratings.logs, file)?;
        let ratings = backup::write(&store.snapshot()?, BufWriter::with_capacity(1 << 20, &mut output))?;
        output.commit().map_err(Fault::file(file))?;
        Ok(BackupReport { file: file.display().to_string(), ratings })
    }

    pub fn check(&self, progress: Progress) -> Result<CheckReport> {
        let (store, mut report) = (self.ratings.editor.store(), CheckReport::default());
        if report.damage.insert(store.read(queries::integrity_problems)?).is_empty() {
            report.findings = orphans::find(store, &self.ratings.logs, &Selection::default(), progress)?;
        }
        Ok(report)
    }

    pub async fn prune(
        &self,
        PruneRequest { yes, session, workspace }: PruneRequest,
        progress: Progress<'_>,
    ) -> Result<CheckReport> {
        self.follow_moves().await?;
        let (Ratings { editor, logs, .. }, is_narrowed) =
            (self.ratings, session.is_some() || workspace.is_some());
        let selection = Filter { session, workspace, ..Filter::default() }.selection()?;
        let findings = orphans::find(editor.store(), logs, &selection, progress)?;

        let doubt = match (
            self.home.owner_of_database(),
            logs.folder.as_ref().and_then(|it| findings.doubt(it)),
        ) {
            _ if findings.orphans.is_empty() => None,
            (Some(owner), _) => {
                Some(format!("the database is that of another home. Use --home {}.", owner.display()))
            }
            (None, Some(doubt)) if !is_narrowed => Some(format!(
                "{doubt}, as it would be with a wrong or unmounted folder. If you did delete those sessions, \
                 name them with --session or --workspace."
            )),
            _ => None,
        };
        let erased = match (yes, &doubt) {
            (Some(true), Some(doubt)) => return Err(Fault::Unsafe(format!("nothing was erased: {doubt}"))),
            (Some(true), None) => {
                orphans::erase(editor.store(), &findings.orphans, editor.author(self.now)).await?
            }
            _ => 0,
        };
        Ok(CheckReport { findings, damage: None, erased: Some(erased), doubt })
    }
}
