//! Which split a session is in. That depends on nothing but how it, or the session that it was forked
//! from, began: so it does not change as ratings are added, and forks stay together.

use xxhash_rust::xxh3::xxh3_64;

use crate::host::SessionLog;
use crate::journal::{Entry, Message, Role};
use crate::transfer::export::{Source, Split};

const ONE_IN: u64 = 10;

/// A fork repeats this message, even when the logs between it and the first session are gone.
pub fn opening(entries: &[Entry]) -> Option<&Message> {
    entries.iter().filter_map(Entry::message).find(|message| message.role == Role::User)
}

/// Whether the log is in the split that was asked for, if one was.
pub fn includes(split: Option<Split>, source: &Source, log: &SessionLog) -> bool {
    split.is_none_or(|split| {
        // A fork from before the first turn repeats nothing, so its ancestors are asked first.
        let ancestors = source.ancestors(&log.session).into_iter().rev();
        let inherited = ancestors
            .map(|ancestor| {
                source.start_of_log(&ancestor, &log.session.workspace, |read| opening(read).is_some())
            })
            .find_map(|entries| opening(&entries).map(of));
        inherited.or(opening(&log.entries).map(of)).unwrap_or(Split::Train) == split
    })
}

fn of(opening: &Message) -> Split {
    let hash = xxh3_64(&[opening.id.as_bytes(), opening.text().as_bytes()].concat());
    if hash.is_multiple_of(ONE_IN) { Split::Validation } else { Split::Train }
}
