//! Runs a future on whichever thread wakes it.
//!
//! The first steps of a call only talk to the host. Taken on the JavaScript thread, where the call
//! begins and the answers arrive, they spare two hand-offs between threads for each question.

use std::future::poll_fn;
use std::pin::pin;

use async_task::{Runnable, Task};
use tokio::runtime::Handle;

/// Starts `future` at once, on this thread. It must never block. Dropping the task cancels it.
pub fn start<T: Send + 'static>(timers: Handle, future: impl Future<Output = T> + Send + 'static) -> Task<T> {
    let with_timers = async move {
        let mut future = pin!(future);
        poll_fn(|context| {
            let _entered = timers.enter();
            future.as_mut().poll(context)
        })
        .await
    };
    let builder = async_task::Builder::new().propagate_panic(true);
    let (first_step, task) = builder.spawn(|()| with_timers, |step: Runnable| _ = step.run());
    first_step.run();
    task
}
