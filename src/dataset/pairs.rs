//! Pairs each liked answer with each disliked one that follows the same prompt.

use serde::{Deserialize, Serialize};

use super::chat::Example;
use crate::Result;
use crate::model::Rating;
use crate::store::scratch::Scratch;
use crate::transfer::export::{Output, SkipReason};

/// The examples so far, by prompt. Each is read back only to make a pair.
pub struct Pairs {
    liked: Scratch,
    disliked: Scratch,
    sides: Scratch,
}

/// Enough of an example to tell whether it found a partner.
#[derive(Serialize, Deserialize)]
struct Side {
    id: i64,
    rating: Rating,
    answer_key: u128,
}

impl Pairs {
    pub fn new() -> Result<Self> {
        Ok(Self { liked: Scratch::new()?, disliked: Scratch::new()?, sides: Scratch::new()? })
    }

    /// Calls `pair` with the chosen and the rejected side of each pair that `example` completes.
    pub fn add(
        &self,
        mut example: Example,
        mut pair: impl FnMut(&Example, &Example) -> Result<()>,
    ) -> Result<()> {
        let Example { id, rating, prompt_key, answer_key, .. } = example;
        let liked = rating == Rating::Positive;
        let (own, opposite) =
            if liked { (&self.liked, &self.disliked) } else { (&self.disliked, &self.liked) };
        for other in
            opposite.group::<Example>(prompt_key)?.iter().filter(|other| other.answer_key != answer_key)
        {
            if liked { pair(&example, other) } else { pair(other, &example) }?;
        }
        // A pair has the prompt and the tools of its chosen side.
        if !liked {
            (example.prompt, example.tools) = Default::default();
        }
        own.add(prompt_key, &example)?;
        self.sides.add(prompt_key, &Side { id, rating, answer_key })
    }

    pub fn report_unpaired(self, output: &mut Output) -> Result<()> {
        self.sides.each_group(|sides: Vec<Side>| {
            let (liked, disliked): (Vec<_>, Vec<_>) =
                sides.iter().partition(|side| side.rating == Rating::Positive);
            for side in &sides {
                let opposite = if side.rating == Rating::Positive { &disliked } else { &liked };
                match opposite.first() {
                    None => output.skip(
                        side.id,
                        SkipReason::Unpaired,
                        "no answer to its prompt has the other rating",
                    ),
                    Some(twin) if opposite.iter().all(|other| other.answer_key == side.answer_key) => {
                        let detail = format!("rating {} says the opposite of the same words", twin.id);
                        output.skip(side.id, SkipReason::Contradictory, detail);
                    }
                    Some(_) => {}
                }
            }
            Ok(())
        })
    }
}
