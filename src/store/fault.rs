//! What went wrong with the database.

use std::io::{self, ErrorKind};

use rusqlite::ErrorCode;

use crate::model::DatabaseFaultKind as Kind;

/// A fault that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub enum DatabaseFault {
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{1}")]
    Refused(Kind, String),
}

impl DatabaseFault {
    pub fn read_only() -> Self {
        Self::Refused(Kind::Unwritable, "it or its folder is read-only".into())
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Refused(kind, _) => *kind,
            Self::Io(error) => match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Kind::Full,
                _ => Kind::Unwritable,
            },
            Self::Sql(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => Kind::Full,
                Some(ErrorCode::DatabaseBusy | ErrorCode::FileLockingProtocolFailed) => Kind::Locked,
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                    Kind::Unwritable
                }
                // No code means that a stored value was not what the schema promises.
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => Kind::Corrupt,
                Some(_) => Kind::Io,
            },
        }
    }
}
