//! What JavaScript gets back: JSON text, which `js/api/native.ts` turns into a frozen value or an error.
//! Errors are made there, in the caller's realm, so that `instanceof TypeError` holds under Jest too.

use std::task::{Context, Poll, Waker};

use napi::Env;
use napi::bindgen_prelude::{PromiseRaw, within_runtime_if_available};
use serde::Serialize;

use super::callbacks::rethrow;
use crate::model::{Item, Outcome, wire};
use crate::{Fault, Result};

pub type Reply<'env, T = String> = napi::Result<PromiseRaw<'env, T>>;

/// Runs a call that has been admitted already, unless its request was malformed.
pub fn spawn<'env, T: 'static>(
    env: &'env Env,
    call: Result<impl Future<Output = Result<T>> + Send + 'static>,
    to_json: fn(T) -> String,
) -> Reply<'env> {
    env.spawn_future(async move { settle(async { call?.await }.await.map(to_json)) })
}

/// Takes a call's first step here, where it only asks the host a question. That spares it a round trip
/// to another thread, which would be a third of a `list`.
pub fn begun<T>(call: impl Future<Output = T>) -> impl Future<Output = T> {
    let mut call = Box::pin(call);
    let first = within_runtime_if_available(|| call.as_mut().poll(&mut Context::from_waker(Waker::noop())));
    async { if let Poll::Ready(value) = first { value } else { call.await } }
}

pub fn settle(result: Result<String>) -> napi::Result<String> {
    match result {
        Ok(json) => Ok(format!(r#"{{"value":{json}}}"#)),
        Err(Fault::HostThrew(thrown)) => Err(rethrow(&thrown)),
        Err(fault) => Ok(fault_json(&fault)),
    }
}

/// For a constructor, which cannot reply.
pub fn throw(fault: Fault) -> napi::Error {
    napi::Error::from_reason(fault_json(&fault))
}

fn fault_json(fault: &Fault) -> String {
    serde_json::json!({ "fault": { "code": fault.code(), "message": fault.to_string() } }).to_string()
}

pub fn outcome<T: Serialize>(outcome: Result<T, impl Serialize>) -> String {
    match outcome {
        Ok(value) => format!(r#"{{"ok":true,"value":{}}}"#, wire::json(&value)),
        Err(refusal) => format!(r#"{{"ok":false,"error":{}}}"#, wire::json(&refusal)),
    }
}

pub fn absent(deleted: Outcome<()>) -> String {
    outcome(deleted.map(|()| serde_json::json!({ "absent": true })))
}

pub fn items(listed: Outcome<Vec<Item>>) -> String {
    outcome(listed.map(|items| std::collections::BTreeMap::from([("items", items)])))
}

pub fn when_done<'env>(env: &'env Env, work: impl Future<Output = ()> + Send + 'static) -> Reply<'env> {
    spawn(env, Ok(async { Ok(wire::json(&work.await)) }), |json| json)
}
