//! One session's log, as much of it as was read.

use std::collections::HashMap;

use super::Unavailable;
use crate::journal::Entry;
use crate::model::{Id, Record, Session};

pub struct SessionLog {
    pub session: Session,
    pub entries: Vec<Entry>,
    answers: HashMap<Id, usize>,
    /// What stopped the reading.
    problem: Option<Unavailable>,
}

impl SessionLog {
    pub(super) fn new(session: &Session, entries: Vec<Entry>, problem: Option<Unavailable>) -> Self {
        // Backwards, so that of two answers with one id the first counts.
        let places = entries.iter().enumerate().rev();
        let answers = places.filter_map(|(place, entry)| Some((entry.answer_id()?.clone(), place))).collect();
        Self { session: session.clone(), entries, answers, problem }
    }

    /// Where an answer is among the entries.
    pub fn place_of(&self, answer: &Id) -> Result<usize, Unavailable> {
        let absent =
            || self.problem.clone().unwrap_or_else(|| Unavailable::no_such_answer(&self.session, answer));
        self.answers.get(answer).copied().ok_or_else(absent)
    }

    pub fn place(&self, record: &Record) -> Result<usize, Unavailable> {
        self.place_of(&record.item.message_id)
    }

    /// Whether another way of reading the log might find more of these answers.
    pub(super) fn falls_short(&self, ratings: &[Record]) -> bool {
        self.problem.is_some() && ratings.iter().any(|record| self.place(record).is_err())
    }
}
