//! An import that failed is tried again.

use std::time::Duration;

use dsh_local_feedback::journal::Folder;
use serde_json::{Value, json};

use crate::fake::{Fixture, Script, Session};

fn stock_like() -> Value {
    let version = "00000000-0000-4000-8000-000000000001";
    let item =
        json!({ "messageId": "a", "rating": "positive", "version": version, "createdAt": 1, "updatedAt": 1 });
    json!({ "type": "feedback/message-put", "data": { "sessionId": "s", "item": item } })
}

fn with_stock_like(fixture: Fixture) -> Fixture {
    fixture.host.add("s", Session::cold(&["a"]));
    fixture.host.change("s", |session| session.stored.as_mut().unwrap().push(stock_like()));
    fixture
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_read_that_failed_is_made_again_by_the_next_call() {
    // The direct reader can read this log's header and no more, so the host is asked for the rest.
    let f = with_stock_like(Fixture::with(|options, dir| {
        let folder = dir.path().join("sessions/--work--/s");
        let header = json!({ "type": "session", "version": 4, "id": "s", "createdAt": 0, "cwd": "/work", "delegationDepth": 0, "isSeeded": false });
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("session.v4.jsonl"), format!("{header}\nnot an event\n")).unwrap();
        (options.logs, options.ratings_in_logs) = (Some(Folder::new(dir.path().join("sessions"))), true);
    }));
    f.host.next("read", Script::Throw("too many open files"));

    assert_eq!(f.items().await, []);
    assert_eq!(f.items().await.len(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_background_pass_that_could_not_use_the_database_is_made_again() {
    let f = with_stock_like(Fixture::with(|options, _| options.ratings_in_logs = true));
    std::fs::write(f.database_folder(), "in the way").unwrap();
    f.host.next("sessionIds", Script::Answer(json!(["s"])));
    let mut complaint = f.host.hold("complain");

    let passes = tokio::spawn(f.service.clone().import_in_background());
    complaint.reached().await;
    std::fs::remove_file(f.database_folder()).unwrap();
    complaint.open();
    tokio::time::timeout(Duration::from_mins(1), passes).await.unwrap().unwrap();

    assert_eq!(f.host.notices.lock()[1], json!({ "kind": "import", "changed": 1 }));
}
