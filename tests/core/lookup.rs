//! Reading a few turns of a compressed log gives what reading all of it does.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use dsh_local_feedback::journal::{Folder, Found, Hint, LogFile, Lookup, Turn};
use dsh_local_feedback::model::Id;
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use crate::reader::{FILE_NAME, frame, header};

#[derive(Clone, Copy, Debug)]
enum Event {
    Start,
    Ask,
    Answer,
    Result,
    End,
    Other,
}

/// In any order, each with whether a frame ends after it.
fn any_events() -> impl Strategy<Value = Vec<(Event, bool)>> {
    use Event::*;
    let event = prop::sample::select(&[Start, Ask, Answer, Answer, Result, End, Other][..]);
    prop::collection::vec((event, any::<bool>()), 0..40)
}

fn json(event: Event, seq: usize) -> Value {
    let message = |kind, content| json!({ "id": format!("m{seq}"), "source": { "kind": kind }, "content": [content], "toolCallId": "c" });
    let text = json!({ "type": "text", "text": format!("Text {seq}") });
    let call = json!({ "type": "tool-call", "id": "c", "name": "read", "arguments": "{}" });
    let (kind, data) = match event {
        Event::Start => ("turn/start", json!({})),
        Event::Ask => ("user/message", message("user", text)),
        Event::Answer => ("assistant/message", json!({ "message": message("model", call) })),
        Event::Result => ("tool/result", json!({ "message": message("tool", text) })),
        Event::End => ("turn/end", json!({ "reason": { "kind": "completed" } })),
        Event::Other => ("step/end", json!({})),
    };
    json!({ "type": kind, "seq": seq, "time": seq, "surfaceOp": "append", "data": data })
}

fn body(events: &[(Event, bool)]) -> Vec<u8> {
    let mut seqs = 0..;
    let lines = |events: &[(Event, bool)]| -> String {
        events.iter().zip(&mut seqs).map(|((event, _), seq)| format!("{}\n", json(*event, seq))).collect()
    };
    events.split_inclusive(|(_, ends)| *ends).map(lines).flat_map(|text| frame(text.as_bytes())).collect()
}

fn write_log(root: &Path, body: &[u8]) -> LogFile {
    fs::create_dir_all(root.join("--work--/s")).unwrap();
    fs::write(root.join("--work--/s").join(FILE_NAME), [&header("s"), body].concat()).unwrap();
    LogFile::open(&Folder::new(root.into()), &"s".into(), None).unwrap().unwrap()
}

fn describe(turn: &Turn) -> (String, bool) {
    let results: Vec<_> = turn.actions().map(|action| action.result()).collect();
    (format!("{:?}", (turn.question(), results, turn.ending, turn.facts())), turn.settled)
}

fn whole_read(log: &LogFile, wanted: &[Id]) -> HashMap<Id, (String, bool)> {
    let mut entries = Vec::new();
    let _ = log.read_entries(&mut entries, |_| false);
    let answers = entries.iter().enumerate().filter_map(|(place, entry)| Some((place, entry.answer_id()?)));
    let answers = answers.filter(|(_, id)| wanted.contains(id));
    answers.map(|(place, id)| (id.clone(), describe(&Turn::at(&entries, place).unwrap()))).collect()
}

/// Also keeps the hints of the settled turns.
fn look_up(log: &LogFile, wanted: &[Id], hints: &mut HashMap<Id, Hint>) -> HashMap<Id, (String, bool)> {
    let lookup = Lookup { extract: &|_, turn| describe(turn), sift: None, cancel: &CancellationToken::new() };
    let found = lookup.in_file(log, wanted.iter().map(|id| (id.clone(), hints.remove(id))).collect());
    let read = |(id, found): (Id, Found<(String, bool)>)| {
        let Found::Read(turn @ (_, settled), hint) = found else { panic!("{id} was not read") };
        hints.extend(settled.then(|| (id.clone(), hint.unwrap())));
        (id, turn)
    };
    found.turns.into_iter().map(read).collect()
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn with_or_without_hints_however_a_log_is_framed_cut_or_rewritten(
        events in any_events(),
        rewritten in any_events(),
        cut in any::<prop::sample::Index>(),
        wanted in prop::collection::hash_set(0..40, 0..30),
    ) {
        let (root, whole, mut hints) = (TempDir::new().unwrap(), body(&events), HashMap::new());
        let wanted: Vec<Id> = wanted.iter().map(|seq| format!("m{seq}").as_str().into()).collect();
        let (torn, other) = (&whole[..cut.index(whole.len() + 1)], body(&rewritten));
        let spoilt = [torn, b"damage, and more of it".as_slice()].concat();

        for body in [torn, &whole, &whole, &spoilt, &other, &other] {
            let log = write_log(root.path(), body);
            prop_assert_eq!(look_up(&log, &wanted, &mut hints), whole_read(&log, &wanted));
        }
    }
}

#[test]
fn a_hinted_turn_is_read_without_the_rest_of_its_log() {
    let turn = [(Event::Start, true), (Event::Ask, true), (Event::Answer, true), (Event::End, true)];
    let (root, mut bytes, mut hints) = (TempDir::new().unwrap(), body(&turn.repeat(3)), HashMap::new());
    let wanted = ["m6".into()];
    let before = look_up(&write_log(root.path(), &bytes), &wanted, &mut hints);
    bytes[..body(&turn).len()].fill(0);
    let log = write_log(root.path(), &bytes);

    assert_eq!((before.len(), look_up(&log, &wanted, &mut hints)), (1, before));
    assert!(look_up(&log, &wanted, &mut HashMap::new()).is_empty());
}
