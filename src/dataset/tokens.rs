//! How many tokens a text takes, without knowing the tokenizer that it is for.
//!
//! A trainer cuts a row that is too long and says nothing, so the count errs high: it is meant to
//! hold even for a small vocabulary made from English, which spends two tokens on a Chinese character.

/// What a chat template adds round a message, a tool call and a tool's definition.
pub const PER_MESSAGE: usize = 12;
pub const PER_CALL: usize = 40;
pub const PER_TOOL: usize = 20;
/// What it adds once: a default system prompt, and how to call tools.
pub const PER_ROW: usize = 300;

/// Costs are in tenths of a token.
const TOKEN: usize = 10;

/// It reads each character once, so a message can be estimated alone and the results added.
pub fn estimate(text: &str) -> usize {
    let mut previous = ['\n'; 2];
    let cost = |next| {
        let cost = cost(previous, next);
        previous = [previous[1], next];
        cost
    };
    text.chars().map(cost).sum::<usize>().div_ceil(TOKEN)
}

/// Tokenizers cut where the kind of character changes, and within a word where it is unusual.
fn cost([earlier, last]: [char; 2], next: char) -> usize {
    let is_consonant = |letter: char| letter.is_ascii_alphabetic() && !"aeiouyAEIOUY".contains(letter);
    match next {
        'a'..='z' | 'A'..='Z' if !last.is_ascii_alphabetic() => TOKEN,
        'A'..='Z' if last.is_ascii_lowercase() => TOKEN + 3,
        'A'..='Z' => 6,
        'a'..='z'
            if last.is_ascii_uppercase()
                && earlier.is_ascii_alphanumeric()
                && !earlier.is_ascii_lowercase() =>
        {
            8
        }
        'j' | 'q' | 'x' | 'z' => 8,
        'a'..='z' if [earlier, last, next].into_iter().all(is_consonant) => 7,
        'a'..='z' if earlier.is_ascii_digit() => 5,
        'a'..='z' => 1,
        // A single space joins the word after it, but not a digit.
        ' ' if last != ' ' => 0,
        ' ' if earlier != ' ' => TOKEN,
        ' ' => 1,
        '0'..='9' if last == ' ' => 2 * TOKEN,
        _ if next.is_ascii_punctuation() && last.is_ascii_punctuation() => 7,
        _ if next.is_ascii() => TOKEN,
        '\u{4E00}'..='\u{9FFF}' => 22,
        // At worst each byte is a token.
        _ => next.len_utf8() * TOKEN,
    }
}
