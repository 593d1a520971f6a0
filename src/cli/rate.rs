//! `rate`.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::builder::{NonEmptyStringValueParser as NotEmpty, PossibleValuesParser as OneOf};
use jiff::tz::TimeZone;
use strum::VariantNames;

use super::terminal::{local_time, word};
use super::{Exit, Terminal, now};
use crate::home::Ratings;
use crate::model::{Category, Id, MAX_CORRECTION_BYTES, RateRequest, Rating, Record, Refusal, Text};
use crate::review::{Excerpt, Exchange, FindTurnRequest, LoggedTurn};
use crate::transfer::import::Input;
use crate::{Fault, Result};

const CHARS_SHOWN: usize = 200;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Thumb {
    #[value(alias = "positive")]
    Up,
    #[value(alias = "negative")]
    Down,
}

#[derive(clap::Args)]
pub struct RateArgs {
    thumb: Thumb,
    /// Why; '' clears it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// '' clears it
    #[arg(long, value_parser = OneOf::new(categories()))]
    category: Option<String>,
    /// What the answer should have said; '' clears it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    correction: Option<String>,
    /// The same from a file; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "correction")]
    correction_file: Option<PathBuf>,
    /// Rate this session's last finished turn [default: the last in this folder]
    #[arg(long, value_name = "ID", value_parser = NotEmpty::new())]
    session: Option<String>,
    /// Rate this answer
    #[arg(long, value_name = "ID", value_parser = NotEmpty::new())]
    message: Option<String>,
    /// Store the verdict under this name, beside yours
    #[arg(long, value_name = "NAME", value_parser = NotEmpty::new())]
    rater: Option<String>,
}

fn categories() -> impl Iterator<Item = clap::builder::PossibleValue> {
    let named = Category::VARIANTS.iter().map(clap::builder::PossibleValue::new);
    named.chain([clap::builder::PossibleValue::new("").hide(true)])
}

pub async fn rate(ratings: &Ratings, args: RateArgs, terminal: &Terminal) -> Result<Exit> {
    let id = |text: &Option<String>| text.as_deref().map(Id::from);
    let cleared_if_empty = |text: String| (!text.is_empty()).then_some(Text(text));
    let correction = match args.correction_file {
        Some(file) => Some(Some(read_correction(&file)?)),
        None => args.correction.map(cleared_if_empty),
    };
    let find = FindTurnRequest {
        session_id: id(&args.session),
        message_id: id(&args.message),
        workspace: None,
        rater: id(&args.rater),
    };
    let Ok(turn) = ratings.review().find_turn(&find)? else { return not_found(&find, terminal) };
    let request = RateRequest {
        session_id: turn.session.id.clone(),
        message_id: turn.message_id.clone(),
        rater: find.rater.clone().unwrap_or_default(),
        rating: Some(if matches!(args.thumb, Thumb::Up) { Rating::Positive } else { Rating::Negative }),
        note: args.note.map(cleared_if_empty),
        category: args.category.map(|category| category.parse().ok()),
        correction,
        if_version: None,
    };
    match ratings.service.rate(request, now()).await? {
        Ok(record) if terminal.json => terminal.print_json([record]).map(|()| Exit::Done),
        Ok(record) => tell(&record, &turn, terminal).map(|()| Exit::Done),
        Err(refusal) => refused(&refusal, &find, terminal),
    }
}

/// One that is too long is read only far enough to be refused.
fn read_correction(file: &Path) -> Result<Text> {
    let (Input { name, text, .. }, mut bytes) = (Input::open(file)?, Vec::new());
    text.take(2 * MAX_CORRECTION_BYTES + 1).read_to_end(&mut bytes).map_err(Fault::io(&name))?;
    if bytes.len() as u64 > 2 * MAX_CORRECTION_BYTES {
        return Err(Fault::Invalid(format!("correction: {name} has more than {MAX_CORRECTION_BYTES} bytes")));
    }
    let text = String::from_utf8(bytes)
        .map_err(|_| Fault::Invalid(format!("correction: {name} is not UTF-8 text")))?;
    Ok(Text(text.replace("\r\n", "\n").trim_end_matches('\n').into()))
}

fn tell(record: &Record, turn: &LoggedTurn, terminal: &Terminal) -> Result<()> {
    let Record { id, session, rater, item, .. } = record;
    let by = if rater.is_empty() { String::new() } else { format!(" for {rater}") };
    let finished = local_time(turn.finished_at, &TimeZone::system(), "%F %R");
    terminal.print(&format!(
        "Rating {id} is {}{by}: the turn of {finished} in session {}.",
        item.opinion.rating, session.id
    ))?;
    let Exchange::Available { text, .. } = &turn.exchange else { return Ok(()) };
    let parts = [("  Request", &text.question), ("  Did", &text.summary.text), ("  Answer", &text.answer)];
    let row = |(name, text): (&str, &String)| {
        vec![name.into(), Excerpt::of(text.clone(), CHARS_SHOWN).with_ellipsis()]
    };
    terminal.print_table(&parts.into_iter().filter(|(_, text)| !text.is_empty()).map(row).collect::<Vec<_>>())
}

fn not_found(find: &FindTurnRequest, terminal: &Terminal) -> Result<Exit> {
    let message = match (&find.session_id, &find.message_id) {
        (Some(session), Some(message)) => format!("no log of a session {session} has the answer {message}"),
        (None, Some(message)) => format!("no log has the answer {message}"),
        (Some(session), None) => format!("no log of a session {session} has a finished turn"),
        (None, None) => {
            "no session of this folder has a finished turn; see `list --unrated`, and name one with --session"
                .into()
        }
    };
    terminal.fail("turn-not-found", &message);
    Ok(Exit::NotFound)
}

fn refused(refusal: &Refusal, find: &FindTurnRequest, terminal: &Terminal) -> Result<Exit> {
    let message = match refusal {
        Refusal::NoteBlank => "the note is blank; --note '' clears it".into(),
        Refusal::CorrectionBlank => "the correction is blank; --correction '' clears it".into(),
        Refusal::NoteTooLarge { max_bytes, actual_bytes } => {
            format!("the note has {actual_bytes} bytes, and may have {max_bytes}")
        }
        Refusal::CorrectionTooLarge { max_bytes, actual_bytes } => {
            format!("the correction has {actual_bytes} bytes, and may have {max_bytes}")
        }
        _ => return not_found(find, terminal),
    };
    terminal.fail(&word(&serde_json::json!(refusal)["code"]), &message);
    Ok(Exit::Usage)
}
