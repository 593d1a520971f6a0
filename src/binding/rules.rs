//! The calls on rules. Each comes with its origin, which the caller of a Remote cannot choose.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::reply::outcome;
use crate::Result;
use crate::home::{Home, Ratings};
use crate::model::Millis;
use crate::model::wire::request;
use crate::review::rules::{self, Asker};

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Origin {
    User(Home),
    Host { home: Option<PathBuf>, workspaces: Vec<PathBuf> },
}

#[derive(Deserialize)]
struct Call<'a> {
    origin: Origin,
    #[serde(borrow)]
    request: &'a RawValue,
}

pub fn call(ratings: &Ratings, method: &str, json: &str, now: Millis) -> Result<String> {
    let call: Call = request(json)?;
    let text = call.request.get();
    let asker = match call.origin {
        Origin::User(home) => Asker::User { home: home.path() },
        Origin::Host { home, workspaces } => Asker::Host { home, workspaces },
    };
    Ok(match method {
        "addRule" => outcome(rules::add(&asker, &request(text)?, now)?),
        "removeRule" => outcome(rules::remove(&asker, &request(text)?)?),
        _ => outcome(rules::list(&asker, &ratings.review(), &request(text)?)?),
    })
}
