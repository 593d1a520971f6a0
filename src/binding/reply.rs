//! What JavaScript gets back: JSON text, which `js/native.ts` turns into a frozen value or an error.
//! Errors are made there, in the caller's realm, so that `instanceof TypeError` holds under Jest too.

use napi::Env;
use napi::bindgen_prelude::PromiseRaw;
use serde::Serialize;

use super::callbacks::rethrow;
use crate::feedback::Outcome;
use crate::{Fault, Result, wire};

pub type Reply<'env, T = String> = napi::Result<PromiseRaw<'env, T>>;

/// Runs a call that has been admitted already, unless its request was malformed.
pub fn spawn<'env, Call>(env: &'env Env, call: Result<Call>) -> Reply<'env>
where
    Call: Future<Output = Result<String>> + Send + 'static,
{
    env.spawn_future(async move { settle(async { call?.await }.await) })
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

pub fn outcome<T: Serialize>(outcome: Outcome<T>) -> String {
    match outcome {
        Ok(value) => format!(r#"{{"ok":true,"value":{}}}"#, wire::json(&value)),
        Err(refusal) => format!(r#"{{"ok":false,"error":{}}}"#, wire::json(&refusal)),
    }
}

pub fn absent(deleted: Outcome<()>) -> String {
    outcome(deleted.map(|()| serde_json::json!({ "absent": true })))
}

/// `{"<name>": value}`
pub fn field<T: Serialize>(name: &'static str, value: T) -> impl Serialize {
    std::collections::BTreeMap::from([(name, value)])
}

pub fn when_done<'env>(env: &'env Env, work: impl Future<Output = ()> + Send + 'static) -> Reply<'env> {
    spawn(env, Ok(async { Ok(wire::json(&work.await)) }))
}
