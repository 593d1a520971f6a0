//! The home folder.

use std::path::Path;

use dsh_local_feedback::dataset::redact::Redaction;

fn assert_neutral(home: Option<&str>, cwd: Option<&str>, cases: &[(&str, &str)]) {
    let mut redactor = Redaction::new(&[], home.map(Path::new)).redactor();
    cwd.inspect(|cwd| redactor.learn_workspace(cwd));
    for (text, neutral) in cases {
        assert_eq!(redactor.text(text), *neutral);
    }
}

#[test]
fn a_unix_home_becomes_neutral_in_each_spelling() {
    let cases = [
        ("cd /home/ann/shop", "cd /home/me/shop"),
        ("HOME=/home/ann\nIt is /home/ann.", "HOME=/home/me\nIt is /home/me."),
        ("文件在/home/ann里", "文件在/home/me里"),
        (r#""\/home\/ann\/shop""#, r#""\/home\/me\/shop""#),
        ("file:///home/ann/a?b=%2Fhome%2Fann%2Fc", "file:///home/me/a?b=%2Fhome%2Fme%2Fc"),
        ("--- a/home/ann/notes", "--- a/home/me/notes"),
        ("sessions/--home-ann-shop--/", "sessions/--home-me-shop--/"),
        ("/home/anna /home/ann.lee ann go-home-ann-now", "/home/anna /home/ann.lee ann go-home-ann-now"),
    ];
    assert_neutral(Some("/home/ann/"), None, &cases);
    assert_neutral(None, Some("/home/ann/shop"), &cases);
}

#[test]
fn a_windows_home_becomes_neutral_in_each_spelling() {
    let cases = [
        (r"C:\Users\Ann Lee\shop", r"C:\Users\me\shop"),
        (r#""c:\\users\\ann lee\\shop""#, r#""c:\\users\\me\\shop""#),
        (
            "C:/Users/Ann Lee /c/Users/Ann Lee/a /mnt/c/Users/Ann Lee",
            "C:/Users/me /c/Users/me/a /mnt/c/Users/me",
        ),
        ("file:///C:/Users/Ann%20Lee/a", "file:///C:/Users/me/a"),
    ];
    assert_neutral(Some(r"C:\Users\Ann Lee"), None, &cases);
    assert_neutral(None, Some(r"C:\Users\Ann Lee\shop"), &cases);
    assert_neutral(None, Some(r"D:\Users\小明"), &[(r"D:\Users\小明\桌面", r"D:\Users\me\桌面")]);
}

#[test]
fn the_exporters_home_and_the_sessions_both_go() {
    assert_neutral(
        Some("/data/ann"),
        Some("/Users/bo/shop"),
        &[("/data/ann/a /Users/bo/b", "/home/me/a /Users/me/b")],
    );
}

#[test]
fn root_is_a_home_only_where_a_path_begins() {
    let others = "</root> ./root /var/root /rooted \\root --root-dir";
    assert_neutral(
        Some("/root"),
        None,
        &[("ls /root/.ssh '/root'", "ls /home/me/.ssh '/home/me'"), (others, others)],
    );
    assert_neutral(Some("/"), None, &[("/etc/hosts", "/etc/hosts")]);
}
