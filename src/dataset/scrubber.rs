//! Redaction applied to whole sessions and their families, or turned off.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;

use super::part::reasoning;
use super::redact::{Redaction, Redactor};
use crate::host::SessionLog;
use crate::journal::{Block, Body, Call};
use crate::model::Record;

/// Without a redactor it changes nothing.
pub struct Scrubber(Option<RefCell<Redactor>>);

impl Scrubber {
    pub fn new(redaction: Option<&Redaction>) -> Self {
        Self(redaction.map(|redaction| redaction.redactor().into()))
    }

    /// One that has learnt the log.
    pub fn of(log: &SessionLog, redaction: Option<&Redaction>) -> Self {
        let scrubber = Self::new(redaction);
        scrubber.learn(log);
        scrubber
    }

    /// Looks through all of a log, exported or not: a value may be named a secret long after its first use.
    pub fn learn(&self, log: &SessionLog) {
        let Some(redactor) = &self.0 else { return };
        let redactor = &mut *redactor.borrow_mut();
        redactor.learn_workspace(&log.session.workspace.to_string());
        for entry in &log.entries {
            match &entry.body {
                Body::Header(header) => {
                    header.system.iter().for_each(|text| redactor.learn(text));
                    header.tools.iter().for_each(|tools| redactor.learn_json(tools.get()));
                }
                Body::Message(message) => learn_blocks(redactor, &message.blocks),
                Body::Dispatch(dispatch) => {
                    redactor.learn_json(&dispatch.call.arguments);
                    learn_blocks(redactor, &dispatch.output);
                }
                Body::TurnStart | Body::TurnEnd(_) => {}
            }
        }
    }

    /// A correction or a note can give a secret away too.
    pub fn learn_ratings(&self, ratings: &[Record]) {
        let Some(redactor) = &self.0 else { return };
        let texts =
            ratings.iter().flat_map(|record| [&record.correction, &record.item.opinion.note]).flatten();
        texts.for_each(|text| redactor.borrow_mut().learn(text));
    }

    pub fn text<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.0.as_ref().map_or(text.into(), |redactor| redactor.borrow_mut().text(text))
    }

    pub fn json<'t>(&self, json: &'t str) -> Cow<'t, str> {
        self.0.as_ref().map_or(json.into(), |redactor| redactor.borrow_mut().json(json))
    }

    /// How many different values of each kind it has taken out.
    pub fn removed(&self) -> BTreeMap<String, u64> {
        self.0.as_ref().map(|redactor| redactor.borrow().removed().0).unwrap_or_default()
    }
}

fn learn_blocks(redactor: &mut Redactor, blocks: &[Block]) {
    for block in blocks {
        if let Block::Call(Call { arguments, .. }) = block {
            redactor.learn_json(arguments);
        } else if let Some(text) = block.shown().or_else(|| reasoning(block)) {
            redactor.learn(&text);
        }
    }
}
