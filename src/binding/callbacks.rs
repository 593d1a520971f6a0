//! Calls into JavaScript. Every hazard of doing so is handled here.

use std::sync::Arc;

use napi::Status;
use napi::bindgen_prelude::{FnArgs, Promise};
use napi::threadsafe_function::ThreadsafeFunction;

use crate::host::{Answer, Callbacks};
use crate::model::Thrown;

type Arguments = FnArgs<(String, String)>;

/// `(name: string, request: string) => Promise<string>`. It is weak, so that an open service does not
/// keep a script running.
pub type Dispatch = ThreadsafeFunction<Arguments, Promise<String>, Arguments, Status, false, true>;

pub struct JsHost(pub Dispatch);

impl Callbacks for JsHost {
    fn call(self: Arc<Self>, name: &'static str, request: String) -> Answer {
        Box::pin(async move {
            // With plain `call_async`, a function that throws would end the process.
            let answer = async { self.0.call_async_catch((name.into(), request).into()).await?.await };
            answer.await.map_err(|error| Arc::new(error) as Thrown)
        })
    }
}

/// The very object that the host threw.
pub fn rethrow(thrown: &Thrown) -> napi::Error {
    let original = thrown.downcast_ref::<napi::Error>().and_then(|error| error.try_clone().ok());
    original.unwrap_or_else(|| napi::Error::from_reason(thrown.to_string()))
}
