//! What a name, such as `DB_PASSWORD` or `apiKey`, says of its value.

use super::value::words;

/// Every name that [`Name::parse`] takes holds one of these. A word has only three spellings, and so few
/// literals are searched for with vector instructions, which a pattern that ignores case is not.
pub const STEMS: &str = "pass|Pass|PASS|pwd|Pwd|PWD|_pw|_Pw|_PW|psk|Psk|PSK|secret|Secret|SECRET|token|Token|TOKEN|\
                         key|Key|KEY|credential|Credential|CREDENTIAL|auth|Auth|AUTH|SK|密码|口令|密钥|秘钥|令牌";

/// Words that make a key or a token a credential, and not a map's key or a parser's token.
const QUALIFIERS: &str = "access account admin api app auth bearer bot client deploy encryption licence license \
                          master personal private refresh secret service session signing subscription";
/// Words that only tell one secret from another.
const VARIANTS: &str = "base dev local old prod production staging";
/// Words that make the value a fact about a secret, or something public.
const DISQUALIFIERS: &str = "address algorithm cache checksum commit count cursor digest dir endpoint env etag field file \
                             fingerprint foreign format gpg hash hashed header id idempotency ids label length md name \
                             page partition path pattern prefix pub public publishable ref regex sha sort type uri url var";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Says {
    /// Often something else, as `token`, `MAPS_KEY` and `password_backup` are.
    Perhaps,
    /// A secret that a machine made.
    Key,
    /// A secret that a person may have chosen.
    Password,
}

#[derive(Clone, Copy)]
pub struct Name {
    pub kind: &'static str,
    pub says: Says,
    /// Written as environment variables are.
    pub is_capitals: bool,
    /// No word follows the one that says it.
    pub is_last: bool,
}

/// Whether `word` belongs to a name that follows it after a space, as in "secret key".
pub fn is_qualifier(word: &str) -> bool {
    is_among(QUALIFIERS, &word.to_ascii_lowercase())
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

impl Name {
    pub fn parse(name: &str) -> Option<Self> {
        let is_capitals = name.is_ascii() && !name.contains(|letter: char| letter.is_ascii_lowercase());
        let named = |kind, says| Some(Self { kind, says, is_capitals, is_last: true });
        match name {
            "密码" | "口令" => return named("password", Says::Password),
            "密钥" | "秘钥" => return named("secret", Says::Key),
            "令牌" => return named("token", Says::Key),
            // The shell's working directories.
            "PWD" | "OLDPWD" => return None,
            _ => {}
        }
        let mut words: Vec<_> = words(name).map(str::to_ascii_lowercase).collect();
        words.retain(|word| !word.starts_with(char::is_numeric) && !is_among(VARIANTS, word));
        let (place, (kind, says)) = (0..words.len()).rev().find_map(|place| {
            let before = place.checked_sub(1).map_or("", |before| &words[before]);
            Some((place, meaning(before, &words[place], is_capitals)?))
        })?;
        let is_last = place + 1 == words.len();
        let telling = if says == Says::Perhaps { &words[..] } else { &words[place..] };
        if telling.iter().any(|word| is_among(DISQUALIFIERS, word)) {
            return None;
        }
        Some(Self { kind, says: if is_last { says } else { Says::Perhaps }, is_capitals, is_last })
    }
}

fn meaning(before: &str, word: &str, is_capitals: bool) -> Option<(&'static str, Says)> {
    // A name may run its words together, as `PGPASSWORD` and `apikey` do.
    let qualified = |stem| {
        word.strip_suffix(stem)
            .map(|start| is_among(QUALIFIERS, if start.is_empty() { before } else { start }))
    };
    let is_variable = is_capitals && !before.is_empty();
    Some(match word {
        _ if ["password", "passwd", "passphrase", "pwd"].iter().any(|stem| word.ends_with(stem)) => {
            ("password", Says::Password)
        }
        "passcode" | "psk" | "requirepass" | "sshpass" | "storepass" | "keypass" => {
            ("password", Says::Password)
        }
        "pass" | "pw" if is_variable || is_among("db admin root user smtp mail redis mysql", before) => {
            ("password", Says::Password)
        }
        "pass" => ("password", Says::Perhaps),
        _ if word.ends_with("secret") => ("secret", Says::Key),
        _ if qualified("token") == Some(true) => ("token", Says::Key),
        _ if word.ends_with("token") => ("token", Says::Perhaps),
        _ if qualified("key") == Some(true) => ("api_key", Says::Key),
        "keys" if before == "api" => ("api_key", Says::Perhaps),
        "key" if is_variable => ("api_key", Says::Perhaps),
        "sk" if is_capitals => ("secret", Says::Perhaps),
        "auth" | "authorization" | "credential" | "credentials" => ("secret", Says::Perhaps),
        _ => return None,
    })
}
