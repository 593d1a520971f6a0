use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use napi::Env;
use napi::bindgen_prelude::spawn;
use napi_derive::napi;
use serde::Deserialize;

use super::callbacks::{Dispatch, JsHost};
use super::ratings::NativeRatings;
use super::reply::{self, Reply, begun};
use crate::home::Ratings;
use crate::journal::Folder;
use crate::model::wire::{present, request};
use crate::model::{Text, os_user};
use crate::rating::{Options, Service};
use crate::review::Attempt;
use crate::store::{Database, JournalMode};
use crate::{Fault, Result};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const DEFAULT_HOST_TIMEOUT_MS: u64 = 60_000;

/// `ServiceOptions` of `js/api/service.ts`, with the facts about the host in place of the host.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct JsOptions {
    path: PathBuf,
    max_note_bytes: NonZeroU64,
    #[serde(default, deserialize_with = "present")]
    actor: Option<Text>,
    #[serde(default, deserialize_with = "present")]
    journal_mode: Option<JournalMode>,
    #[serde(default, deserialize_with = "present")]
    host_timeout_ms: Option<NonZeroU64>,
    host: HostFacts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HostFacts {
    logs: Option<LogFolder>,
    #[serde(default)]
    ratings_in_logs: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LogFolder {
    root: PathBuf,
    file_name: String,
}

fn options(json: &str) -> Result<Options> {
    let JsOptions { path, max_note_bytes, actor, journal_mode, host_timeout_ms, host } = request(json)?;
    if path.as_os_str().is_empty() {
        return Err(Fault::Invalid("path: empty".into()));
    } else if max_note_bytes.get() > MAX_SAFE_INTEGER {
        return Err(Fault::Invalid("maxNoteBytes: not a safe integer".into()));
    }
    let host_timeout_ms = host_timeout_ms.map_or(DEFAULT_HOST_TIMEOUT_MS, NonZeroU64::get);
    Ok(Options {
        database: Database::new(path, journal_mode.or(Some(JournalMode::Wal))),
        max_note_bytes: max_note_bytes.get(),
        actor: actor.unwrap_or_else(os_user),
        logs: host.logs.and_then(|logs| Folder::of_host(logs.root, &logs.file_name)),
        ratings_in_logs: host.ratings_in_logs,
        host_deadline: Duration::from_millis(host_timeout_ms),
    })
}

/// Requests and replies are JSON text. `now` is `Date.now()`.
#[napi]
pub struct NativeService(Arc<Service>);

#[napi]
impl NativeService {
    #[napi(
        constructor,
        catch_unwind,
        ts_args_type = "json: string, dispatch: (name: string, request: string) => Promise<string>"
    )]
    pub fn new(json: String, dispatch: Dispatch) -> napi::Result<Self> {
        let (options, host) = (options(&json).map_err(reply::throw)?, Arc::new(JsHost(dispatch)));
        let service = Service::new(options, host);
        spawn(service.clone().import_in_background());
        Ok(Self(service))
    }

    #[napi]
    pub fn ratings(&self) -> NativeRatings {
        NativeRatings(Ratings::of(&self.0), Arc::default())
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn call<'env>(&self, env: &'env Env, method: String, json: String, now: i64) -> Reply<'env> {
        let service = &self.0;
        match &*method {
            "list" => reply::spawn(env, request(&json).map(|it| begun(service.list(it))), reply::items),
            "put" => reply::spawn(env, request(&json).map(|it| begun(service.put(it, now))), reply::outcome),
            "delete" => {
                reply::spawn(env, request(&json).map(|it| begun(service.delete(it, now))), reply::absent)
            }
            "attempt" => {
                let read = |it| Ratings::of(service).run(move |ratings| Attempt::read(&ratings.logs, &it));
                reply::spawn(env, request(&json).map(read), reply::outcome)
            }
            "close" => reply::when_done(env, service.close()),
            _ => unreachable!("JavaScript has no method {method}"),
        }
    }
}
