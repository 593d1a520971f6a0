//! Dependencies point one way.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const FOLDERS: [&str; 11] = [
    "model", "journal", "host", "store", "transfer", "rating", "review", "dataset", "home", "cli", "binding",
];

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn a_folder_imports_only_those_above_it() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(fs::read_dir(&src).unwrap().count(), FOLDERS.len() + 1, "lib.rs and the folders named here");

    for (place, folder) in FOLDERS.iter().enumerate() {
        let below =
            FOLDERS[place + 1..].iter().map(|below| format!(r"crate::(\{{[^;]*?[ {{]|\{{)?{below}(?-u:\b)"));
        let libraries = [("cli", "clap::"), ("binding", "napi::")];
        let others = libraries.iter().filter(|(owner, _)| owner != folder).map(|(_, path)| path.to_string());
        let forbidden = Regex::new(&below.chain(others).collect::<Vec<_>>().join("|")).unwrap();
        for file in sources(&src.join(folder)) {
            let text = fs::read_to_string(&file).unwrap();
            assert_eq!(forbidden.find(&text).map(|found| found.as_str()), None, "in {}", file.display());
        }
    }
}
