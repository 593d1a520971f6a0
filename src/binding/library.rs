use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Mutex, mpsc};

use super::reply::{self, Reply};
use crate::export::Chunk;
use crate::home::Home;
use crate::query::Library;
use crate::{Fault, Result, wire};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ShowRequest {
    id: i64,
}

#[derive(Deserialize)]
struct ChangesRequest {
    after: Option<i64>,
}

/// Requests and replies are JSON text. `now` is `Date.now()`.
#[napi]
pub struct NativeLibrary(Arc<Library>);

impl From<Arc<Library>> for NativeLibrary {
    fn from(library: Arc<Library>) -> Self {
        Self(library)
    }
}

#[napi]
impl NativeLibrary {
    #[napi(constructor, catch_unwind)]
    pub fn new(json: String) -> napi::Result<Self> {
        wire::request(&json).and_then(|home: Home| home.library()).map(Self).map_err(reply::throw)
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn list<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, request| Ok(wire::json(&library.page(&request)?)))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn show<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, ShowRequest { id }| library.show(id).map(reply::outcome))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn exchanges<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, request| {
            Ok(wire::json(&reply::field("exchanges", library.exchanges(&request)?)))
        })
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn stats<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, request| {
            Ok(wire::json(&reply::field("groups", library.stats(&request)?)))
        })
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn changes<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, ChangesRequest { after }| Ok(wire::json(&library.changes(after)?)))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn delete<'env>(&self, env: &'env Env, json: String, now: i64) -> Reply<'env> {
        let call = wire::request(&json).map(|request| self.0.remove(request, now));
        reply::spawn(env, call.map(async |call| call.await.map(reply::absent)))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn record<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        self.read(env, &json, |library, request| library.record(&request).map(reply::outcome))
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn undelete<'env>(&self, env: &'env Env, json: String) -> Reply<'env> {
        let call = wire::request(&json).map(|request| self.0.undelete(request));
        reply::spawn(env, call.map(async |call| call.await.map(reply::outcome)))
    }

    #[napi]
    pub fn export(&self, json: String) -> napi::Result<NativeExport> {
        let (chunks, export) = self.0.export_stream(wire::request(&json).map_err(reply::throw)?);
        napi::bindgen_prelude::spawn(export);
        Ok(NativeExport { chunks: Some(Arc::new(Mutex::new(chunks))) })
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn close<'env>(&self, env: &'env Env) -> Reply<'env> {
        reply::when_done(env, self.0.close())
    }

    fn read<'env, Request>(
        &self,
        env: &'env Env,
        json: &str,
        read: fn(&Library, Request) -> Result<String>,
    ) -> Reply<'env>
    where
        Request: DeserializeOwned + Send + 'static,
    {
        reply::spawn(
            env,
            wire::request(json).map(|request| self.0.run(move |library| read(library, request))),
        )
    }
}

/// An export in progress.
#[napi]
pub struct NativeExport {
    chunks: Option<Arc<Mutex<mpsc::Receiver<Result<Chunk>>>>>,
}

#[napi]
impl NativeExport {
    /// A reply with the next chunk, or with `null` after the last, and the chunk's text.
    #[napi(ts_return_type = "Promise<[string, string]>")]
    pub fn next<'env>(&self, env: &'env Env) -> Reply<'env, (String, String)> {
        let chunks = self.chunks.clone().ok_or(Fault::Closed);
        env.spawn_future(async move {
            let chunk = async { chunks?.lock().await.recv().await.transpose() }.await;
            let json = reply::settle(chunk.as_ref().map(wire::json).map_err(Clone::clone))?;
            Ok((json, chunk.ok().flatten().map(|chunk| chunk.text).unwrap_or_default()))
        })
    }

    /// Stops the export, and so frees its snapshot, without waiting for garbage collection.
    #[napi]
    pub fn cancel(&mut self) {
        self.chunks = None;
    }
}
