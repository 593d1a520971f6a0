//! Where the secrets of one text are: what `redact-secret` finds, and what it is known to miss.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use redact_secret::{BuiltInRegistry, DefaultPolicy, DetectionSelection, WholeInputLimits};
use regex::{Captures, Regex};

use super::{named, pem, value};

pub struct Found {
    pub range: Range<usize>,
    pub kind: Cow<'static, str>,
}

/// [`pem`] does the work of the first. The others go by the name before a value, as [`named`] does, but
/// miss plain passwords, take code for keys, and cost three times as much as all the rest.
const REPLACED: [&str; 6] =
    ["private-key", "generic-token", "ai21-api-key", "cohere-api-key", "deepgram-api-key", "mistral-api-key"];

static LIBRARY: LazyLock<BuiltInRegistry> = LazyLock::new(|| {
    BuiltInRegistry::with_built_in()
        .ok()
        .and_then(|all| all.with_detection(&DetectionSelection::exclude(REPLACED)).ok())
        .expect("the pinned library has these detectors")
});

const PASSWORD_IN_URL: &str = "connection_string_password";

/// The kind of a secret, its pattern with the secret as the one group, and a test of that group.
type Shape = (&'static str, &'static str, fn(&str) -> bool);

/// The boundaries are ASCII ones, since Chinese puts no space before a key.
const SHAPES: &[Shape] = &[
    ("api_key", r"(?-u:\b)(sk-[A-Za-z0-9_-]{16,})", value::has_random_part),
    ("alibaba_access_key_id", r"(?-u:\b)(LTAI[A-Za-z0-9]{12,})", value::is_literal),
    ("tencent_secret_id", r"(?-u:\b)(AKID[A-Za-z0-9_-]{24,})", value::is_literal),
    ("volcengine_access_key_id", r"(?-u:\b)(AK[LT][TP][A-Za-z0-9_-]{18,})", value::is_literal),
    ("baidu_access_key", r"(?-u:\b)((?:bce-v3/)?ALTAK[A-Za-z0-9/-]{16,})", value::is_literal),
    ("huawei_access_key_id", r"(?-u:\b)(HPUA[A-Z0-9]{16})(?-u:\b)", value::is_literal),
    ("jd_access_key_id", r"(?-u:\b)(JDC_[A-Z0-9]{25,})", value::is_literal),
    ("zhipu_api_key", r"(?-u:\b)([0-9a-f]{32}\.[A-Za-z0-9]{16})(?-u:\b)", value::is_literal),
    ("modelscope_token", r"(?-u:\b)(ms-[0-9a-f]{8}-[0-9a-f-]{27})", value::is_literal),
    // The library passes over one that ends a sentence.
    ("jwt", r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{16,})", value::is_literal),
    (
        "webhook",
        r"(?:hooks\.slack\.com/services/|/bot/v2/hook/|/webhook/send\?key=|discord\.com/api/webhooks/)([A-Za-z0-9/_-]{20,})",
        value::has_random_part,
    ),
    ("password", r#"://[A-Za-z0-9._%+-]*:([!$-.0-;=@-Z^-z~#?]+)@[A-Za-z0-9\[]"#, value::is_url_password),
    ("password", r#"(?:mysql|mariadb)[a-z]* (?:[^;|&\n]*? )??-p['"]?([!#-&(-~]{4,})"#, value::is_literal),
    (
        "password",
        r#"(?:sshpass -p ?|redis-cli (?:[^;|&\n]*? )??-a |(?:docker login|mongosh) (?:[^;|&\n]*? )??-p )['"]?([!#-&(-~]+)"#,
        value::is_literal,
    ),
    (
        "password",
        r#"curl (?:(?:[^;|&\n]|\\\n)*? )??(?:-u|--user)[ =]?['"]?[A-Za-z0-9._@/-]+:([!#-&(-_a-~]+)"#,
        value::is_url_password,
    ),
    ("password", r#"echo ['"]?([!#-&(-~]+)['"]? *\| *(?:sudo -S|docker login)"#, value::is_literal),
    ("password", r#"(?:auth=|BasicAuth)\(['"][^'"\n]*['"], *['"]([!#-&(-~]+)['"]"#, value::is_url_password),
    ("password", r"(?i-u:identified (?:with [a-z0-9_]+ )?by) '([ -&(-~]+)'", value::is_literal),
    (
        "authorization",
        r#"(?i-u:authorization\\?["']?[:=,] *\\?["']?(?:basic|token|key|apikey)) ([A-Za-z0-9+/_.:=-]{8,})"#,
        value::is_more_than_words,
    ),
    (
        "cookie",
        r"(?i-u:cookie: (?:[ -~]*?[ ;])??[a-z_.]*(?:sess|sid|auth)[a-z_.]*)=([A-Za-z0-9%._+/=-]{16,})",
        value::has_random_part,
    ),
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    SHAPES.iter().map(|(_, pattern, _)| Regex::new(pattern).expect("the pattern is valid")).collect()
});

/// An escaped line end or tab, or a terminal's colour, whose last letter would join the next word.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\[nrt]|(?:\x1B|\\u001[bB])\[[0-9;]*[mK]").expect("the pattern is valid"));

/// They may overlap. Of two with the same range, the one that says more comes first.
pub fn secrets(text: &str) -> Vec<Found> {
    let text = &*ESCAPE.replace_all(text, |escape: &Captures| match &escape[0] {
        r"\n" | r"\r" => "\n ".to_owned(),
        other => " ".repeat(other.len()),
    });
    let mut found = by_library(text);
    found.extend(pem::bodies(text).into_iter().map(|range| Found { range, kind: pem::KIND.into() }));
    for ((kind, _, is_secret), pattern) in SHAPES.iter().zip(&*PATTERNS) {
        let groups = pattern.captures_iter(text).filter_map(|groups| groups.get(1));
        let secrets = groups.filter(|group| is_secret(group.as_str()));
        found.extend(secrets.map(|group| Found { range: group.range(), kind: (*kind).into() }));
    }
    found.extend(named::values(text).into_iter().map(|(range, kind)| Found { range, kind: kind.into() }));
    found.sort_by_key(|found| found.range.start);
    found
}

/// All that it finds, whatever its policy would only warn of.
fn by_library(text: &str) -> Vec<Found> {
    let findings = WholeInputLimits::new(usize::MAX, usize::MAX)
        .and_then(|unlimited| LIBRARY.scan_with_limits(text, &DefaultPolicy, &unlimited))
        .expect("built-in detectors fail only at a limit");
    let found = findings.iter().filter_map(|finding| {
        let (start, kind) = (finding.range().start(), finding.type_name());
        let value = &text[start..finding.range().end()];
        let is_secret = kind != PASSWORD_IN_URL || value::is_url_password(value);
        // With the sentence's full stop in it, a key would not be known when it recurs.
        let value = value.strip_suffix('.').filter(|key| key.len() >= 16).unwrap_or(value);
        is_secret.then(|| Found { range: start..start + value.len(), kind: kind.to_owned().into() })
    });
    found.collect()
}
