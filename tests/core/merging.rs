//! Three machines with wrong clocks exchange ratings, and none loses a version that it did not erase.
//! Two are one person's and the third a teammate's, and a script rates on each.

use std::collections::BTreeSet;
use std::path::PathBuf;

use dsh_local_feedback::home::{Home, Ratings};
use dsh_local_feedback::model::{Filter, wire};
use dsh_local_feedback::store::backup;
use dsh_local_feedback::transfer::export::Chunk;
use dsh_local_feedback::transfer::import::{Intake, Report};
use dsh_local_feedback::transfer::orphans;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fake::{Fixture, Session};

const OWNERS: [&str; 3] = ["tester", "tester", "teammate"];
const MACHINES: usize = OWNERS.len();
/// A session, a message and a rater.
const ANSWERS: [(&str, &str, &str); 5] =
    [("s", "a", ""), ("s", "b", ""), ("t", "a", ""), ("s", "a", "ci"), ("t", "a", "ci")];

#[derive(Clone, Debug)]
enum Step {
    Put {
        answer: usize,
        now: i64,
    },
    Delete {
        answer: usize,
        now: i64,
    },
    Prune {
        now: i64,
    },
    Export,
    Backup,
    /// Any file written so far, however old.
    Import(prop::sample::Index),
    Restore(prop::sample::Index),
}

type Versions = BTreeSet<String>;

struct Machine {
    fixture: Fixture,
    /// The same database as the command line sees it, without the logs.
    ratings: Ratings,
    /// Erased here, and not restored since.
    erased: Versions,
}

/// An export or a backup, and the versions in it.
type File = (PathBuf, Versions);

fn versions(rows: &[Value]) -> Versions {
    let revisions = rows.iter().flat_map(|row| row["revisions"].as_array().unwrap());
    revisions.map(|revision| revision["version"].as_str().unwrap().to_owned()).collect()
}

impl Machine {
    fn new(owner: &str) -> Self {
        let fixture = Fixture::with(|options, _| options.actor = owner.into());
        fixture.host.add("t", Session::cold(&["a"]));
        let (database, sessions) =
            (fixture.database_folder().join("feedback.sqlite3"), fixture.dir.path().join("none"));
        let home = Home {
            database: Some(database),
            sessions: Some(sessions),
            actor: Some(owner.into()),
            ..Home::default()
        };
        Self { fixture, ratings: home.open_to_fill().unwrap(), erased: Versions::new() }
    }

