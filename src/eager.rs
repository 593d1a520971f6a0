//! Runs a future on the JavaScript thread, for as long as that is where it is woken.
//!
//! The first steps of a call only talk to the host. Taken where the call begins and the answers
//! arrive, they spare two hand-offs between threads for each question.

use std::future::poll_fn;
use std::pin::pin;

use async_task::{Runnable, Task};
use tokio::runtime::Handle;

/// Starts `future`, which must never block. Dropping the task cancels it.
pub fn start<T: Send + 'static>(
    runtime: Handle,
    future: impl Future<Output = T> + Send + 'static,
) -> Task<T> {
    let with_timers = async move {
        let mut future = pin!(future);
        poll_fn(|context| {
            let _entered = runtime.enter();
            future.as_mut().poll(context)
        })
        .await
    };
    let (first_step, task) =
        async_task::Builder::new().propagate_panic(true).spawn(|()| with_timers, take_step);
    first_step.schedule();
    task
}

/// Tokio calls wakers from inside its scheduler, which a poll must not re-enter.
fn take_step(step: Runnable) {
    match Handle::try_current() {
        Ok(runtime) => drop(runtime.spawn(async { step.run() })),
        Err(_outside_the_runtime) => _ = step.run(),
    }
}
