//! Which steps each rating labels, and which of those are fit to learn from.

use std::collections::BTreeSet;

use super::arguments::Arguments;
use super::omission::Omission;
use super::options::Options;
use super::part::says_something;
use crate::host::SessionLog;
use crate::journal::{Block, Body, Context, Contexts, Role, Step, Turn};
use crate::model::Record;
use crate::transfer::export::{SkipReason, Steps};

/// A rating's steps, in order. The last is the rated message.
pub struct Label<'a> {
    pub record: &'a Record,
    pub steps: Vec<LabelledStep>,
}

/// What a disliked answer should have said. It stands in the rated message's place.
#[derive(Clone, Copy)]
pub struct Correction<'a> {
    pub place: usize,
    pub text: &'a str,
    /// Whether the message that it corrects could be in a row too.
    pub has_rival: bool,
}

/// A correction is kept, but not used, while its rating is positive.
pub fn correction_of(record: &Record) -> Option<&str> {
    record.correction.as_deref().filter(|_| !record.is_liked())
}

pub struct LabelledStep {
    pub place: usize,
    pub flaw: Option<Omission>,
}

/// One log with all of its ratings, whether or not the export selected them: a filter must not hand the
/// steps of a disliked answer to a liked one later in the turn.
pub struct RatedLog<'a> {
    log: &'a SessionLog,
    contexts: Contexts<'a>,
    rated: BTreeSet<usize>,
    options: &'a Options,
}

impl Label<'_> {
    pub fn liked(&self) -> bool {
        self.record.is_liked()
    }

    /// What is wrong with the rated message. That spoils the steps which led to it, too.
    pub fn flaw(&self) -> Option<&Omission> {
        self.steps.last()?.flaw.as_ref()
    }
}

impl<'a> RatedLog<'a> {
    pub fn new(log: &'a SessionLog, ratings: &[Record], options: &'a Options) -> Self {
        let rated = ratings.iter().filter_map(|record| log.place(record).ok()).collect();
        Self { log, contexts: Contexts::of(&log.entries), rated, options }
    }

    /// Of a step that has a label.
    pub fn context(&self, place: usize) -> Context<'_> {
        self.contexts.at(place).expect("a step has a label only if it has a context")
    }

    pub fn continues(&self, earlier: usize, later: usize) -> bool {
        self.contexts.continues(earlier, later)
    }

    /// A step belongs to the first rating at or after it in its turn.
    pub fn label<'r>(&self, record: &'r Record) -> Result<Label<'r>, Omission> {
        let place = self.log.place(record)?;
        let first = match self.options.steps {
            Steps::All => self.rated.range(..place).next_back().map_or(0, |earlier| earlier + 1),
            Steps::Last => place,
        };
        let steps = Turn::at(&self.log.entries, place).into_iter().flat_map(|turn| turn.steps);
        let steps = steps.filter(|step| step.place >= first && !step.message.blocks.is_empty()).map(|step| {
            let context =
                self.contexts.at(step.place).ok_or_else(|| Omission::misplaced_message(self.log))?;
            Ok(LabelledStep { place: step.place, flaw: self.flaw(&step, &context) })
        });
        Ok(Label { record, steps: steps.collect::<Result<_, Omission>>()? })
    }

    /// The correction may give a row where the answer gives none, as when that was cut off.
    pub fn correction<'r>(&self, label: &Label<'r>) -> Option<Correction<'r>> {
        let (text, place) = correction_of(label.record).zip(label.steps.last().map(|step| step.place))?;
        let context = self.context(place);
        let answer = context.step.message;
        let is_unchanged = answer.calls().next().is_none() && answer.text().trim() == text.trim();
        (!is_unchanged && self.flaw_of_prompt(&context).is_none()).then(|| Correction {
            place,
            text,
            has_rival: label.flaw().is_none(),
        })
    }

    /// Format 0 says only that some step of a turn met the limit, and a steer can carry the turn on from
    /// there. The host drops the calls of such a step, so any step without one may be it.
    fn is_cut_off(&self, step: &Step) -> bool {
        let ending = || {
            self.log.entries[step.place..].iter().find_map(|entry| match &entry.body {
                Body::TurnEnd(reason) => Some(&**reason),
                Body::TurnStart => Some(""),
                _ => None,
            })
        };
        step.message
            .cut_off
            .unwrap_or_else(|| step.message.calls().next().is_none() && ending() == Some("max-tokens"))
    }

    fn flaw(&self, step: &Step, context: &Context) -> Option<Omission> {
        let problem = if self.is_cut_off(step) {
            return Some(Omission::new(SkipReason::CutOff, "the token limit ended the answer"));
        } else if step.message.interrupted {
            "the answer was interrupted"
        } else if !says_something(step.message, self.options.reasoning) {
            "the answer holds only reasoning, which was not asked for"
        } else if step.message.calls().any(|call| Arguments::parse(&call.arguments).is_none()) {
            "the arguments of a call are not JSON"
        } else if step.message.attachments().next().is_some() {
            "the answer holds content that is not text"
        } else {
            self.flaw_of_prompt(context)?
        };
        Some(Omission::unsupported(problem))
    }

    fn flaw_of_prompt(&self, context: &Context) -> Option<&'static str> {
        let messages = context.messages.iter().map(|seen| seen.message);
        let mut spoken = messages.filter(|it| says_something(it, self.options.reasoning));
        let is_asked = spoken.clone().any(|message| message.role == Role::User)
            && spoken
                .rfind(|it| it.role != Role::Tool)
                .is_some_and(|last| last.role != Role::Assistant || last.calls().next().is_some());
        if !is_asked {
            return Some("the answer does not follow a user's message or a tool's result");
        }
        let mut own_turn = context.messages.iter().rev().take_while(|seen| seen.turn == context.step.turn);
        Some(match own_turn.find_map(|seen| seen.message.attachments().next())? {
            Block::Image { .. } => "its turn holds an image",
            Block::File { .. } => "its turn holds an attached file",
            _ => "its turn holds content that is not text",
        })
    }
}
