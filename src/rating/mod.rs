//! The calls that change a rating. The [`Service`] keeps the stock plugin's contract on a host's
//! sessions, and the [`Editor`] beneath it needs no host.
//!
//! Each method admits its call before it returns, and the future does the rest. An `async fn` would
//! admit at its first poll, which may reorder two puts, or a put and a close.

mod background;
mod editor;
mod queue;
mod service;

pub use self::{editor::*, service::*};
