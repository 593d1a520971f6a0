//! Faults: everything that is neither a value nor an expected refusal.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::Id;

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// What a host callback threw, kept whole so that the binding can hand the same object back.
pub type Thrown = Arc<dyn std::error::Error + Send + Sync>;

/// Clones are cheap, since one failed commit is reported to every caller in its batch.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Limit(String),
    /// Going on might lose something that the user still wants.
    #[error("{0}")]
    Unsafe(String),
    #[error("the feedback service is closed")]
    Closed,
    #[error("{0}")]
    HostThrew(Thrown),
    #[error("the host's {callback} callback did not settle within {deadline:?}")]
    HostTimeout { callback: &'static str, deadline: Duration },
    #[error("the host's {callback} callback gave an answer that makes no sense: {problem}")]
    HostAnswer { callback: &'static str, problem: String },
    #[error("session {session:?} cannot be made durable, so nothing was rated: {reason}")]
    NotDurable { session: Id, reason: &'static str },
    #[error("cannot use the ratings database {}: {cause}. {}", path.display(), kind.remedy())]
    Storage { path: PathBuf, kind: DatabaseFaultKind, cause: String },
    #[error("cannot keep rules in {}: {problem}", path.display())]
    InstructionFile { path: PathBuf, problem: String },
    #[error("{subject}: {cause}")]
    Io { subject: String, cause: Arc<io::Error> },
}

/// What is wrong with the database, as far as the remedy differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case", prefix = "database-")]
pub enum DatabaseFaultKind {
    Full,
    Unwritable,
    Locked,
    Corrupt,
    TooNew,
    Foreign,
    Io,
}

impl DatabaseFaultKind {
    fn remedy(self) -> &'static str {
        match self {
            Self::Full => "Free some space on that disk, then try again.",
            Self::Unwritable => "Make the file and its folder writable for this user, then try again.",
            Self::Locked => "Close the program that holds a lock on it, then try again.",
            Self::Corrupt => {
                "Move it aside with its -wal and -shm files, then run `dsh-local-feedback restore` on a backup."
            }
            Self::TooNew => "Upgrade dsh-local-feedback; the file was not changed.",
            Self::Foreign => "Move it aside, or configure another path; the file was not changed.",
            Self::Io => "Check the disk and its free space, then try again.",
        }
    }
}

impl Fault {
    /// The stable name that JavaScript sees as `error.code`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "invalid-request",
            Self::Limit(_) => "limit-exceeded",
            Self::Unsafe(_) => "unsafe",
            Self::Closed => "closed",
            Self::HostThrew(_) => "host-threw",
            Self::HostTimeout { .. } => "host-timeout",
            Self::HostAnswer { .. } => "host-answer",
            Self::NotDurable { .. } => "not-durable",
            Self::Storage { kind, .. } => kind.into(),
            Self::InstructionFile { .. } => "instruction-file",
            Self::Io { .. } => "io",
        }
    }

    /// Labels an I/O error with what it is about, for `map_err`.
    pub(crate) fn io(subject: impl ToString) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { subject: subject.to_string(), cause: Arc::new(cause) }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        Self::io(path.display())
    }
}
