//! What `list`, `put` and `delete` promise.

use dsh_local_feedback::home::Ratings;
use dsh_local_feedback::model::{Item, Refusal};
use dsh_local_feedback::review::{PageRequest, ShowRequest};
use serde_json::json;

use crate::fake::{Fixture, MAX_NOTE_BYTES, Session, answer, code};

fn conflict<T>(current: Option<&Item>) -> Result<T, Refusal> {
    Err(Refusal::VersionConflict { current: current.cloned().map(Box::new) })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_put_replaces_and_keeps_the_creation_time_and_the_place() {
    let f = Fixture::new();
    let first = f.saved(json!({ "messageId": "b", "note": " kept as typed\n", "category": "other" })).await;
    let second = f.saved(json!({ "now": 1500 })).await;
    assert_eq!(first.opinion.note, Some(" kept as typed\n".into()));

    let edited = f
        .saved(json!({ "messageId": "b", "rating": "negative", "ifVersion": first.version, "now": 2000 }))
        .await;
    let expected = json!({ "messageId": "b", "rating": "negative", "version": edited.version, "createdAt": 1000, "updatedAt": 2000 });
    assert_eq!(json!(edited), expected);
    assert_eq!(f.items().await, [edited, second]);
}

#[tokio::test(flavor = "multi_thread")]
async fn refusals_come_in_order_and_a_bad_note_asks_the_host_nothing() {
    let f = Fixture::new();
    let mut request = json!({ "sessionId": "none", "messageId": "none", "ifVersion": "stale" });
    let mut with = async |field: &str, value| {
        request[field] = value;
        code(f.put(request.clone()).await)
    };
    assert_eq!(with("note", json!(" ".repeat(5000))).await, "note-blank");
    assert_eq!(with("note", json!("é".repeat(MAX_NOTE_BYTES as usize / 2) + "x")).await, "note-too-large");
    assert!(f.host.calls.lock().is_empty());
    assert_eq!(with("note", json!("é".repeat(MAX_NOTE_BYTES as usize / 2))).await, "session-not-found");
    assert_eq!(with("sessionId", json!("s")).await, "target-not-found");
    assert_eq!(with("messageId", json!("a")).await, "version-conflict");
    assert_eq!(with("ifVersion", json!(null)).await, "ok");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_an_appended_answer_with_content_is_a_target() {
    let f = Fixture::new();
    let (mut empty, mut copy, mut result) = (answer("empty"), answer("copy"), answer("result"));
    empty["data"]["message"]["content"] = json!([]);
    copy["surfaceOp"] = json!({ "op": "replace", "start": 0, "end": 1 });
    result["type"] = json!("tool/result");
    let question = json!({ "type": "user/message", "surfaceOp": "append", "data": answer("question")["data"]["message"] });
    f.host.change("s", |session| session.stored.as_mut().unwrap().extend([empty, copy, result, question]));

    for id in ["empty", "copy", "result", "question", ""] {
        assert_eq!(code(f.put(json!({ "messageId": id })).await), "target-not-found", "{id}");
    }
    // The copy has replaced it, yet it was shown.
    assert_eq!(code(f.put(json!({})).await), "ok");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_put_that_changes_nothing_needs_the_version_and_commits_nothing() {
    let f = Fixture::new();
    let item = f.saved(json!({})).await;
    assert_eq!(f.put(json!({})).await.unwrap(), conflict(Some(&item)));
    assert_eq!(f.saved(json!({ "ifVersion": item.version, "now": 9000 })).await, item);
    assert_eq!(*f.host.notices.lock(), [json!({ "kind": "put", "sessionId": "s", "item": item })]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_is_stale_after_a_change_and_its_undoing() {
    let f = Fixture::new();
    let a = f.saved(json!({})).await;
    let b = f.saved(json!({ "rating": "negative", "ifVersion": a.version })).await;
    let a_again = f.saved(json!({ "ifVersion": b.version })).await;
    assert_eq!(f.put(json!({ "ifVersion": a.version })).await.unwrap(), conflict(Some(&a_again)));
    assert_eq!(f.delete("s", "a", &a.version).await.unwrap(), conflict(Some(&a_again)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_is_stale_after_a_delete_and_a_recreation() {
    let f = Fixture::new();
    let (old, other) = (f.saved(json!({})).await, f.saved(json!({ "messageId": "b" })).await);
    assert_eq!(f.delete("s", "a", &old.version).await.unwrap(), Ok(()));
    assert_eq!(f.delete("s", "a", "anything").await.unwrap(), Ok(()));
    assert_eq!(f.put(json!({ "ifVersion": old.version })).await.unwrap(), conflict(None));

    let new = f.saved(json!({})).await;
    assert_eq!(f.put(json!({ "ifVersion": old.version })).await.unwrap(), conflict(Some(&new)));
    assert_eq!(f.delete("s", "a", &old.version).await.unwrap(), conflict(Some(&new)));
    assert_eq!(f.items().await, [other, new]);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_update_time_does_not_follow_a_clock_that_goes_back() {
    let f = Fixture::new();
    let first = f.saved(json!({ "now": 5000 })).await;
    let second = f.saved(json!({ "rating": "negative", "ifVersion": first.version, "now": 10 })).await;
    assert_eq!((second.created_at, second.updated_at), (5000, 5000));
    assert_ne!(second.version, first.version);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_life_of_an_id_keeps_its_own_ratings() {
    let f = Fixture::new();
    let original = f.saved(json!({ "note": "first life" })).await;
    let log = f.host.sessions.lock().remove("s").unwrap();
    assert_eq!(code(f.list("s").await), "session-not-found");
    assert_eq!(code(f.delete("s", "a", &original.version).await), "session-not-found");

    f.host.add("s", Session { created_at: 7, ..Session::cold(&["a"]) });
    assert_eq!(f.items().await, []);
    f.saved(json!({ "note": "second life" })).await;

    f.host.add("s", log);
    assert_eq!(f.items().await, [original]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rating_records_where_its_answer_came_from_and_who_changed_it() {
    let f = Fixture::new();
    let first = f.saved(json!({})).await;
    f.saved(json!({ "note": "why", "ifVersion": first.version, "now": 2000 })).await;

    let ratings = Ratings::of(&f.service);
    let record = ratings.review().page(&PageRequest::default()).unwrap().ratings.remove(0).record;
    assert_eq!(json!(record.origin), json!({ "provider": "maker", "model": "mark-1", "turn": 3 }));
    let detail = ratings
        .run(move |ratings| {
            ratings.review().show(&ShowRequest { id: record.id, full: false, changed: false })
        })
        .await
        .unwrap()
        .unwrap();
    let history: Vec<_> =
        detail.rating.revisions.iter().map(|r| (r.at, &*r.actor, r.opinion.note.as_deref())).collect();
    assert_eq!(history, [(1000, "tester", None), (2000, "tester", Some("why"))]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_past_the_queue_limit_is_refused_and_the_rest_run() {
    let f = Fixture::new();
    let mut waiting: Vec<_> = (0..10_000).map(|_| f.list("s")).collect();
    assert_eq!(code(f.list("s").await), "limit-exceeded");
    assert_eq!(code(waiting.remove(0).await), "ok");
    drop(waiting);
    assert_eq!(code(f.list("s").await), "ok");
}
