//! What the model saw when it took a step: the log up to there, with its replacements applied.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use serde_json::value::RawValue;

use super::entry::{Body, Entry, Header};
use super::message::{Message, Placement, Role};
use super::prompt::{Digest, said};
use super::source::{Requester, Voice};

/// A message, and the stretch of the log through which the model saw it.
#[derive(Debug)]
pub struct Seen<'a> {
    pub message: &'a Message,
    /// Where it is among the log's entries.
    pub place: usize,
    /// Counts turns. A replacement belongs to the last turn that it stands in for.
    pub turn: usize,
    /// Whether it is the request with which a person or a goal began its turn.
    pub opens_turn: bool,
    /// Orders the messages that are seen together. A replacement takes over the first that it replaces.
    position: usize,
    replaced_at: Option<usize>,
    digest: OnceLock<Digest>,
}

/// What the model is given beside the conversation, with the place of the entry that set it.
#[derive(Clone, Copy, Debug)]
pub struct Setting<T> {
    pub place: usize,
    pub value: T,
}

#[derive(Clone, Copy, Debug)]
pub enum SystemPrompt<'a> {
    Header(&'a str),
    Message(&'a Message),
}

#[derive(Debug)]
pub struct Context<'a> {
    /// The one in force. Some models are also sent those that it followed.
    pub system: Option<Setting<SystemPrompt<'a>>>,
    pub tools: Option<Setting<&'a RawValue>>,
    pub messages: Vec<&'a Seen<'a>>,
    pub step: &'a Seen<'a>,
}

/// Every context of one log, in no more memory than its messages take.
#[derive(Debug, Default)]
pub struct Contexts<'a> {
    /// In the log's order, as far as the first replacement that a host would refuse.
    messages: Vec<Seen<'a>>,
    headers: Vec<Setting<&'a Header>>,
    /// The places of the entries that change a context other than by adding to it.
    rewrites: Vec<usize>,
}

impl Seen<'_> {
    pub fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| said(self.message))
    }
}

impl<'a> Contexts<'a> {
    pub fn of(entries: &'a [Entry]) -> Self {
        let mut contexts = Self::default();
        let mut surface = Surface::default();
        let (mut turn, mut in_turn, mut begun) = (0, false, false);
        for (place, entry) in entries.iter().enumerate() {
            match &entry.body {
                // What is added between two turns is for the second.
                Body::TurnStart if !in_turn => in_turn = true,
                Body::TurnStart => (turn, begun) = (turn + 1, false),
                Body::TurnEnd(_) => (turn, in_turn, begun) = (turn + 1, false, false),
                Body::Header(header) => contexts.set_header(place, header),
                Body::Message(message) => {
                    let opens_turn = !begun && message.is_appended() && is_from_person_or_goal(message);
                    begun |= opens_turn || message.role == Role::Assistant;
                    let (position, replaced_at, digest) = (place, None, OnceLock::new());
                    let seen = Seen { message, place, turn, opens_turn, position, replaced_at, digest };
                    if surface.add(seen, entry.seq, &mut contexts.messages).is_none() {
                        break;
                    }
                    if !message.is_appended() || message.role == Role::System {
                        contexts.rewrites.push(place);
                    }
                }
                Body::Dispatch(_) => {}
            }
        }
        contexts
    }

    fn set_header(&mut self, place: usize, header: &'a Header) {
        let given = |header: &'a Header| (&header.system, header.tools.as_deref().map(RawValue::get));
        if self.headers.last().is_none_or(|last| given(last.value) != given(header)) {
            self.headers.push(Setting { place, value: header });
            self.rewrites.push(place);
        }
    }

    /// The context of the message at `place`. `None` after a replacement that cannot be applied.
    pub fn at(&self, place: usize) -> Option<Context<'_>> {
        let index = self.messages.binary_search_by_key(&place, |seen| seen.place).ok()?;
        let mut visible: Vec<_> = self.messages[..index]
            .iter()
            .filter(|seen| seen.replaced_at.is_none_or(|at| at > place))
            .collect();
        visible.sort_by_key(|seen| seen.position);
        let (prompts, messages): (Vec<_>, Vec<_>) =
            visible.into_iter().partition(|seen| seen.message.role == Role::System);

        let header = self.headers[..self.headers.partition_point(|header| header.place < place)].last();
        let logged =
            prompts.into_iter().rfind(|seen| seen.message.blocks.iter().any(|it| it.shown().is_some()));
        let system = match (logged, header) {
            (Some(seen), _) => {
                Some(Setting { place: seen.place, value: SystemPrompt::Message(seen.message) })
            }
            (None, Some(&Setting { place, value })) => (value.system.as_deref())
                .filter(|text| !text.is_empty())
                .map(|text| Setting { place, value: SystemPrompt::Header(text) }),
            (None, None) => None,
        };
        let tools = header
            .and_then(|&Setting { place, value }| Some(Setting { place, value: value.tools.as_deref()? }));
        Some(Context { system, tools, messages, step: &self.messages[index] })
    }

    /// Whether the context at `later` is the one at `earlier` with nothing but messages added to it.
    pub fn continues(&self, earlier: usize, later: usize) -> bool {
        let next = self.rewrites.partition_point(|&place| place < earlier);
        self.rewrites.get(next).is_none_or(|&place| place > later)
    }
}

fn is_from_person_or_goal(message: &Message) -> bool {
    use Requester::{Goal, Reply, User};
    message.role == Role::User && matches!(message.source.voice(), Voice::Request(User | Reply | Goal))
}

/// The messages that the model would see next, as the hosts keep them. Values are indexes of messages.
#[derive(Default)]
struct Surface {
    by_position: BTreeMap<usize, usize>,
    by_seq: HashMap<u64, usize>,
}

impl Surface {
    /// `None` if it replaces a range that is not on the surface.
    fn add<'a>(&mut self, mut seen: Seen<'a>, seq: Option<u64>, messages: &mut Vec<Seen<'a>>) -> Option<()> {
        match seen.message.placement {
            Placement::Append => {}
            Placement::Replace { start, end, .. } => {
                let find =
                    |seq| Some(&messages[*self.by_seq.get(&seq)?]).filter(|it| it.replaced_at.is_none());
                let (first, last) = find(start).zip(find(end)).filter(|(a, b)| a.position <= b.position)?;
                (seen.position, seen.turn) = (first.position, last.turn);
                let replaced: Vec<_> =
                    self.by_position.range(first.position..=last.position).map(|(_, &index)| index).collect();
                for index in replaced {
                    messages[index].replaced_at = Some(seen.place);
                    self.by_position.remove(&messages[index].position);
                }
            }
            Placement::Unknown => return None,
        }
        self.by_position.insert(seen.position, messages.len());
        self.by_seq.extend(seq.map(|seq| (seq, messages.len())));
        messages.push(seen);
        Some(())
    }
}
