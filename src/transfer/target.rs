//! The files that commands write. Each appears whole or not at all, and spoils no other.

use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::host::Logs;
use crate::store::Store;
use crate::transfer::import::{Input, Intake, Kind};
use crate::{Fault, Result};

/// A new file is owner-only, since it may hold conversations. On Linux it has no name until it is
/// whole, so a command that is killed leaves nothing.
pub fn create(store: &Store, logs: &Logs, path: &Path) -> Result<AtomicWriteFile> {
    let refuse = |what: &str| Err(Fault::Invalid(format!("{} is {what}", path.display())));
    // A link's target is what gets replaced, or the new file would take the link's mode, 0777.
    let target = match path.canonicalize() {
        Err(_) if !path.is_symlink() => std::path::absolute(path).and_then(|path| {
            Ok(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
        }),
        target => target,
    }
    .map_err(Fault::file(path))?;

    if store.owns(&target) {
        return refuse("the ratings database");
    } else if logs.folder.as_ref().is_some_and(|folder| folder.contains(&target)) {
        return refuse("among the session logs");
    } else if target.is_file() {
        let existing = Input::open(&target)?;
        match existing.kind {
            Kind::Database => return refuse("a database"),
            Kind::SessionLog => return refuse("a session log or a zstd file"),
            Kind::Sidecar => match Intake::new(store, logs).unseen_in_sidecar(existing)? {
                0 => {}
                unseen => {
                    return refuse(&format!(
                        "the stock plugin's, and this database has not taken in {unseen} of its ratings. \
                             Run `import` on that file first, or move it aside"
                    ));
                }
            },
            _ => {}
        }
    } else if target.exists() {
        return refuse("not a regular file; redirect standard output instead");
    }
    let mut options = AtomicWriteFile::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(false).open(target).map_err(Fault::file(path))
}
