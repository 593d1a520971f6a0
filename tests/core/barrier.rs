//! Log first, with each race held open by hand.

use std::time::Duration;

use dsh_local_feedback::home::Ratings;
use dsh_local_feedback::review::PageRequest;
use serde_json::{Value, json};
use tokio::spawn;

use crate::fake::{Fixture, Script, Session, code};

fn with_live_session() -> Fixture {
    let f = Fixture::new();
    f.host.add("s", Session::live(&["a"]));
    f
}

/// Looks past the session's queue, as another process would.
fn stored(f: &Fixture) -> usize {
    Ratings::of(&f.service).review().page(&PageRequest::default()).unwrap().ratings.len()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_put_flushes_then_reads_then_commits() {
    let f = with_live_session();
    let (mut flush, mut read, mut notify) =
        (f.host.hold("flush"), f.host.hold("read"), f.host.hold("notify"));
    let put = spawn(f.put(json!({})));

    flush.reached().await;
    assert_eq!((f.host.count("read"), stored(&f)), (0, 0));
    flush.open();
    read.reached().await;
    assert_eq!(stored(&f), 0);
    read.open();
    notify.reached().await;
    assert_eq!(stored(&f), 1);
    notify.open();
    assert_eq!(code(put.await.unwrap()), "ok");
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_put_on_a_live_session_flushes() {
    let f = Fixture::new();
    let item = f.saved(json!({})).await;
    f.host.change("s", |session| session.live = true);
    f.items().await;
    f.delete("s", "a", &item.version).await.unwrap().unwrap();
    assert_eq!(f.host.count("flush"), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flush_that_fails_or_has_no_listener_rejects_the_put() {
    let f = with_live_session();
    f.host.change("s", Session::write);
    f.host.next("flush", Script::Throw("the disk is on fire"));
    assert_eq!(f.put(json!({})).await.unwrap_err().to_string(), "the disk is on fire");
    f.host.next("flush", Script::Answer(json!("no-listener")));
    assert_eq!(code(f.put(json!({})).await), "not-durable");
    assert_eq!((f.host.count("read"), stored(&f)), (0, 0));
    assert_eq!(code(f.put(json!({})).await), "ok");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_message_in_memory_but_not_on_disk_cannot_be_rated() {
    for (log, answer) in [(None, "not-durable"), (Some(Vec::new()), "target-not-found")] {
        let f = with_live_session();
        f.host.change("s", |session| session.stored = log);
        f.host.next("flush", Script::Answer(json!("flushed")));
        assert_eq!(code(f.put(json!({})).await), answer);
        assert_eq!(stored(&f), 0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_unloaded_during_its_flush_is_rated_from_its_log() {
    for outcome in ["flushed", "not-live"] {
        let f = with_live_session();
        let mut flush = f.host.hold("flush");
        let put = spawn(f.put(json!({})));
        flush.reached().await;
        f.host.change("s", |session| {
            session.write();
            session.live = false;
        });
        flush.answer(json!(outcome));
        assert_eq!(code(put.await.unwrap()), "ok", "{outcome}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_unloaded_before_its_first_write_is_waited_for() {
    let f = with_live_session();
    let mut flush = f.host.hold("flush");
    let put = spawn(f.put(json!({})));
    flush.reached().await;
    f.host.change("s", |session| session.live = false);

    let mut locate = f.host.hold("locate");
    flush.open();
    locate.reached().await;
    assert_eq!(f.host.count("read"), 0);
    f.host.change("s", Session::write);
    locate.open();
    assert_eq!(code(put.await.unwrap()), "ok");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_that_goes_live_during_a_miss_is_found_and_flushed() {
    let f = Fixture::new();
    let mut locate = f.host.hold("locate");
    let put = spawn(f.put(json!({ "sessionId": "new" })));
    locate.reached().await;
    f.host.add("new", Session::live(&["a"]));
    locate.answer(Value::Null);
    assert_eq!(code(put.await.unwrap()), "ok");
    assert_eq!(f.host.count("flush"), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_log_of_another_life_proves_nothing() {
    let f = Fixture::new();
    let mut read = f.host.hold("read");
    let put = spawn(f.put(json!({})));
    read.reached().await;
    f.host.add("s", Session { created_at: 9, ..Session::cold(&["a"]) });
    read.open();
    assert_eq!(code(put.await.unwrap()), "target-not-found");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_callback_that_throws_or_talks_nonsense_is_a_fault_and_never_a_refusal() {
    let stranger = json!({ "header": { "id": "other", "createdAt": 0 }, "live": true, "events": [] });
    for callback in ["locate", "flush", "read"] {
        let f = with_live_session();
        f.host.next(callback, Script::Throw("broken"));
        assert_eq!(code(f.put(json!({})).await), "host-threw");
        for nonsense in [json!(true), json!("yes"), json!({}), stranger.clone()] {
            f.host.next(callback, Script::Answer(nonsense));
            let fault = f.put(json!({})).await.unwrap_err();
            assert_eq!(fault.code(), "host-answer");
            assert!(fault.to_string().contains(callback), "{fault}");
        }
        assert_eq!(stored(&f), 0);
        assert_eq!(code(f.put(json!({})).await), "ok");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_callback_that_never_settles_fails_its_call_and_frees_the_session() {
    let f = Fixture::with(|options, _| options.host_deadline = Duration::from_millis(500));
    let _never_opened = f.host.hold("read");
    let (stuck, next) = (spawn(f.put(json!({}))), spawn(f.list("s")));
    assert_eq!(code(stuck.await.unwrap()), "host-timeout");
    assert_eq!(next.await.unwrap().unwrap(), Ok(Vec::new()));
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_on_a_session_wait_their_turn_and_other_sessions_do_not() {
    let f = Fixture::new();
    f.host.add("other", Session::cold(&["a"]));
    let mut read = f.host.hold("read");
    let (put, list) = (f.put(json!({})), f.list("s"));
    // Started in the wrong order on purpose: the order of the calls is what counts.
    let (list, put) = (spawn(list), spawn(put));
    read.reached().await;

    f.saved(json!({ "sessionId": "other" })).await;
    assert!(!list.is_finished());
    read.open();
    assert_eq!(list.await.unwrap().unwrap().unwrap(), [put.await.unwrap().unwrap().unwrap()]);
}
