use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use tokio::sync::{Mutex, mpsc};

use super::reply::{self, Reply};
use crate::home::{FileRequest, Home, Ratings, Upkeep};
use crate::model::wire::{self, json, request};
use crate::review::Review;
use crate::transfer::export::Chunk;
use crate::{Fault, Result};

fn read(review: Review, method: &str, text: &str) -> Result<String> {
    Ok(match method {
        "list" => json(&review.page(&request(text)?)?),
        "show" => reply::outcome(review.show(&request(text)?)?),
        "record" => reply::outcome(review.record(&request(text)?)?),
        "exchanges" => json(&review.exchanges(&request(text)?)?),
        "stats" => json(&review.stats(&request(text)?)?),
        "compare" => json(&review.compare(&request(text)?)?),
        "alternatives" => json(&review.alternatives(&request(text)?)?),
        "unrated" => json(&review.unrated(&request(text)?)?),
        "findTurn" => reply::outcome(review.find_turn(&request(text)?)?),
        "changes" => json(&review.changes(wire::parse(text).map_err(Fault::Invalid)?)?),
        _ => unreachable!("JavaScript has no method {method}"),
    })
}

async fn look_after(upkeep: Upkeep<'_>, method: &str, text: &str) -> Result<String> {
    let (file, unwatched) = (|| request(text).map(|FileRequest { file }| file), &|_, _| ());
    Ok(match method {
        "import" => json(&upkeep.import(request(text)?, unwatched).await?),
        "restore" => json(&upkeep.restore(&file()?, unwatched).await?),
        "backup" => json(&upkeep.backup(&file()?)?),
        "check" => json(&upkeep.check(unwatched)?),
        _ => json(&upkeep.prune(request(text)?, unwatched).await?),
    })
}

/// Requests and replies are JSON text. `now` is `Date.now()`.
#[napi]
pub struct NativeRatings(pub(super) Ratings, pub(super) Arc<Home>);

#[napi]
impl NativeRatings {
    #[napi(constructor, catch_unwind)]
    pub fn new(json: String) -> napi::Result<Self> {
        request(&json).and_then(|home: Home| Ok(Self(home.open()?, home.into()))).map_err(reply::throw)
    }

    #[napi(ts_return_type = "Promise<string>")]
    pub fn call<'env>(&self, env: &'env Env, method: String, json: String, now: i64) -> Reply<'env> {
        let (Ratings { service, editor, .. }, home) = (&self.0, self.1.clone());
        match &*method {
            "delete" => {
                reply::spawn(env, request(&json).map(|request| editor.remove(request, now)), reply::absent)
            }
            "undelete" => {
                reply::spawn(env, request(&json).map(|request| editor.undelete(request)), reply::outcome)
            }
            "listRules" | "addRule" | "removeRule" => {
                let call = self.0.run(move |ratings| super::rules::call(ratings, &method, &json, now));
                reply::spawn(env, Ok(call), |json| json)
            }
            // Without a host the first step reads a log, so it is not taken here.
            "rate" => {
                reply::spawn(env, request(&json).map(|request| service.rate(request, now)), reply::outcome)
            }
            "import" | "restore" | "backup" | "check" | "prune" => {
                let run = move |ratings: &Ratings| {
                    let upkeep = Upkeep { home: &home, ratings, now };
                    tokio::runtime::Handle::current().block_on(look_after(upkeep, &method, &json))
                };
                reply::spawn(env, Ok(self.0.run(run)), |json| json)
            }
            "close" => reply::when_done(env, service.close()),
            _ => reply::spawn(
                env,
                Ok(self.0.run(move |ratings| read(ratings.review(), &method, &json))),
                |json| json,
            ),
        }
    }

    /// The same ratings, for calls that `cancel` is to stop.
    #[napi]
    pub fn cancellable(&self) -> NativeRatings {
        Self(self.0.cancellable(), self.1.clone())
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel.cancel();
    }

    #[napi]
    pub fn export(&self, json: String) -> napi::Result<NativeExport> {
        let (chunks, export) = self.0.export_stream(request(&json).map_err(reply::throw)?);
        napi::bindgen_prelude::spawn(export);
        Ok(NativeExport { chunks: Some(Arc::new(Mutex::new(chunks))) })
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
