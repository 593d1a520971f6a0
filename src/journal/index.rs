//! What one pass over a log found, kept up to date by reading only what was appended.

use std::collections::{HashMap, HashSet};

use super::Unreadable;
use super::event::{Event, StockEvent, is_chunk_run};
use super::file::{LogFile, Stamp};
use super::layout::Folder;
use super::records::Span;
use crate::model::{Id, Origin, Session};

/// An estimate for one entry of `answers`: its slot, with the table's slack, and its small allocations.
const ANSWER_BYTES: usize = 280;

#[derive(Default)]
pub struct Index {
    stamp: Stamp,
    header: Span,
    /// The last whole record read.
    last: Span,
    next_seq: u64,
    bytes: usize,
    pub answers: HashMap<Id, (Span, Origin)>,
    pub stock: Vec<StockEvent>,
    /// The store's epoch at the last import of `stock`, and how many events that had then.
    pub stock_imported: (u64, usize),
    pub damage: Option<String>,
    /// The hosts check more of a log than we do. So when a log has changed otherwise than by growing,
    /// or holds a kind of event that we do not know, it proves nothing until the host has read it.
    pub doubted: bool,
}

/// The answers in the older generations of a session's log, or why they cannot all be known.
pub fn answers_in_older_logs(folder: &Folder, session: &Session) -> Result<HashSet<Id>, String> {
    let mut logs =
        folder.generations(&session.id, Some(&session.workspace)).map_err(|cause| cause.to_string())?;
    logs.pop();
    let mut answers = HashSet::new();
    for log in logs {
        let mut index = Index::default();
        index.refresh(&LogFile::open_at(folder, &session.id, log, None).map_err(|cause| cause.to_string())?);
        index.damage.map_or(Ok(()), Err)?;
        answers.extend(index.answers.into_keys());
    }
    Ok(answers)
}

impl Index {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_current(&self, log: &LogFile) -> bool {
        self.stamp == log.stamp && self.header == log.header
    }

    pub fn refresh(&mut self, log: &LogFile) {
        if self.is_current(log) {
            return;
        }
        let only_grew = self.damage.is_none()
            && self.header == log.header
            && log.stamp.grew_from(&self.stamp)
            && log.still_holds(self.last);
        if !only_grew {
            let seen_before = self.stamp != Stamp::default();
            *self = Self { header: log.header, last: log.header, doubted: seen_before, ..Self::default() };
        }
        self.stamp = log.stamp;
        self.damage =
            log.reading_from(self.last.end, || self.read_on(log)).err().map(|damage| damage.to_string());
    }

    fn read_on(&mut self, log: &LogFile) -> Result<(), Unreadable> {
        let mut records = log.records_after(self.last)?;
        let (mut answers, mut stock, mut seq) = (Vec::new(), Vec::<StockEvent>::new(), self.next_seq);
        while let Some(record) = records.next(|line| {
            let event = Event::parse(line)?;
            if event.seq != Some(seq) {
                return Err(Unreadable::Damaged("its events are not numbered in order"));
            }
            seq += event.count;
            self.doubted |= !event.ignorable && !is_known(&event.kind, log.format.version);
            answers.extend(event.answer().map(|answer| (answer.id.clone(), answer.origin())));
            stock.extend(event.stock());
            Ok(())
        })? {
            for (id, origin) in answers.drain(..) {
                let names = [&origin.provider, &origin.model].into_iter().flatten();
                self.bytes +=
                    ANSWER_BYTES + id.as_bytes().len() + names.map(|name| name.len()).sum::<usize>();
                self.answers.entry(id).or_insert((record, origin));
            }
            self.bytes +=
                stock.iter().map(|event| size_of::<StockEvent>() + event.data.get().len()).sum::<usize>();
            self.stock.append(&mut stock);
            (self.last, self.next_seq) = (record, seq);
        }
        Ok(())
    }
}

/// The kinds of event that the host which writes each format accepts.
#[rustfmt::skip]
fn is_known(kind: &str, format: u32) -> bool {
    match kind {
        "agent-preset/selected" | "agent/inbox/spliced" | "approval/asked" | "approval/decided"
        | "approval/policy" | "assistant/message" | "command/done" | "command/run" | "compaction/end"
        | "compaction/prune" | "compaction/start" | "compaction/summary" | "feedback/record" | "goal/change"
        | "hook/invoked" | "hook/result" | "llm/retry" | "llm/retry-started" | "permission/preset"
        | "plan/mode" | "request/context" | "request/header" | "sandbox/mode" | "schedule/change"
        | "session/end-seed" | "session/title" | "session/title-llm-request" | "step/end" | "step/start"
        | "subagent/descriptor" | "team/member" | "team/message/delivered" | "team/message/queued"
        | "team/task" | "todo/write" | "tool-workflow/agent-end" | "tool-workflow/agent-start"
        | "tool-workflow/run-end" | "tool-workflow/run-start" | "tool/call" | "tool/result" | "turn/end"
        | "turn/start" | "user/message" | "web/deepseek-search-llm-request" => true,

        "assistant/chunk" => format == 0,

        "tool/code-dispatch" | "tool/code-dispatch-start" => format <= 2,

        "assistant/attempt" | "feedback/message-delete" | "feedback/message-put" | "model/selection"
        | "session-log-deepseek/delivery-accepted" | "subagent/model-selection-policy" => format >= 2,

        "deliverables/presented" | "subagent/catalog" | "system/message" | "tool/ptc-dispatch"
        | "tool/ptc-dispatch-start" => format >= 3,

        "developer/message" | "image/offload" | "job/registered" | "job/settled"
        | "working-directory/change" | "workspace/changes" => format >= 4,

        _ => format == 0 && is_chunk_run(kind),
    }
}
