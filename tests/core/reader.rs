//! The direct reader's own edges. Its agreement with the real hosts is tested on them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use dsh_local_feedback::journal::{Folder, MAX_LINE_BYTES, Reader};
use dsh_local_feedback::model::Id;
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fake::{Fixture, Script, Session, answer, code};

pub const FILE_NAME: &str = "session.v4.jsonl.zstd";

pub fn frame(text: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn record(value: &Value) -> Vec<u8> {
    frame(format!("{value}\n").as_bytes())
}

pub fn header(id: &str) -> Vec<u8> {
    record(
        &json!({ "type": "session", "version": 4, "id": id, "createdAt": 0, "cwd": "/work", "isSeeded": false, "delegationDepth": 0 }),
    )
}

fn numbered(mut event: Value, seq: usize) -> Vec<u8> {
    event["seq"] = json!(seq);
    record(&event)
}

/// A log of session `s` with these answers.
fn write_log(root: &Path, answers: &[&str]) -> PathBuf {
    let path = root.join("--work--/s").join(FILE_NAME);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, header("s")).unwrap();
    answers.iter().enumerate().for_each(|(seq, id)| append(&path, &numbered(answer(id), seq)));
    path
}

fn append(path: &Path, bytes: &[u8]) {
    fs::OpenOptions::new().append(true).open(path).unwrap().write_all(bytes).unwrap();
}

fn reader(root: &Path) -> Reader {
    Reader::new(Folder::of_host(root.into(), FILE_NAME).unwrap())
}

fn proves(reader: &Reader, message: &str) -> bool {
    reader.open(&"s".into(), None).is_some_and(|mut log| log.prove(&message.into()).is_some())
}

fn direct_fixture() -> (Fixture, PathBuf) {
    let f =
        Fixture::with(|options, dir| options.logs = Folder::of_host(dir.path().join("sessions"), FILE_NAME));
    let log = write_log(&f.dir.path().join("sessions"), &["a"]);
    (f, log)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sound_log_is_proven_without_the_host_and_a_miss_is_the_hosts_to_decide() {
    let (f, _) = direct_fixture();
    f.saved(json!({})).await;
    assert_eq!((f.items().await.len(), f.host.count("read")), (1, 0));

    f.saved(json!({ "messageId": "b" })).await;
    assert_eq!(code(f.put(json!({ "messageId": "c" })).await), "target-not-found");
    assert_eq!(f.host.count("read"), 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_session_is_flushed_first_even_when_its_answer_is_on_disk() {
    let (f, log) = direct_fixture();
    f.host.add("s", Session::live(&[]));
    f.host.next("flush", Script::Throw("no flush"));
    assert_eq!(code(f.put(json!({})).await), "host-threw");

    let mut flush = f.host.hold("flush");
    let put = tokio::spawn(f.put(json!({ "messageId": "late" })));
    flush.reached().await;
    append(&log, &numbered(answer("late"), 1));
    flush.open();
    assert_eq!((code(put.await.unwrap()), f.host.count("read")), ("ok".into(), 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_log_that_shrank_or_has_an_unknown_event_is_trusted_once_the_host_has_read_it() {
    let (f, log) = direct_fixture();
    append(&log, &numbered(json!({ "type": "from/the-future", "data": {} }), 1));
    let item = f.saved(json!({})).await;
    let again = async || {
        f.saved(json!({ "ifVersion": item.version })).await;
        f.host.count("read")
    };
    assert_eq!(again().await, 1);
    write_log(&f.dir.path().join("sessions"), &["a"]);
    assert_eq!([again().await, again().await], [2, 2]);
}

#[test]
fn a_frame_counts_only_once_it_is_whole() {
    let root = TempDir::new().unwrap();
    let (log, reader) = (write_log(root.path(), &["a"]), reader(root.path()));
    let next = numbered(answer("b"), 1);
    for byte in &next {
        assert_eq!((proves(&reader, "a"), proves(&reader, "b")), (true, false));
        append(&log, &[*byte]);
    }
    assert!(proves(&reader, "b"));
}

#[test]
fn a_remembered_position_never_stands_in_for_the_bytes() {
    let root = TempDir::new().unwrap();
    let (log, reader) = (write_log(root.path(), &["a", "b"]), reader(root.path()));
    assert!(proves(&reader, "a"));

    // Damage followed by growth looks, from outside, like growth alone.
    let mut bytes = fs::read(&log).unwrap();
    bytes[header("s").len() + 20] ^= 1;
    bytes.extend(numbered(answer("c"), 2));
    fs::write(&log, bytes).unwrap();
    assert!(!proves(&reader, "a"));
}

#[test]
fn what_the_hosts_refuse_proves_nothing() {
    let skippable_frame = [0x50, 0x2A, 0x4D, 0x18, 0, 0, 0, 0].to_vec();
    let endings = [
        ("a gap in the numbers", numbered(answer("b"), 2)),
        ("a skippable frame", skippable_frame),
        ("four stray bytes", vec![0; 4]),
        ("half a line", frame(b"{}")),
        ("a line that is not JSON", frame(b"{\"type\":\"turn/end\",\"seq\":1,\"data\":{]}\n")),
        ("a line past the limit", frame(&vec![b' '; MAX_LINE_BYTES + 1])),
    ];
    for (what, ending) in endings {
        let root = TempDir::new().unwrap();
        append(&write_log(root.path(), &["a"]), &ending);
        assert!(!proves(&reader(root.path()), "a"), "{what}");
    }
}

#[test]
fn no_id_reaches_a_log_outside_the_sessions_folder() {
    let home = TempDir::new().unwrap();
    let root = home.path().join("sessions");
    fs::create_dir_all(root.join("--work--")).unwrap();
    let outside = home.path().join("outside");
    fs::create_dir(&outside).unwrap();

    for (id, dir) in [
        ("../../outside", &outside),
        (outside.to_str().unwrap(), &outside),
        ("..", &root),
        (".", &root.join("--work--")),
    ] {
        fs::write(dir.join(FILE_NAME), header(id)).unwrap();
        let folder = Folder::new(root.clone());
        assert!(folder.find(&id.into(), Some(&"/work".into())).unwrap().is_none(), "{id}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn any_id_is_found_in_the_folder_that_bears_its_escaped_name(units in prop::collection::vec(any::<u16>(), 1..20)) {
        let root = TempDir::new().unwrap();
        let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric);
        prop_assume!(!units.iter().any(|unit| b"._-".map(u16::from).contains(unit)));
        let name: String = units.iter().map(|unit| plain(*unit).map_or(format!("~{unit:04X}"), String::from)).collect();
        let dir = root.path().join("--work--").join(name);
        fs::create_dir_all(&dir).unwrap();
        fs::write(dir.join(FILE_NAME), "").unwrap();

        let (folder, id) = (Folder::new(root.path().into()), Id::from_code_units(units));
        prop_assert!(folder.find(&id, None).unwrap().is_some());
        prop_assert_eq!(&folder.list().unwrap().1.sessions, &[id]);
    }
}
