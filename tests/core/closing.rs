//! What `close` promises.

use std::sync::Arc;

use serde_json::json;
use tokio::spawn;

use crate::fake::{Fixture, code};

#[tokio::test(flavor = "multi_thread")]
async fn close_refuses_new_calls_at_once_and_finishes_those_admitted() {
    let f = Fixture::new();
    let mut read = f.host.hold("read");
    let (running, queued) = (spawn(f.put(json!({}))), spawn(f.put(json!({ "messageId": "b" }))));
    read.reached().await;

    let closing = f.service.close();
    assert_eq!(code(f.list("s").await), "closed");
    let closing = spawn(closing);
    read.open();
    closing.await.unwrap();

    let saved = [running.await, queued.await].map(|put| put.unwrap().unwrap().unwrap());
    assert_eq!(f.sibling().items().await, saved);
}

#[tokio::test(flavor = "multi_thread")]
async fn close_abandons_a_stuck_callback_and_the_calls_behind_it() {
    let f = Fixture::new();
    let mut read = f.host.hold("read");
    let (stuck, queued) = (spawn(f.put(json!({}))), spawn(f.put(json!({ "messageId": "b" }))));
    read.reached().await;

    f.service.close().await;
    assert_eq!([code(stuck.await.unwrap()), code(queued.await.unwrap())], ["closed", "closed"]);
    assert_eq!(f.sibling().items().await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn close_leaves_one_file_lets_go_of_the_host_and_can_be_repeated() {
    let f = Fixture::new();
    f.saved(json!({})).await;
    f.items().await;
    tokio::join!(f.service.close(), f.service.close());
    f.service.close().await;

    let files: Vec<_> =
        f.database_folder().read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(files, ["feedback.sqlite3"]);
    assert_eq!(Arc::strong_count(&f.host), 1);
}
