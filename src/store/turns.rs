//! What was learnt of each rated turn from its log. Losing a row only costs a read.

use rusqlite::types::{FromSqlError, ValueRef};
use rusqlite::{Connection, OptionalExtension, Result, Row, named_params};

use super::Tx;
use super::selection::Query;
use crate::journal::{Facts, Hint, Usage};
use crate::model::{Id, Selection, wire};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Learnt {
    /// A digest of the log file's stamp when it was read. `None` if the host read it for us.
    pub log_stamp: Option<u64>,
    /// `None` if the log did not give the turn.
    pub facts: Option<Facts>,
    pub hint: Option<Hint>,
}

/// SQLite's integers are signed.
fn unsigned(row: &Row, column: &str) -> Result<Option<u64>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(i64::cast_unsigned))
}

fn facts(row: &Row) -> Result<Option<Facts>> {
    let Some(answer_digest) = unsigned(row, "answer_digest")? else { return Ok(None) };
    let tokens = Option::zip(row.get("input_tokens")?, row.get("output_tokens")?);
    let tools = row.get_ref("tools")?.as_str_or_null()?.map(serde_json::from_str).transpose();
    Ok(Some(Facts {
        answer_digest,
        steps: row.get("steps")?,
        usage: tokens.map(|(input, output)| Usage { input, output }),
        began: row.get("began")?,
        duration: row.get("duration")?,
        tools: tools.map_err(FromSqlError::other)?.unwrap_or_default(),
        settled: row.get("settled")?,
    }))
}

pub fn learnt(db: &Connection, rating_id: i64) -> Result<Learnt> {
    let read = |row: &Row| {
        let bounds = unsigned(row, "hint_start")?.zip(unsigned(row, "hint_end")?);
        let hint = bounds.zip(unsigned(row, "hint_digest")?).map(|((start, end), digest)| Hint {
            start,
            end,
            digest,
        });
        Ok(Learnt { log_stamp: unsigned(row, "log_stamp")?, facts: facts(row)?, hint })
    };
    let row = db.prepare_cached("SELECT * FROM turns WHERE rating_id = ?")?.query_row([rating_id], read);
    row.optional().map(Option::unwrap_or_default)
}

/// Does nothing if the rating has gone meanwhile, with its database or alone.
pub fn keep(tx: &Tx, rating_id: i64, message_id: &Id, learnt: &Learnt) -> Result<()> {
    let (facts, hint) = (learnt.facts.as_ref(), learnt.hint);
    let usage = facts.and_then(|facts| facts.usage);
    tx.prepare_cached(
        "REPLACE INTO turns (rating_id, log_stamp, answer_digest, steps, input_tokens, output_tokens,
                             began, duration, tools, settled, hint_start, hint_end, hint_digest)
         SELECT id, :log_stamp, :answer_digest, :steps, :input_tokens, :output_tokens,
                :began, :duration, :tools, :settled, :hint_start, :hint_end, :hint_digest
         FROM ratings WHERE id = :rating_id AND message_id = :message_id",
    )?
    .execute(named_params! {
        ":rating_id": rating_id,
        ":message_id": message_id,
        ":log_stamp": learnt.log_stamp.map(u64::cast_signed),
        ":answer_digest": facts.map(|facts| facts.answer_digest.cast_signed()),
        ":steps": facts.map(|facts| facts.steps),
        ":input_tokens": usage.map(|usage| usage.input),
        ":output_tokens": usage.map(|usage| usage.output),
        ":began": facts.and_then(|facts| facts.began),
        ":duration": facts.and_then(|facts| facts.duration),
        ":tools": facts.map(|facts| wire::json(&facts.tools)),
        ":settled": facts.map(|facts| facts.settled),
        ":hint_start": hint.map(|hint| hint.start.cast_signed()),
        ":hint_end": hint.map(|hint| hint.end.cast_signed()),
        ":hint_digest": hint.map(|hint| hint.digest.cast_signed()),
    })
    .map(drop)
}

/// What ratings can be counted by.
#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Column {
    Model,
    Provider,
    Category,
    Workspace,
    CreatedAt,
    Tools,
    #[strum(serialize = "text")]
    Note,
    Rater,
}

/// Who said what of which message.
pub struct Target<'a> {
    pub id: i64,
    pub positive: bool,
    pub message_id: &'a [u8],
    pub rater: &'a [u8],
}

const TARGET_COLUMNS: &str = "r.id, rating = 'positive', message_id, rater";

/// By position, since stats read every row and to look a name up costs more than the row.
fn target<'a>(row: &'a Row) -> Result<Target<'a>> {
    let (message_id, rater) = (row.get_ref(2)?.as_bytes()?, row.get_ref(3)?.as_bytes()?);
    Ok(Target { id: row.get(0)?, positive: row.get(1)?, message_id, rater })
}

/// As much of a rating as counting needs.
pub struct Counted<'a> {
    pub target: Target<'a>,
    pub session_id: &'a [u8],
    pub key: ValueRef<'a>,
    /// Only when counting by rater: whether another rater says what the owner does, if the owner has rated.
    pub agrees: Option<bool>,
    /// With its tools only when counting by them.
    pub facts: Option<Facts>,
}

const AGREES: &str = "(SELECT o.rating = r.rating FROM ratings o WHERE r.rater <> ''
    AND (o.session_id, o.session_created_at, o.workspace, o.message_id, o.rater)
      = (r.session_id, r.session_created_at, r.workspace, r.message_id, ''))";

/// Visits each selected rating, in any order.
pub fn each_counted(
    db: &Connection,
    selection: &Selection,
    by: Column,
    mut visit: impl FnMut(Counted),
) -> Result<()> {
    let only_by = |column, sql| if by == column { sql } else { "NULL" };
    let columns = format!(
        "{TARGET_COLUMNS}, session_id, {}, {}, answer_digest, steps, input_tokens, output_tokens, began,
         duration, settled, {} AS tools",
        <&str>::from(by),
        only_by(Column::Rater, AGREES),
        only_by(Column::Tools, "tools"),
    );
    Query::of(selection).run(db, &columns, "", |row| {
        let (session_id, key, agrees) = (row.get_ref(4)?.as_bytes()?, row.get_ref(5)?, row.get(6)?);
        let facts = if row.get_ref(7)? == ValueRef::Null { None } else { facts(row)? };
        visit(Counted { target: target(row)?, session_id, key, agrees, facts });
        Ok(())
    })
}

pub fn each_target(db: &Connection, selection: &Selection, mut visit: impl FnMut(Target)) -> Result<()> {
    Query::of(selection).run(db, TARGET_COLUMNS, "", |row| target(row).map(&mut visit))
}
