//! The Node addon, and the only code that knows of napi. It converts and decides nothing.
//! Methods are plain functions that admit a call on the JavaScript thread and then spawn it.

mod callbacks;
mod ratings;
mod reply;
mod rules;
mod service;

use napi_derive::napi;

/// Runs the command line on this thread, and returns its exit code.
#[napi(catch_unwind)]
#[allow(dead_code, reason = "napi registers it only outside test builds")]
pub fn run_cli(args: Vec<String>) -> i32 {
    crate::cli::run(args)
}

/// Where a dsh home keeps its ratings.
#[napi]
#[allow(dead_code, reason = "napi registers it only outside test builds")]
pub const DEFAULT_DATABASE: &str = crate::home::DATABASE;
