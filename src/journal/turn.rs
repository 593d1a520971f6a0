//! A turn as the user saw it, up to one of its answers: what was asked, what was done and what was said.

use std::collections::HashMap;

use super::action::Action;
use super::entry::{Body, Entry};
use super::message::{Message, Role, Usage};
use super::source::{Requester, Voice};
use crate::model::{Id, Millis};

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub from: Requester,
    pub message: &'a Message,
}

/// One reply of the model, and what came of it.
#[derive(Debug)]
pub struct Step<'a> {
    /// What was asked since the step before: the turn's request for the first, and steers for the others.
    pub requests: Vec<Request<'a>>,
    pub message: &'a Message,
    /// Where the message is among the entries that the turn was found in.
    pub place: usize,
    pub actions: Vec<Action<'a>>,
    /// The token limit ended the reply.
    pub cut_off: bool,
}

#[derive(Debug)]
pub struct Turn<'a> {
    /// Never empty. The last is the answer's.
    pub steps: Vec<Step<'a>>,
    pub answer: &'a Entry,
    /// The kind of notice that began a turn which nobody asked for.
    pub woken_by: Option<&'a str>,
    /// Why the turn ended, if it did so with this answer.
    pub ending: Option<&'a str>,
    /// When it started, or if the log does not say, when the answer came.
    pub began: Option<Millis>,
    /// From its start to its end, or to the last result of an answer after which it went on.
    pub duration: Option<Millis>,
    /// Whether the log goes on far enough that nothing appended to it can change this turn.
    pub settled: bool,
}

impl Request<'_> {
    pub fn text(&self) -> String {
        self.from.unframe(self.message.text())
    }
}

impl Entry {
    /// The message, if it is a step of a turn. One with no content records usage, and cannot be rated.
    fn step(&self) -> Option<&Message> {
        self.message().filter(|message| message.role == Role::Assistant && message.is_appended())
    }

    /// The id under which it can be rated, if it can.
    pub fn answer_id(&self) -> Option<&Id> {
        self.step().filter(|message| !message.blocks.is_empty()).map(|message| &message.id)
    }

    pub fn is_boundary(&self) -> bool {
        matches!(self.body, Body::TurnStart | Body::TurnEnd(_))
    }
}

impl<'a> Turn<'a> {
    /// The turn of the answer at `place`, if there is one there. It costs no more than the turn is long.
    pub fn at(entries: &'a [Entry], place: usize) -> Option<Self> {
        let answer = entries.get(place).filter(|entry| entry.answer_id().is_some())?;
        let start = entries[..place].iter().rposition(Entry::is_boundary);
        let first = start.map_or(0, |start| start + 1);
        let next =
            (place + 1..entries.len()).find(|&at| entries[at].is_boundary() || entries[at].step().is_some());
        let within = &entries[first..next.unwrap_or(entries.len())];

        let end = next.and_then(|at| match &entries[at].body {
            Body::TurnEnd(reason) => Some((&entries[at], reason.as_str())),
            _ => None,
        });
        let is_work = |entry: &&Entry| {
            entry.message().is_some_and(|message| {
                message.is_appended() && matches!(message.role, Role::Assistant | Role::Tool)
            })
        };
        let last = end.map(|(entry, _)| entry).or_else(|| within.iter().rfind(is_work));
        let began = start.map(|start| &entries[start]).filter(|entry| matches!(entry.body, Body::TurnStart));
        let times = began.and_then(|began| began.time.zip(last?.time));

        let mut turn = Self {
            steps: steps(within, first),
            answer,
            woken_by: None,
            ending: end.map(|(_, reason)| reason),
            began: began.and_then(|began| began.time).or(answer.time),
            duration: times.map(|(began, ended)| ended.saturating_sub(began).max(0)),
            settled: next.is_some(),
        };
        turn.explain_start(within);
        let step = turn.steps.last_mut()?;
        step.cut_off = step.message.cut_off.unwrap_or(turn.ending == Some("max-tokens"));
        Some(turn)
    }

