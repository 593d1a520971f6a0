//! The finished turns that a rater has not rated, newest first.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::history::{LogTurns, LoggedTurn};
use super::mentions::Mentions;
use super::rated::Rated;
use super::{Review, page_limit};
use crate::journal::{RawTurn, Turn};
use crate::model::{Filter, Millis, Selection};
use crate::{Fault, Result};

/// Asks for a page of the finished turns that have no rating, newest first.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct UnratedRequest {
    /// Takes only the conditions that a turn can meet without a rating. `since` and `until` are of its
    /// end, and `rater` says whose ratings count: by default the owner's.
    #[ts(as = "Option<_>")]
    pub filter: Filter,
    /// 1 to 1,000; 50 by default.
    pub limit: Option<u32>,
    /// `next` of the page before.
    pub cursor: Option<String>,
    /// Gives each exchange its `turn`, as `show` does. Otherwise texts are cut at 200 characters.
    #[ts(as = "Option<_>")]
    pub whole: bool,
}

/// A turn that forks have inherited is given once, in the oldest session that has it.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct UnratedPage {
    pub turns: Vec<LoggedTurn>,
    /// Absent on the last page. Rating some turns meanwhile neither repeats nor skips another.
    pub next: Option<String>,
    /// How many logs that might have had a turn for this page could not be read.
    pub unread: Option<u64>,
}

/// When a turn ended, and its answer's digest. A fork's copy has the same.
type Place = (Millis, u64);

struct Queue<'a> {
    selection: Selection,
    mentions: Option<Mentions>,
    rated: Rated<'a>,
    whole: bool,
    /// Only earlier places are wanted.
    before: Place,
    /// One more than the page, to know whether another follows.
    room: usize,
    newest: BTreeMap<Place, LoggedTurn>,
}

impl Review<'_> {
    pub fn unrated(&self, request: &UnratedRequest) -> Result<UnratedPage> {
        self.unrated_up_to(page_limit(request.limit)? as usize, request)
    }

    /// With no bound on the page: each one has to read the logs of all those before it.
    pub fn unrated_up_to(&self, limit: usize, request: &UnratedRequest) -> Result<UnratedPage> {
        let UnratedRequest { filter, cursor, whole, .. } = request;
        check_applies(filter)?;
        let selection = filter.selection()?;
        let until = (selection.until.unwrap_or(Millis::MAX), u64::MAX);
        let mut queue = Queue {
            mentions: Mentions::of(filter)?,
            rated: Rated::by(self, filter.rater.clone().unwrap_or_default())?,
            whole: *whole,
            before: cursor.as_deref().map(parse_cursor).transpose()?.map_or(until, |place| place.min(until)),
            room: limit.saturating_add(1),
            newest: BTreeMap::new(),
            selection,
        };
        let mut unread = 0;
        for log in self.recent_logs(filter.workspace.as_ref(), filter.session.as_ref())? {
            if log.written_by < queue.earliest() {
                break;
            }
            match self.turns_in(log, &|turn| queue.may_want(turn))? {
                Ok(log) => queue.add(&log, &mut unread)?,
                Err(_) => unread += 1,
            }
        }
        let has_more = queue.newest.len() > limit && queue.newest.pop_first().is_some();
        let next =
            queue.newest.keys().next().filter(|_| has_more).map(|(at, digest)| format!("{at}-{digest:x}"));
        let turns = queue.newest.into_values().rev().collect();
        Ok(UnratedPage { turns, next, unread: (unread > 0).then_some(unread) })
    }
}

impl Queue<'_> {
    /// No turn that ended before this can be on the page.
    fn earliest(&self) -> Millis {
        let last = self.newest.keys().next().filter(|_| self.newest.len() == self.room);
        last.map(|(at, _)| *at).or(self.selection.since).unwrap_or(Millis::MIN)
    }

    fn may_want(&self, turn: &RawTurn) -> bool {
        turn.finished_at().is_some_and(|at| (self.earliest()..=self.before.0).contains(&at))
            && self.mentions.as_ref().is_none_or(|mentions| turn.passes(&|event| mentions.may_be_in(event)))
    }

    fn add(&mut self, log: &LogTurns, unread: &mut u64) -> Result<()> {
        if self
            .selection
            .filter
            .workspace
            .as_ref()
            .is_some_and(|workspace| *workspace != log.session.workspace)
        {
            return Ok(());
        }
        let mut is_malformed = false;
        // The latest fill the page, which spares the parsing of the others.
        for raw in log.turns.iter().rev() {
            let Some(at) = raw.finished_at().filter(|at| *at >= self.earliest()) else { continue };
            let entries = raw.entries().inspect_err(|_| is_malformed = true).unwrap_or_default();
            let Some(turn) = Turn::last(&entries) else { continue };
            let place = (at, turn.facts().answer_digest);
            let has_original =
                self.newest.get(&place).is_some_and(|it| it.session.created_at <= log.session.created_at);
            if place >= self.before || has_original || self.rated.has_any(&log.session, &entries)? {
                continue;
            }
            self.newest.extend(self.selected(log, raw, &turn).map(|turn| (place, turn)));
            if self.newest.len() > self.room {
                self.newest.pop_first();
            }
        }
        *unread += u64::from(is_malformed);
        Ok(())
    }

    fn selected(&self, log: &LogTurns, raw: &RawTurn, turn: &Turn) -> Option<LoggedTurn> {
        let Filter { model, provider, tool, .. } = &self.selection.filter;
        let origin = raw.origin(turn.last_step().place);
        let meets = (model.is_none() || *model == origin.model)
            && (provider.is_none() || *provider == origin.provider)
            && tool.as_deref().is_none_or(|tool| turn.actions().any(|action| action.call.name == tool));
        let found = match &self.mentions {
            Some(mentions) => Some(mentions.in_turn(turn)?),
            None => None,
        };
        meets.then(|| LoggedTurn { found, ..log.describe(raw, turn, self.whole) })
    }
}

fn check_applies(filter: &Filter) -> Result<()> {
    let Filter {
        model, provider, workspace, session, since, until, mentions, tool, rater, time_zone, ..
    } = filter.clone();
    let applying = Filter {
        model,
        provider,
        workspace,
        session,
        since,
        until,
        mentions,
        tool,
        rater,
        time_zone,
        ..Filter::default()
    };
    if *filter == applying {
        return Ok(());
    }
    Err(Fault::Invalid(
        "filter: an unrated turn has only a model, provider, workspace, session, since, until, mentions, tool or rater".into(),
    ))
}

fn parse_cursor(text: &str) -> Result<Place> {
    let parse = |(at, digest): (&str, &str)| Some((at.parse().ok()?, u64::from_str_radix(digest, 16).ok()?));
    let place = text.rsplit_once('-').and_then(parse);
    place.ok_or_else(|| Fault::Invalid(format!("cursor: {text:?} did not come from a page")))
}
