use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use napi::Env;
use napi::bindgen_prelude::{spawn, within_runtime_if_available};
use napi_derive::napi;
use serde::Deserialize;

use super::callbacks::{Dispatch, JsHost};
use super::library::NativeLibrary;
use super::reply::{self, Reply};
use crate::feedback::os_user;
use crate::journal::Folder;
use crate::service::{Options, Service};
use crate::store::{Database, JournalMode};
use crate::text::Text;
use crate::wire::{self, present};
use crate::{Fault, Result};

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const DEFAULT_HOST_TIMEOUT_MS: u64 = 60_000;

/// `ServiceOptions` of `js/service.ts`, with the facts about the host in place of the host.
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
    let JsOptions { path, max_note_bytes, actor, journal_mode, host_timeout_ms, host } = wire::request(json)?;
    if path.as_os_str().is_empty() {
        return Err(Fault::Invalid("path: empty".into()));
    } else if max_note_bytes.get() > MAX_SAFE_INTEGER {
        return Err(Fault::Invalid("maxNoteBytes: not a safe integer".into()));
    }
    Ok(Options {
        database: Database::new(path, journal_mode.or(Some(JournalMode::Wal))),
        max_note_bytes: max_note_bytes.get(),
        actor: actor.unwrap_or_else(os_user),
        logs: host.logs.and_then(|logs| Folder::of_host(logs.root, &logs.file_name)),
        ratings_in_logs: host.ratings_in_logs,
        host_deadline: Duration::from_millis(
            host_timeout_ms.map_or(DEFAULT_HOST_TIMEOUT_MS, NonZeroU64::get),
        ),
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
        let service = within_runtime_if_available(|| Service::new(options, host));
        spawn(service.clone().import_in_background());
        Ok(Self(service))
    }

    #[napi]
    pub fn library(&self) -> NativeLibrary {
        self.0.library().clone().into()
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn list<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        let call = wire::request(&json).map(|request| self.0.list(request));
        reply::spawn(
            env,
            call.map(async |call| Ok(reply::outcome(call.await?.map(|items| reply::field("items", items))))),
        )
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn put<'env>(&self, env: &'env Env, json: String, now: i64) -> Reply<'env> {
        let call = wire::request(&json).map(|request| self.0.put(request, now));
        reply::spawn(env, call.map(async |call| call.await.map(reply::outcome)))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn delete<'env>(&self, env: &'env Env, json: String, now: i64) -> Reply<'env> {
        let call = wire::request(&json).map(|request| self.0.delete(request, now));
        reply::spawn(env, call.map(async |call| call.await.map(reply::absent)))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn close<'env>(&self, env: &'env Env) -> Reply<'env> {
        reply::when_done(env, self.0.close())
    }
}
