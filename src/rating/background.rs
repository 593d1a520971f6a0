//! Imports what the stock plugin stored for sessions that nobody opens.

use std::time::Duration;

use tokio::task::{block_in_place, yield_now};

use super::Editor;
use crate::host::{Barrier, Host, Need};
use crate::transfer::import::{CatchUp, Intake};
use crate::{Fault, Result};

/// The host's own start-up gets this long to itself. Each further pass waits twice as long.
const FIRST_DELAY: Duration = Duration::from_secs(2);

/// Makes passes until one leaves nothing to try again, or the service closes.
pub async fn import(editor: &Editor, host: &Host, barrier: &Barrier, catch_up: &CatchUp) {
    let mut delay = FIRST_DELAY;
    while editor.queue().closing().run_until_cancelled(tokio::time::sleep(delay)).await.is_some() {
        let mut intake = catch_up.intake(editor.store());
        if let Err(fault) = pass(editor, host, barrier, catch_up, &mut intake).await {
            intake.report.postpone("the stock plugin's ratings", fault);
        }
        if let Ok(_admitted) = editor.queue().admit() {
            catch_up.save_marks(editor.store()).await;
            catch_up.announce(&intake.report).await;
            if !intake.report.worth_retrying {
                return;
            }
        }
        delay *= 2;
    }
}

/// Goes through the sessions one by one, each in its turn among the calls on it.
async fn pass(
    editor: &Editor,
    host: &Host,
    barrier: &Barrier,
    catch_up: &CatchUp,
    intake: &mut Intake<'_>,
) -> Result<()> {
    let admitted = editor.queue().admit()?;
    catch_up.with_sidecar(intake).await?;
    let (folder, ids) = match block_in_place(|| intake.list_sessions())? {
        Some((folder, ids)) => (Some(folder), ids),
        None if host.ratings_in_logs => (None, host.session_ids().await?),
        None => return Ok(()),
    };
    drop(admitted);

    for id in ids {
        yield_now().await;
        let _ticket = editor.queue().join(&id)?.wait().await;
        let found = match folder.as_ref().and_then(|folder| barrier.open_directly(folder, &id)) {
            None if host.ratings_in_logs => barrier.find(&id, Need::Identity).await,
            direct => Ok(direct),
        };
        let imported = match found {
            Ok(Some(mut found)) => catch_up.with_log(&mut found, intake).await,
            other => other.map(drop),
        };
        match imported {
            Err(fault @ (Fault::Closed | Fault::Storage { .. })) => return Err(fault),
            Err(fault) => intake.report.postpone(format!("the log of session {id}"), fault),
            Ok(()) => {}
        }
    }
    Ok(())
}
