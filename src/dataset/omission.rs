//! Why a step gives no row, and what that means for its rating in the report.

use crate::host::{SessionLog, Unavailable};
use crate::transfer::export::{Output, SkipReason};

#[derive(Clone, Debug)]
pub struct Omission {
    pub reason: SkipReason,
    pub detail: String,
}

impl Omission {
    pub fn new(reason: SkipReason, detail: impl Into<String>) -> Self {
        Self { reason, detail: detail.into() }
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self::new(SkipReason::UnsupportedContent, detail)
    }

    pub fn too_long(tokens: usize, limit: usize) -> Self {
        Self::new(
            SkipReason::TooLong,
            format!("its own turn takes about {tokens} tokens, over the limit of {limit}"),
        )
    }

    pub fn misplaced_message(log: &SessionLog) -> Self {
        Unavailable::unreadable(&log.session, "an earlier message replaces some that the model did not have")
            .into()
    }

    pub fn other_split() -> Self {
        Self::new(SkipReason::OtherSplit, "it is in the other split")
    }
}

impl From<Unavailable> for Omission {
    fn from(Unavailable { reason, detail }: Unavailable) -> Self {
        Self::new(SkipReason::Unavailable(reason), detail)
    }
}

/// Reports a rating that gave no row, or that lost steps for a reason worth a look. Of several reasons it
/// gives the last that needs a look, or else the last.
pub fn account(id: i64, gave_rows: bool, omissions: &[Omission], output: &mut Output) {
    let notable = omissions.iter().rfind(|omission| !omission.reason.is_routine());
    match notable.or(omissions.last().filter(|_| !gave_rows)) {
        Some(Omission { reason, detail }) if gave_rows => output.skip_steps(id, *reason, detail),
        Some(Omission { reason, detail }) => output.skip(id, *reason, detail),
        None => {}
    }
}
