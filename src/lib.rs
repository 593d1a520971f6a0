//! Ratings and notes on an agent's answers, kept in SQLite beside the harness's session logs.
//!
//! A folder imports only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | [`model`] | Ratings, filters, refusals and faults, with no I/O |
//! | [`journal`] | Log files and their events, read and never written |
//! | [`host`] | What we ask of a host, and finding and reading a session with or without one |
//! | [`store`] | All SQL |
//! | [`transfer`] | Imports, plain exports, and ratings whose answer is gone |
//! | [`rating`] | The calls that change a rating: validate, queue, barrier, store |
//! | [`review`] | Listing, showing, counting and rules |
//! | [`dataset`] | Training rows |
//! | [`home`] | A home's ratings, opened with all of the above |
//! | [`cli`], `binding` | The two ends. Only `binding` knows of Node. |
//!
//! Each guarantee has one home:
//!
//! | Guarantee | Kept by |
//! |---|---|
//! | Log first: a rating commits only after its message was flushed and read back | [`host::Barrier`] |
//! | Nothing is lost, across processes, crashes and merges | [`store`] |
//! | Ratings stay local: logs are only ever read, and no connection is opened | [`journal`], [`host`] |
//! | Deleted means erased | [`store`] |
//! | Fail closed: a refusal is a value, and anything else is a [`Fault`] | [`model`] |

#[cfg(feature = "node")]
mod binding;
pub mod cli;
pub mod dataset;
pub mod home;
pub mod host;
pub mod journal;
pub mod model;
pub mod rating;
pub mod review;
pub mod store;
pub mod transfer;

pub use model::{Fault, Result};
