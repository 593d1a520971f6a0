//! What redaction removes and what it leaves. Every secret is made up when the test runs.

mod home;
mod made_up;
mod precision;
mod recall;
mod session;

use dsh_local_feedback::dataset::redact::{Redaction, Redactor};

fn redactor() -> Redactor {
    Redaction::new(&[], None).redactor()
}

fn redact(text: &str) -> String {
    redactor().text(text).into_owned()
}
