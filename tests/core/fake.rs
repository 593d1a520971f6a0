//! A host whose callbacks can be held open, failed or given any answer, and a service on top of it.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use dsh_local_feedback::Result;
use dsh_local_feedback::host::{Answer, Callbacks};
use dsh_local_feedback::journal::Folder;
use dsh_local_feedback::model::{Item, Outcome, wire};
use dsh_local_feedback::rating::{Options, Service};
use dsh_local_feedback::store::Database;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::oneshot;

pub const MAX_NOTE_BYTES: u64 = 4096;

pub fn answer(id: &str) -> Value {
    let source = json!({ "kind": "model", "provider": "maker", "model": "mark-1" });
    let message = json!({ "id": id, "role": "assistant", "content": [{ "type": "text", "text": "Hi" }], "source": source });
    json!({ "type": "assistant/message", "surfaceOp": "append", "data": { "turn": 3, "message": message } })
}

#[derive(Default)]
pub struct Session {
    pub created_at: i64,
    pub live: bool,
    pub in_memory: Vec<Value>,
    /// `None` until the first write.
    pub stored: Option<Vec<Value>>,
}

impl Session {
    pub fn cold(answers: &[&str]) -> Self {
        Self { stored: Some(answers.iter().map(|id| answer(id)).collect()), ..Self::default() }
    }

    pub fn live(answers: &[&str]) -> Self {
        Self { live: true, in_memory: answers.iter().map(|id| answer(id)).collect(), ..Self::default() }
    }

    pub fn write(&mut self) {
        self.stored.get_or_insert_default().append(&mut self.in_memory);
    }
}

/// What the next call of a callback does instead of answering at once.
pub enum Script {
    Answer(Value),
    Throw(&'static str),
    Hold { reached: oneshot::Sender<()>, resume: oneshot::Receiver<Option<Value>> },
}

/// A callback that is being held open.
pub struct Gate {
    reached: oneshot::Receiver<()>,
    resume: oneshot::Sender<Option<Value>>,
}

impl Gate {
    pub async fn reached(&mut self) {
        (&mut self.reached).await.unwrap();
    }

    /// Lets it answer from the host's state as it is now.
    pub fn open(self) {
        self.resume.send(None).unwrap();
    }

    pub fn answer(self, answer: Value) {
        self.resume.send(Some(answer)).unwrap();
    }
}

#[derive(Default)]
pub struct FakeHost {
    pub sessions: Mutex<HashMap<String, Session>>,
    pub calls: Mutex<Vec<&'static str>>,
    pub notices: Mutex<Vec<Value>>,
    scripts: Mutex<HashMap<&'static str, VecDeque<Script>>>,
}

impl FakeHost {
    pub fn add(&self, id: &str, session: Session) {
        self.sessions.lock().insert(id.into(), session);
    }

    pub fn change(&self, id: &str, change: impl FnOnce(&mut Session)) {
        change(self.sessions.lock().get_mut(id).unwrap());
    }

    pub fn next(&self, callback: &'static str, script: Script) {
        self.scripts.lock().entry(callback).or_default().push_back(script);
    }

    pub fn hold(&self, callback: &'static str) -> Gate {
        let ((tell, reached), (resume, resumed)) = (oneshot::channel(), oneshot::channel());
        self.next(callback, Script::Hold { reached: tell, resume: resumed });
        Gate { reached, resume }
    }

    pub fn count(&self, callback: &str) -> usize {
        self.calls.lock().iter().filter(|name| **name == callback).count()
    }

