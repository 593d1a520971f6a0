//! A call and its result, and what is known of dsh's own tools.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde::Serialize;
use serde_json::value::RawValue;
use ts_rs::TS;

use super::message::{Block, Call, Hunk, Outcome};
use crate::model::{Id, Text};

/// The arguments that say most about a call, best first.
const MAIN_ARGUMENTS: [&str; 9] =
    ["pattern", "file_path", "path", "command", "query", "url", "description", "name", "prompt"];

/// What a call does, in the order that a summary tells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ActionKind {
    Read,
    Search,
    Edit,
    Run,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Action<'a> {
    pub call: &'a Call,
    /// `None` if the log has no result.
    pub outcome: Option<&'a Outcome>,
    pub output: &'a [Block],
    /// Made by a program that an earlier call ran.
    pub nested: bool,
}

/// A call's arguments by name. There are none if the model did not write a JSON object.
struct Named<'a>(HashMap<Id, &'a RawValue>);

impl Named<'_> {
    fn text(&self, name: &str) -> Option<Text> {
        serde_json::from_str(self.0.get(name.as_bytes())?.get()).ok()
    }
}

impl Call {
    fn named(&self) -> Named<'_> {
        Named(serde_json::from_str(&self.arguments).unwrap_or_default())
    }

    /// The strings and numbers in its arguments at any depth, without keys or escapes.
    /// Arguments that are not JSON are one value, as they are to the user.
    pub fn values(&self) -> impl Iterator<Item = Cow<'_, str>> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""(?:[^"\\]|\\.)*"[ \t\r\n]*:?|-?[0-9][0-9.eE+-]*"#).expect("a valid pattern")
        });
        let is_json = serde_json::from_str::<&RawValue>(&self.arguments).is_ok();
        let tokens = TOKEN.find_iter(if is_json { &self.arguments } else { "" }).map(|token| token.as_str());
        let values = tokens.filter(|token| !token.ends_with(':'));
        let values =
            values.map(|token| serde_json::from_str(token).map_or(token.into(), |Text(text)| text.into()));
        values.chain((!is_json).then(|| self.arguments.as_str().into()))
    }

    /// The path, the command or whatever else the call is about.
    pub fn main_argument(&self) -> Option<String> {
        let named = self.named();
        let known = MAIN_ARGUMENTS.into_iter().find_map(|name| named.text(name));
        known
            .map(|text| text.0)
            .or_else(|| self.values().next().map(Cow::into_owned))
            .filter(|it| !it.is_empty())
    }

    pub fn kind(&self) -> ActionKind {
        match &*self.name {
            "read" | "read_image" | "web_fetch" => ActionKind::Read,
            "glob" | "grep" | "web_search" => ActionKind::Search,
            "edit" | "write" => ActionKind::Edit,
            "str_replace_editor" if self.named().text("command").as_deref() == Some("view") => {
                ActionKind::Read
            }
            "str_replace_editor" => ActionKind::Edit,
            "bash" | "pwsh" | "run_code" | "terminal_send" => ActionKind::Run,
            _ => ActionKind::Other,
        }
    }

    /// The edit that it asks for. The hosts log none for a new file, or from `str_replace_editor`.
    fn intended_edit(&self) -> Option<Hunk> {
        let named = self.named();
        let first = |names: &[&str]| names.iter().find_map(|name| named.text(name));
        let old_text = first(&["old_string", "old_str"]);
        let new_text = first(&["new_string", "new_str", "content", "file_text"]);
        (old_text.is_some() || new_text.is_some()).then_some(())?;
        Some(Hunk { path: first(&["file_path", "path"])?, old_text, new_text: new_text.unwrap_or_default() })
    }
}

impl Action<'_> {
    pub fn kind(&self) -> ActionKind {
        if self.outcome.is_some_and(|outcome| !outcome.hunks.is_empty()) {
            ActionKind::Edit
        } else {
            self.call.kind()
        }
    }

    pub fn result(&self) -> Option<String> {
        self.outcome.map(|_| self.output.iter().filter_map(Block::shown).join("\n\n"))
    }

    /// To the hosts a command that exits with an error is a call that worked. Its last line tells.
    pub fn failed(&self) -> bool {
        static BAD_EXIT: LazyLock<Regex> = LazyLock::new(|| {
            let marks = "exit code:? -?[1-9]|Command finished with exit code -?[1-9]|killed by signal|timed out after";
            Regex::new(&format!(r"^\[(?:{marks})[^\]]*\]$")).expect("a valid pattern")
        });
        let exited_badly = || match self.output.last() {
            Some(Block::Text(text)) => text.lines().next_back().is_some_and(|line| BAD_EXIT.is_match(line)),
            _ => false,
        };
        self.outcome.is_some_and(|outcome| outcome.is_error)
            || (self.call.kind() == ActionKind::Run && exited_badly())
    }

    /// What it changed in files.
    pub fn hunks(&self) -> Cow<'_, [Hunk]> {
        match self.outcome.filter(|outcome| !outcome.is_error) {
            Some(outcome) if outcome.hunks.is_empty() && self.call.kind() == ActionKind::Edit => {
                self.call.intended_edit().into_iter().collect()
            }
            Some(outcome) => Cow::Borrowed(&outcome.hunks),
            None => Cow::Borrowed(&[]),
        }
    }
}