    fn intake(&self) -> Intake<'_> {
        Intake::new(self.ratings.editor.store(), &self.ratings.logs)
    }

    fn jsonl(&self) -> String {
        let mut text = String::new();
        let request = wire::request(r#"{"format":"jsonl"}"#).unwrap();
        let mut append = |chunk: Chunk| {
            text += &chunk.text;
            Ok(())
        };
        self.ratings.export(&request, &mut append).unwrap();
        text
    }

    fn rows(&self) -> Vec<Value> {
        self.jsonl().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn export(&self, name: usize) -> File {
        let path = self.fixture.dir.path().join(format!("{name}.jsonl"));
        std::fs::write(&path, self.jsonl()).unwrap();
        (path, versions(&self.rows()))
    }

    fn backup(&self, name: usize) -> File {
        let path = self.fixture.dir.path().join(format!("{name}.sqlite3"));
        let store = self.ratings.editor.store();
        backup::write(&store.snapshot().unwrap(), std::fs::File::create(&path).unwrap()).unwrap();
        (path, versions(&self.rows()))
    }

    async fn import(&self, (path, _): &File) -> Report {
        self.intake().file(path, self.ratings.editor.actor(), None, &|_, _| ()).await.unwrap()
    }

    async fn take(&mut self, step: Step, files: &mut Vec<File>) {
        let before = self.rows();
        let is = |row: &Value, (session, message, rater): (&str, &str, &str)| {
            row["sessionId"] == session
                && row["messageId"] == message
                && row["rater"].as_str().unwrap_or("") == rater
        };
        let of = |answer| before.iter().find(|row| is(row, answer));
        let others = |rows: &[Value]| match step {
            Step::Put { answer, .. } | Step::Delete { answer, .. } => {
                rows.iter().filter(|row| !is(row, ANSWERS[answer])).cloned().collect()
            }
            _ => Vec::new(),
        };
        let (mut must_go, mut must_come) = (Versions::new(), Versions::new());
        match step.clone() {
            Step::Put { answer, now } => {
                let (session, message, rater) = ANSWERS[answer];
                let text = format!("after {:?}", of(ANSWERS[answer]).map(|row| &row["version"]));
                let mut request = json!({ "sessionId": session, "messageId": message, "rater": rater, "rating": "negative" });
                request[if now % 2000 == 0 { "note" } else { "correction" }] = text.into();
                let rated =
                    self.fixture.service.rate(wire::request(&request.to_string()).unwrap(), now).await;
                must_come.insert(rated.unwrap().unwrap().item.version.0);
            }
            Step::Delete { answer, now } => {
                let Some(row) = of(ANSWERS[answer]) else { return };
                let request = wire::request(&json!({ "id": row["id"] }).to_string()).unwrap();
                self.ratings.editor.remove(request, now).await.unwrap().unwrap();
                must_go = versions(std::slice::from_ref(row));
            }
            Step::Prune { now } => {
                let Ratings { editor, logs, .. } = &self.ratings;
                let selection =
                    Filter { session: Some("s".into()), ..Filter::default() }.selection().unwrap();
                let findings = orphans::find(editor.store(), logs, &selection, &|_, _| ()).unwrap();
                orphans::erase(editor.store(), &findings.orphans, editor.author(now)).await.unwrap();
                must_go = versions(
                    &before.iter().filter(|row| row["sessionId"] == "s").cloned().collect::<Vec<_>>(),
                );
            }
            Step::Export => files.push(self.export(files.len())),
            Step::Backup => files.push(self.backup(files.len())),
            Step::Import(which) => {
                let exports: Vec<_> =
                    files.iter().filter(|(path, _)| path.extension().unwrap() == "jsonl").collect();
                assert_eq!(self.import(exports[which.index(exports.len())]).await.skipped, 0);
            }
            Step::Restore(which) => {
                let (path, held) = which.get(files);
                // An empty export is not taken for a backup.
                if std::fs::metadata(path).unwrap().len() > 0 {
                    self.intake().restore(path, "tester", &|_, _| ()).await.unwrap();
                }
                must_come.clone_from(held);
            }
        }

        assert_eq!(others(&before), others(&self.rows()), "no change alters another rating");
        let (before, after) = (versions(&before), versions(&self.rows()));
        assert_eq!(&before - &after, must_go, "a version leaves only by a delete or a prune made here");
        assert!(must_come.is_subset(&after), "what was put or restored is there");
        self.erased = &(&self.erased | &must_go) - &must_come;
        assert!(self.erased.is_disjoint(&after), "nothing erased here comes back unless it is restored");
    }
}

/// Says how many ratings changed when each machine took every other's export.
async fn exchange(machines: &[Machine], name: usize) -> u64 {
    let mut changed = 0;
    for from in machines {
        let file = from.export(name);
        for to in machines {
            changed += to.import(&file).await.tally.changed();
        }
    }
    changed
}

async fn check(steps: Vec<(usize, Step)>) {
    let mut machines: Vec<_> = OWNERS.map(Machine::new).into();
    let mut files = vec![machines[0].export(0)];
    for (machine, step) in steps {
        machines[machine].take(step, &mut files).await;
    }

    let (copy, without_id) = (Machine::new(OWNERS[0]), |mut row: Value| (row["id"].take(), row).1);
    let export = machines[0].export(files.len());
    copy.intake().restore(&export.0, OWNERS[0], &|_, _| ()).await.ok();
    assert!(
        copy.rows().into_iter().map(without_id).eq(machines[0].rows().into_iter().map(without_id)),
        "an export keeps every field"
    );

    exchange(&machines, files.len()).await;
    exchange(&machines, files.len()).await;
    let settled: Vec<_> = machines.iter().map(Machine::jsonl).collect();
    assert_eq!(exchange(&machines, files.len()).await, 0);
    for (machine, settled) in machines.iter().zip(settled) {
        assert_eq!(machine.jsonl(), settled);
        assert!(machine.erased.is_disjoint(&versions(&machine.rows())));
    }
}

fn any_step() -> impl Strategy<Value = Step> {
    // Few values, so that clocks tie as well as run backwards.
    let (answer, now) = (0..ANSWERS.len(), (1..6i64).prop_map(|time| time * 1000));
    prop_oneof![
        6 => (answer.clone(), now.clone()).prop_map(|(answer, now)| Step::Put { answer, now }),
        2 => (answer, now.clone()).prop_map(|(answer, now)| Step::Delete { answer, now }),
        1 => now.prop_map(|now| Step::Prune { now }),
        3 => Just(Step::Export),
        2 => Just(Step::Backup),
        4 => any::<prop::sample::Index>().prop_map(Step::Import),
        2 => any::<prop::sample::Index>().prop_map(Step::Restore),
    ]
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn no_merge_erases_or_revives_and_exchanges_settle(steps in prop::collection::vec((0..MACHINES, any_step()), 20..60)) {
        tokio::runtime::Runtime::new().unwrap().block_on(check(steps));
    }
}