    fn answer(&self, name: &str, request: Value) -> Value {
        if name == "notify" || name == "complain" {
            self.notices.lock().push(request);
            return Value::Null;
        }
        let (id, mut sessions) = (request["sessionId"].as_str().unwrap_or_default(), self.sessions.lock());
        let header = |session: &Session| json!({ "id": id, "createdAt": session.created_at, "cwd": "/work" });
        match (name, sessions.get_mut(id)) {
            ("locate", Some(session))
                if session.live || (session.stored.is_some() && request["liveOnly"] == false) =>
            {
                json!({ "header": header(session), "live": session.live })
            }
            ("flush", Some(session)) if session.live => {
                session.write();
                json!("flushed")
            }
            ("flush", _) => json!("not-live"),
            ("read", Some(session)) if session.stored.is_some() => {
                json!({ "header": header(session), "events": session.stored })
            }
            _ => Value::Null,
        }
    }
}

impl Callbacks for FakeHost {
    fn call(self: Arc<Self>, name: &'static str, request: String) -> Answer {
        Box::pin(async move {
            self.calls.lock().push(name);
            let script = self.scripts.lock().get_mut(name).and_then(VecDeque::pop_front);
            let scripted = match script {
                None => None,
                Some(Script::Answer(answer)) => Some(answer),
                Some(Script::Throw(message)) => return Err(Arc::new(std::io::Error::other(message)) as _),
                Some(Script::Hold { reached, resume }) => {
                    let _ = reached.send(());
                    resume.await.unwrap()
                }
            };
            tokio::task::yield_now().await;
            Ok(scripted
                .unwrap_or_else(|| self.answer(name, serde_json::from_str(&request).unwrap()))
                .to_string())
        })
    }
}

pub struct Fixture {
    pub host: Arc<FakeHost>,
    pub service: Arc<Service>,
    pub dir: Arc<TempDir>,
}

impl Fixture {
    /// With a cold session `s` that has the answers `a` and `b`.
    pub fn new() -> Self {
        Self::with(|_, _| ())
    }

    pub fn with(adjust: impl FnOnce(&mut Options, &TempDir)) -> Self {
        let host = Arc::new(FakeHost::default());
        host.add("s", Session::cold(&["a", "b"]));
        Self::on(host, Arc::new(TempDir::new().unwrap()), adjust)
    }

    /// Another service on the same host and file, as another process would be.
    pub fn sibling(&self) -> Self {
        Self::on(self.host.clone(), self.dir.clone(), |_, _| ())
    }

    fn on(host: Arc<FakeHost>, dir: Arc<TempDir>, adjust: impl FnOnce(&mut Options, &TempDir)) -> Self {
        let mut options = Options {
            database: Database::new(dir.path().join("db/feedback.sqlite3"), None),
            max_note_bytes: MAX_NOTE_BYTES,
            actor: "tester".into(),
            logs: None::<Folder>,
            ratings_in_logs: false,
            host_deadline: Duration::from_mins(1),
        };
        adjust(&mut options, &dir);
        Self { service: Service::new(options, host.clone()), host, dir }
    }

    pub fn database_folder(&self) -> PathBuf {
        self.dir.path().join("db")
    }

    /// A first, positive rating of `a` in `s` at time 1000, with `fields` in place of those defaults.
    pub fn put(&self, fields: Value) -> impl Future<Output = Result<Outcome<Item>>> + use<> {
        let mut request = json!({ "sessionId": "s", "messageId": "a", "rating": "positive", "ifVersion": null, "now": 1000 });
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.service.put(wire::request(&request.to_string()).unwrap(), request["now"].as_i64().unwrap())
    }

    pub async fn saved(&self, fields: Value) -> Item {
        self.put(fields).await.unwrap().unwrap()
    }

    pub fn delete(
        &self,
        session: &str,
        message: &str,
        version: &str,
    ) -> impl Future<Output = Result<Outcome<()>>> + use<> {
        let request = json!({ "sessionId": session, "messageId": message, "ifVersion": version });
        self.service.delete(wire::request(&request.to_string()).unwrap(), 1000)
    }

    pub fn list(&self, session: &str) -> impl Future<Output = Result<Outcome<Vec<Item>>>> + use<> {
        self.service.list(wire::request(&json!({ "sessionId": session }).to_string()).unwrap())
    }

    pub async fn items(&self) -> Vec<Item> {
        self.list("s").await.unwrap().unwrap()
    }
}

/// The code of a refusal or a fault, or `ok`.
pub fn code<T>(result: Result<Outcome<T>>) -> String {
    match result {
        Ok(Ok(_)) => "ok".into(),
        Ok(Err(refusal)) => json!(refusal)["code"].as_str().unwrap().into(),
        Err(fault) => fault.code().into(),
    }
}
