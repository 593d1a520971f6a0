//! How many tokens a text takes, without knowing the tokenizer that it is for.
//!
//! A trainer cuts a row that is too long and says nothing, so the count errs high: it is meant to
//! hold even for a small vocabulary made from English, which spends two tokens on a Chinese character.

use std::array::from_fn;
use std::sync::LazyLock;

use strum::{EnumCount, VariantArray};

/// What a chat template adds round a message, a tool call and a tool's definition.
pub const PER_MESSAGE: usize = 12;
pub const PER_CALL: usize = 40;
pub const PER_TOOL: usize = 20;
/// What it adds once: a default system prompt, and how to call tools.
pub const PER_ROW: usize = 300;

/// Costs are in tenths of a token.
const TOKEN: u8 = 10;

/// It reads each character once, so a message can be estimated alone and the results added.
pub fn estimate(text: &str) -> usize {
    let Tables { ascii, costs } = &*TABLES;
    let mut previous = [Kind::Control; 2];
    let cost = |next: char| {
        let next = ascii.get(next as usize).copied().unwrap_or_else(|| Kind::of(next));
        let [earlier, last] = previous;
        previous = [last, next];
        usize::from(costs[earlier as usize][last as usize][next as usize])
    };
    text.chars().map(cost).sum::<usize>().div_ceil(TOKEN.into())
}

#[derive(Clone, Copy, EnumCount, VariantArray)]
enum Kind {
    Vowel,
    Consonant,
    RareConsonant,
    CapitalVowel,
    CapitalConsonant,
    Digit,
    Space,
    Punctuation,
    Control,
    Han,
    TwoBytes,
    ThreeBytes,
    FourBytes,
}

impl Kind {
    fn of(character: char) -> Self {
        match character {
            'a' | 'e' | 'i' | 'o' | 'u' | 'y' => Self::Vowel,
            'j' | 'q' | 'x' | 'z' => Self::RareConsonant,
            'a'..='z' => Self::Consonant,
            'A' | 'E' | 'I' | 'O' | 'U' | 'Y' => Self::CapitalVowel,
            'A'..='Z' => Self::CapitalConsonant,
            '0'..='9' => Self::Digit,
            ' ' => Self::Space,
            '!'..='~' => Self::Punctuation,
            ..='\u{7F}' => Self::Control,
            '\u{4E00}'..='\u{9FFF}' => Self::Han,
            _ => match character.len_utf8() {
                2 => Self::TwoBytes,
                3 => Self::ThreeBytes,
                _ => Self::FourBytes,
            },
        }
    }
}

/// Tokenizers cut where the kind of character changes, and within a word where it is unusual.
fn cost(earlier: Kind, last: Kind, next: Kind) -> u8 {
    use Kind::*;
    let is_small = |kind| matches!(kind, Vowel | Consonant | RareConsonant);
    let is_capital = |kind| matches!(kind, CapitalVowel | CapitalConsonant);
    let is_consonant = |kind| matches!(kind, Consonant | RareConsonant | CapitalConsonant);
    match (earlier, last, next) {
        (.., CapitalVowel | CapitalConsonant) if is_small(last) => TOKEN + 3,
        (.., CapitalVowel | CapitalConsonant) if is_capital(last) => 6,
        (.., CapitalVowel | CapitalConsonant) => TOKEN,
        (.., Vowel | Consonant | RareConsonant) if !is_small(last) && !is_capital(last) => TOKEN,
        (CapitalVowel | CapitalConsonant | Digit, CapitalVowel | CapitalConsonant, Vowel | Consonant) => 8,
        (.., RareConsonant) => 8,
        (.., Consonant) if is_consonant(earlier) && is_consonant(last) => 7,
        (Digit, _, Vowel | Consonant) => 5,
        (.., Vowel | Consonant) => 1,
        (Space, Space, Space) => 1,
        (_, Space, Space) => TOKEN,
        // A single space joins the word after it, but not a digit.
        (.., Space) => 0,
        (_, Space, Digit) => 2 * TOKEN,
        (_, Punctuation, Punctuation) => 7,
        (.., Digit | Punctuation | Control) => TOKEN,
        (.., Han) => 22,
        // At worst each byte is a token.
        (.., TwoBytes) => 2 * TOKEN,
        (.., ThreeBytes) => 3 * TOKEN,
        (.., FourBytes) => 4 * TOKEN,
    }
}

/// [`Kind::of`] and [`cost`], worked out once: on real text the processor cannot predict their branches.
struct Tables {
    ascii: [Kind; 128],
    costs: [[[u8; Kind::COUNT]; Kind::COUNT]; Kind::COUNT],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables {
    ascii: from_fn(|byte| Kind::of(char::from(byte as u8))),
    costs: for_each_kind(|earlier| for_each_kind(|last| for_each_kind(|next| cost(earlier, last, next)))),
});

fn for_each_kind<T>(value: impl Fn(Kind) -> T) -> [T; Kind::COUNT] {
    from_fn(|index| value(Kind::VARIANTS[index]))
}
