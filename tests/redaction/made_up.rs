//! Secrets in the shapes that their issuers give them.

use proptest::strategy::{Strategy, ValueTree};
use proptest::string::string_regex;
use proptest::test_runner::TestRunner;

/// Those that give themselves away, wherever they stand.
pub const SHAPED: &[(&str, &str)] = &[
    ("DeepSeek", "sk-[0-9a-f]{32}"),
    ("Moonshot", "sk-[A-Za-z0-9]{48}"),
    ("SiliconFlow", "sk-[a-z]{48}"),
    ("OpenAI", "sk-proj-[A-Za-z0-9_-]{74}T3BlbkFJ[A-Za-z0-9_-]{73}[a-z]"),
    ("Anthropic", "sk-ant-api03-[A-Za-z0-9_-]{93}AA"),
    ("OpenRouter", "sk-or-v1-[0-9a-f]{64}"),
    ("Alibaba Cloud", "LTAI5t[A-Za-z0-9]{18}"),
    ("Tencent Cloud", "AKID[A-Za-z0-9]{32}"),
    ("Volcengine", "AKLT[A-Za-z0-9]{43}"),
    ("Baidu Cloud", "bce-v3/ALTAK-[A-Za-z0-9]{21}/[0-9a-f]{40}"),
    ("Huawei Cloud", "HPUA[A-Z0-9]{16}"),
    ("JD Cloud", "JDC_[A-F0-9]{28}"),
    ("Zhipu", r"[0-9a-f]{32}\.[A-Za-z0-9]{16}"),
    ("ModelScope", "ms-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
    ("AWS", "AKIA[A-Z2-7]{16}"),
    ("Google", "AIza[A-Za-z0-9]{35}"),
    ("GitHub", "gh[pos]_[A-Za-z0-9]{36}"),
    ("GitHub, fine-grained", "github_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{59}"),
    ("GitLab", "glpat-[A-Za-z0-9]{20}"),
    ("Slack", "xoxb-[0-9]{12}-[0-9]{13}-[A-Za-z0-9]{24}"),
    ("Stripe", "[sr]k_live_[A-Za-z0-9]{24}"),
    ("npm", "npm_[A-Za-z0-9]{36}"),
    ("Hugging Face", "hf_[A-Za-z]{34}"),
    ("Groq", "gsk_[A-Za-z0-9]{52}"),
    ("SendGrid", r"SG\.[A-Za-z0-9]{22}\.[A-Za-z0-9]{43}"),
    ("Telegram", "[1-9][0-9]{9}:AA[A-Za-z0-9]{33}"),
    ("JWT", r"eyJhbGciOiJIUzI1NiJ9\.eyJ[A-Za-z0-9]{40}\.[A-Za-z0-9]{43}"),
];

/// Those that only their surroundings give away.
pub const KEYS: &[&str] = &[
    "[0-9a-f]{32}",
    "[A-Za-z0-9]{24}",
    "[A-Za-z0-9][A-Za-z0-9+/]{42}=",
    "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
];
pub const PASSWORDS: &[&str] = &[
    "[A-Za-z0-9]{15}[0-9]",
    "(Summer|Dragon|Shanghai)[0-9]{4}[!@#]",
    "[A-Za-z]{3}[!@#%^*][a-z0-9]{5}[$&*][A-Z][0-9]",
    "(hunter|tiger|woaini)[0-9]{1,4}",
];

/// Makes the same values in every run.
pub struct Maker(TestRunner);

impl Maker {
    pub fn new() -> Self {
        Self(TestRunner::deterministic())
    }

    pub fn make(&mut self, pattern: &str) -> String {
        string_regex(pattern).unwrap().new_tree(&mut self.0).unwrap().current()
    }

    /// The lines of a PEM block, its two delimiters included.
    pub fn pem(&mut self, label: &str) -> Vec<String> {
        let mut lines = vec![format!("-----BEGIN {label}-----")];
        lines.extend((0..6).map(|_| self.make("[A-Za-z0-9+/]{64}")));
        lines.extend([self.make("[A-Za-z0-9+/]{18}=="), format!("-----END {label}-----")]);
        lines
    }
}

/// Whether any eight characters in a row of `secret` are in `text`.
pub fn leaks(text: &str, secret: &str) -> bool {
    let length = secret.len().min(8);
    (0..=secret.len() - length).any(|start| text.contains(&secret[start..start + length]))
}
