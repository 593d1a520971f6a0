//! Ratings and notes on an agent's answers, kept in SQLite beside the harness's session logs.
//!
//! A call goes validate → queue → barrier → store, and each guarantee has one home:
//!
//! | Guarantee | Kept by |
//! |---|---|
//! | Log first: a rating commits only after its message was flushed and read back | `barrier` |
//! | No lost update, across processes and crashes | [`store`] |
//! | Ratings stay local: logs are only ever read, and no connection is opened | [`journal`], [`host`] |
//! | Deleted means erased | [`store`] |
//! | Fail closed: a refusal is a value, and anything else is a [`Fault`] | [`feedback`], [`error`] |
//!
//! [`service`] is the stock plugin's contract. [`query`] and [`export`] read across sessions,
//! [`import`] brings ratings in, and [`cli`] offers those at a terminal. Only `binding` knows of Node.

mod barrier;
#[cfg(feature = "node")]
mod binding;
pub mod cli;
mod eager;
pub mod error;
pub mod export;
pub mod feedback;
pub mod home;
pub mod host;
pub mod import;
pub mod journal;
pub mod orphans;
pub mod query;
mod queue;
pub mod service;
pub mod store;
pub mod text;
pub mod undo;
pub mod wire;

pub use error::{Fault, Result};
