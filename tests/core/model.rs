//! The core against a simple model, with calls in flight together.

use std::collections::{HashMap, HashSet};

use dsh_local_feedback::model::{Item, Outcome, Refusal};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fake::{Fixture, Session};

const SESSIONS: [&str; 3] = ["s", "live", "missing"];
const MESSAGES: [&str; 3] = ["a", "b", "missing"];

#[derive(Clone, Debug)]
struct Call {
    /// 0 lists, 1 deletes, and the rest put.
    kind: u8,
    session: &'static str,
    message: &'static str,
    opinion: Value,
    /// Which version to send: the latest known when the call is made, the one before, or none.
    age: usize,
    now: i64,
}

fn call() -> impl Strategy<Value = Call> {
    let opinions = [
        json!({ "rating": "positive" }),
        json!({ "rating": "negative" }),
        json!({ "rating": "negative", "note": "wrong" }),
        json!({ "rating": "negative", "note": "wrong", "category": "other" }),
        json!({ "rating": "positive", "note": " " }),
    ];
    let mostly_real = || prop_oneof![8 => 0..2usize, 1 => Just(2)];
    (
        0..5u8,
        mostly_real(),
        mostly_real(),
        prop::sample::select(opinions.to_vec()),
        prop_oneof![4 => Just(0), 1 => 1..3usize],
        0..50i64,
    )
        .prop_map(|(kind, s, m, opinion, age, now)| Call {
            kind,
            session: SESSIONS[s],
            message: MESSAGES[m],
            opinion,
            age,
            now,
        })
}

#[derive(Default)]
struct Model {
    lists: HashMap<&'static str, Vec<Value>>,
    /// For each answer, the versions that it has had; `null` where it had no rating.
    versions: HashMap<(&'static str, &'static str), Vec<Value>>,
    used: HashSet<String>,
    commits: usize,
}

impl Model {
    fn version_for(&self, call: &Call) -> Value {
        let known = self.versions.get(&(call.session, call.message));
        known.and_then(|known| known.iter().nth_back(call.age)).cloned().unwrap_or_default()
    }

    /// What the call should have given. Only a new version is taken from what it did give.
    fn apply(&mut self, call: &Call, if_version: &Value, actual: &Value) -> Value {
        let Call { kind, session, message, .. } = *call;
        if kind > 1 && call.opinion["note"] == " " {
            return json!({ "code": "note-blank" });
        } else if session == "missing" {
            return json!({ "code": "session-not-found", "sessionId": session });
        }
        let list = self.lists.entry(session).or_default();
        let place = list.iter().position(|item| item["messageId"] == message);
        let current = place.map_or(Value::Null, |place| list[place].clone());
        let same = ["rating", "note", "category"].iter().all(|field| current[field] == call.opinion[field]);

        let next = match (kind, place) {
            (0, _) => return json!(list),
            (1, None) => return Value::Null,
            (2.., _) if message == "missing" => {
                return json!({ "code": "target-not-found", "sessionId": session, "messageId": message });
            }
            _ if current["version"] != *if_version => {
                return json!({ "code": "version-conflict", "current": current });
            }
            (1, Some(place)) => {
                list.remove(place);
                Value::Null
            }
            _ if same => return current,
            _ => {
                let mut item = call.opinion.clone();
                item["messageId"] = json!(message);
                item["version"] = actual["version"].clone();
                item["createdAt"] = json!(current["createdAt"].as_i64().unwrap_or(call.now));
                item["updatedAt"] = json!(current["updatedAt"].as_i64().unwrap_or(0).max(call.now));
                assert!(self.used.insert(item["version"].to_string()), "a version was used twice");
                match place {
                    Some(place) => list[place] = item.clone(),
                    None => list.push(item.clone()),
                }
                item
            }
        };
        self.commits += 1;
        self.versions.entry((session, message)).or_default().push(next["version"].clone());
        next
    }
}

fn plain<T: serde::Serialize>(outcome: Outcome<T>) -> Value {
    outcome.map_or_else(|refusal| json!(refusal), |value| json!(value))
}

async fn check(waves: Vec<Vec<Call>>) {
    let (f, mut model) = (Fixture::new(), Model::default());
    f.host.add("live", Session::live(&["a", "b"]));
    for wave in waves {
        let mut in_flight = Vec::new();
        for call in wave {
            let if_version = model.version_for(&call);
            let answer = match call.kind {
                0 => spawn_plain(f.list(call.session)),
                1 => spawn_plain(f.delete(call.session, call.message, if_version.as_str().unwrap_or("none"))),
                _ => {
                    let mut fields = json!({ "sessionId": call.session, "messageId": call.message, "ifVersion": if_version, "now": call.now });
                    fields.as_object_mut().unwrap().extend(call.opinion.as_object().unwrap().clone());
                    spawn_plain(f.put(fields))
                }
            };
            in_flight.push((call, if_version, answer));
        }
        for (call, if_version, answer) in in_flight {
            let actual = answer.await.unwrap();
            assert_eq!(actual, model.apply(&call, &if_version, &actual), "{call:?}");
        }
    }
    assert_eq!(f.host.notices.lock().len(), model.commits);

    f.service.close().await;
    let reopened = f.sibling();
    for (session, list) in model.lists {
        assert_eq!(plain(reopened.list(session).await.unwrap()), json!(list));
    }
}

fn spawn_plain<T: serde::Serialize>(
    call: impl Future<Output = dsh_local_feedback::Result<Outcome<T>>> + Send + 'static,
) -> tokio::task::JoinHandle<Value> {
    tokio::spawn(async { plain(call.await.unwrap()) })
}

proptest! {
    #![proptest_config(crate::seeded(48))]

    #[test]
    fn calls_in_flight_together_act_as_if_made_one_by_one(waves in prop::collection::vec(prop::collection::vec(call(), 1..8), 1..16)) {
        tokio::runtime::Runtime::new().unwrap().block_on(check(waves));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn services_that_share_a_file_lose_no_update() {
    async fn increment(f: Fixture, times: usize) {
        let mut current: Option<Item> = None;
        for _ in 0..times {
            loop {
                let count: usize =
                    current.as_ref().map_or(0, |item| item.opinion.note.as_ref().unwrap().parse().unwrap());
                let version = current.as_ref().map(|item| &item.version);
                match f.put(json!({ "note": (count + 1).to_string(), "ifVersion": version })).await.unwrap() {
                    Ok(item) => break current = Some(item),
                    Err(Refusal::VersionConflict { current: seen }) => current = seen.map(|item| *item),
                    Err(other) => panic!("{other:?}"),
                }
            }
        }
    }
    let f = Fixture::new();
    let writers: Vec<_> = (0..4).map(|_| tokio::spawn(increment(f.sibling(), 50))).collect();
    for writer in writers {
        writer.await.unwrap();
    }
    assert_eq!(f.items().await[0].opinion.note, Some("200".into()));
}
