//! Admission, order within a session, and draining.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use crate::model::Id;
use crate::{Fault, Result};

/// The most calls that may be waiting or running at once.
const MAX_CALLS: usize = 10_000;

/// For each busy session, a signal that fires when its latest call has ended.
type Tails = Arc<Mutex<HashMap<Id, CancellationToken>>>;

#[derive(Default)]
pub struct Queue {
    calls: TaskTracker,
    tails: Tails,
    closing: CancellationToken,
}

/// A place in one session's line. Dropping it lets the next call go.
pub struct Ticket {
    session: Id,
    previous: Option<CancellationToken>,
    ended: DropGuard,
    tails: Tails,
    _admitted: TaskTrackerToken,
}

impl Queue {
    /// Admits work that needs no order. [`Self::drained`] waits for the token to be dropped.
    pub fn admit(&self) -> Result<TaskTrackerToken> {
        if self.closing.is_cancelled() {
            Err(Fault::Closed)
        } else if self.calls.len() >= MAX_CALLS {
            Err(Fault::Limit(format!("{MAX_CALLS} feedback calls are already waiting; try again later")))
        } else {
            Ok(self.calls.token())
        }
    }

    /// Takes a place in line. It is synchronous, so places follow the order of the calls.
    pub fn join(&self, session: &Id) -> Result<Ticket> {
        let admitted = self.admit()?;
        let ended = CancellationToken::new();
        let previous = self.tails.lock().insert(session.clone(), ended.clone());
        let (session, tails) = (session.clone(), self.tails.clone());
        Ok(Ticket { session, previous, ended: ended.drop_guard(), tails, _admitted: admitted })
    }

    pub fn close(&self) {
        self.closing.cancel();
        self.calls.close();
    }

    /// Fires when admission stops.
    pub fn closing(&self) -> &CancellationToken {
        &self.closing
    }

    pub async fn drained(&self) {
        self.calls.wait().await;
    }
}

impl Ticket {
    pub async fn wait(mut self) -> Self {
        if let Some(previous) = self.previous.take() {
            previous.cancelled().await;
        }
        self
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut tails = self.tails.lock();
        if tails.get(&self.session) == Some(self.ended.token()) {
            tails.remove(&self.session);
        }
    }
}