    /// The turn of the last answer.
    pub fn last(entries: &'a [Entry]) -> Option<Self> {
        Self::at(entries, entries.iter().rposition(|entry| entry.answer_id().is_some())?)
    }

    /// Finds what began a turn that no known kind of request did.
    fn explain_start(&mut self, within: &'a [Entry]) {
        let Some(first) = self.steps.first_mut().filter(|first| first.requests.is_empty()) else { return };
        let opening = |voice| {
            let before_work =
                within.iter().take_while(|entry| entry.step().is_none()).filter_map(Entry::message);
            before_work
                .filter(move |it| it.role == Role::User && it.is_appended() && it.source.voice() == voice)
        };
        self.woken_by = opening(Voice::Notice).next().map(|notice| &*notice.source.kind);
        if self.woken_by.is_none() {
            first
                .requests
                .extend(opening(Voice::Unknown).map(|message| Request { from: Requester::Plugin, message }));
        }
    }

    /// What began the turn, and then its steers.
    pub fn requests(&self) -> impl Iterator<Item = &Request<'a>> {
        self.steps.iter().flat_map(|step| &step.requests)
    }

    /// The text of every request, with an empty line between two.
    pub fn question(&self) -> String {
        self.requests().map(Request::text).collect::<Vec<_>>().join("\n\n")
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action<'a>> {
        self.steps.iter().flat_map(|step| &step.actions)
    }

    pub fn last_step(&self) -> &Step<'a> {
        self.steps.last().expect("a turn ends with its answer")
    }

    /// Summed over the steps. `None` if the provider reported none.
    pub fn usage(&self) -> Option<Usage> {
        self.steps.iter().filter_map(|step| step.message.usage).reduce(|sum, usage| sum + usage)
    }
}

/// `within` stands at `offset` among its entries.
fn steps(within: &[Entry], offset: usize) -> Vec<Step<'_>> {
    let places: Vec<_> = (0..within.len()).filter(|&at| within[at].step().is_some()).collect();
    let step = |(n, &at): (usize, &usize)| {
        let before = &within[n.checked_sub(1).map_or(0, |n| places[n])..at];
        let after = &within[at..places.get(n + 1).copied().unwrap_or(within.len())];
        let message = within[at].step()?;
        let (requests, actions) = (before.iter().filter_map(request).collect(), actions(message, after));
        Some(Step { requests, message, place: offset + at, actions, cut_off: message.cut_off == Some(true) })
    };
    places.iter().enumerate().filter_map(step).collect()
}

fn request(entry: &Entry) -> Option<Request<'_>> {
    let message = entry.message().filter(|message| message.role == Role::User && message.is_appended())?;
    match message.source.voice() {
        Voice::Request(from) => Some(Request { from, message }),
        Voice::Notice | Voice::Context | Voice::Unknown => None,
    }
}

/// Each call with its result, followed by the calls that it made itself.
fn actions<'a>(step: &'a Message, after: &'a [Entry]) -> Vec<Action<'a>> {
    let (mut results, mut nested) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    // Backwards, so that calls which share an id pop their results in order.
    for entry in after.iter().rev() {
        match &entry.body {
            Body::Message(message @ Message { outcome: Some(outcome), .. }) if message.is_appended() => {
                results.entry(&outcome.call_id).or_default().push((outcome, &*message.blocks));
            }
            Body::Dispatch(inner) => nested.entry(&inner.outcome.call_id).or_default().push(Action {
                call: &inner.call,
                outcome: Some(&inner.outcome),
                output: &inner.output,
                nested: true,
            }),
            _ => {}
        }
    }
    let mut actions = Vec::new();
    for call in step.calls() {
        let (outcome, output) = results.get_mut(&call.id).and_then(Vec::pop).unzip();
        actions.push(Action { call, outcome, output: output.unwrap_or_default(), nested: false });
        actions.extend(nested.remove(&call.id).into_iter().flatten().rev());
    }
    actions
}
