//! The files that commands write. Each appears whole or not at all, and spoils no other.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::terminal::counted;
use crate::import::{Input, Kind, unseen_in_sidecar};
use crate::query::Library;
use crate::{Fault, Result};

pub struct OutputFile {
    file: AtomicWriteFile,
    path: PathBuf,
}

impl OutputFile {
    /// A new file is owner-only, since it may hold conversations. On Linux it has no name until it is
    /// whole, so a command that is killed leaves nothing.
    pub fn create(library: &Library, path: &Path) -> Result<Self> {
        let refuse = |what: &str| Err(Fault::Invalid(format!("{} is {what}", path.display())));
        // A link's target is what gets replaced, or the new file would take the link's mode, 0777.
        let target = match path.canonicalize() {
            Err(_) if !path.is_symlink() => std::path::absolute(path).and_then(|path| {
                Ok(path.with_file_name("").canonicalize()?.join(path.file_name().unwrap_or_default()))
            }),
            target => target,
        }
        .map_err(Fault::file(path))?;

        if library.store.owns(&target) {
            return refuse("the ratings database");
        } else if library.logs.as_ref().is_some_and(|logs| logs.contains(&target)) {
            return refuse("among the session logs");
        } else if target.is_file() {
            let existing = Input::open(&target)?;
            match existing.kind {
                Kind::Database => return refuse("a database"),
                Kind::SessionLog => return refuse("a session log or a zstd file"),
                Kind::Sidecar => match unseen_in_sidecar(library, existing)? {
                    0 => {}
                    unseen => {
                        return refuse(&format!(
                            "the stock plugin's, with {} that this database has not taken in. \
                             Run `import` on that file first, or move it aside",
                            counted(unseen, "rating")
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
        Ok(Self { file: options.read(false).open(target).map_err(Fault::file(path))?, path: path.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(self) -> Result<()> {
        self.file.commit().map_err(Fault::file(&self.path))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
