//! Models against each other, on the prompts that both answered. Shares of likes cannot compare them,
//! since people give their hard tasks to the better model.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use ts_rs::TS;

use super::Review;
use super::stats::wilson;
use super::votes::Votes;
use crate::Result;
use crate::model::{Filter, Id};
use crate::store::turns::Column;

/// With fewer, even winning them all happens by chance more than one time in twenty.
const FEWEST_DECIDED: u64 = 6;

/// Asks how the models did against each other. `filter.model` keeps the pairs that involve that model.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct CompareRequest {
    #[ts(as = "Option<_>", optional = nullable)]
    pub filter: Filter,
}

/// Two models, on the prompts for which both have a rated answer. Each prompt counts once.
#[skip_serializing_none]
#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelPair {
    /// The one that the filter names, or else the one that is ahead.
    pub model: Id,
    pub other: Id,
    /// Prompts on which a greater share of `model`'s answers was liked.
    pub wins: u64,
    pub losses: u64,
    pub ties: u64,
    /// `wins / (wins + losses)`. Absent, with its interval, if all are ties.
    pub share: Option<f64>,
    /// The 95% Wilson interval of `share`.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// Whether chance could explain the difference: fewer than six prompts were decided, or the interval
    /// holds one half.
    pub too_few: bool,
}

/// Every pair of models that answered the same prompt.
#[derive(Debug, Serialize, TS)]
pub struct Comparison {
    /// Those with the most prompts first.
    pub pairs: Vec<ModelPair>,
    /// Answers left out because their prompt could not be read.
    pub unread: u64,
    /// Ratings left out because `mentions` or `tool` could not search their log.
    pub unsearched: u64,
}

/// One model's answers to one prompt.
#[derive(Clone, Copy, Default)]
struct Score {
    liked: u64,
    total: u64,
}

impl ModelPair {
    fn new(model: &Id, other: &Id, [wins, losses, ties]: [u64; 3]) -> Self {
        let decided = wins + losses;
        let (share, interval) =
            (decided > 0).then(|| (wins as f64 / decided as f64, wilson(wins, decided))).unzip();
        let too_few =
            decided < FEWEST_DECIDED || interval.is_some_and(|(low, high)| (low..=high).contains(&0.5));
        let (low, high) = interval.unzip();
        Self { model: model.clone(), other: other.clone(), wins, losses, ties, share, low, high, too_few }
    }
}

impl Review<'_> {
    pub fn compare(&self, request: &CompareRequest) -> Result<Comparison> {
        let (selection, unsearched) = self.select(&Filter { model: None, ..request.filter.clone() })?;
        let mut models = IndexSet::<Id>::new();
        let Votes { votes, .. } =
            Votes::gather(self.store, &self.turns, &selection, Column::Model, |model| {
                let name = model.as_bytes().ok()?;
                Some(models.get_index_of(name).unwrap_or_else(|| models.insert_full(Id::from_stored(name)).0))
            })?;
        let readable: HashSet<_> =
            votes.iter().filter(|vote| vote.facts.is_some()).map(|vote| vote.id).collect();
        let prompts = self.prompts(&selection, |id| readable.contains(&id))?;

        let (mut by_prompt, mut unread) = (HashMap::<_, BTreeMap<_, Score>>::new(), 0);
        for vote in &votes {
            let Some((prompt, model)) = prompts.get(&vote.id).zip(vote.key.flatten()) else {
                unread += 1;
                continue;
            };
            let score = by_prompt.entry(prompt).or_default().entry(&models[model]).or_default();
            (score.liked, score.total) = (score.liked + u64::from(vote.positive), score.total + 1);
        }
        let named = request.filter.model.as_deref().map(Id::from);
        let mut pairs: Vec<_> = (results(by_prompt.values()).into_iter())
            .filter(|((a, b), _)| named.as_ref().is_none_or(|named| [*a, *b].contains(&named)))
            .map(|((a, b), [wins, losses, ties])| {
                if named.as_ref().map_or(wins >= losses, |named| named == a) {
                    ModelPair::new(a, b, [wins, losses, ties])
                } else {
                    ModelPair::new(b, a, [losses, wins, ties])
                }
            })
            .collect();
        pairs.sort_by_key(|pair| Reverse(pair.wins + pair.losses + pair.ties));
        Ok(Comparison { pairs, unread, unsearched })
    }
}

/// The wins, losses and ties of the first of each two models.
fn results<'a: 'b, 'b>(
    prompts: impl Iterator<Item = &'b BTreeMap<&'a Id, Score>>,
) -> BTreeMap<(&'a Id, &'a Id), [u64; 3]> {
    let mut results = BTreeMap::<_, [u64; 3]>::new();
    for [(&a, first), (&b, second)] in prompts.flat_map(|scores| scores.iter().array_combinations()) {
        let [wins, losses, ties] = results.entry((a, b)).or_default();
        *match (first.liked * second.total).cmp(&(second.liked * first.total)) {
            Ordering::Greater => wins,
            Ordering::Less => losses,
            Ordering::Equal => ties,
        } += 1;
    }
    results
}
