//! The files behind this process's connections, and what other programs can do to them.
//!
//! SQLite trusts that its files stay where they are and that its locks hold. In a host neither is
//! safe: closing any descriptor of a file, as an agent's `read` tool does, drops all the process's
//! POSIX locks on it, and people copy backups over the database.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use file_id::{FileId, get_file_id};
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::config::DbConfig;

/// What SQLite adds to the database's name for the files that it keeps beside it.
pub const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Where a database's header says whether it has a WAL, and what it says if not.
pub const WAL_FLAGS: std::ops::Range<usize> = 18..20;
pub const WITHOUT_WAL: [u8; 2] = [1, 1];

/// Locked while any connection opens or closes, since those of one process share locks and memory.
static OPEN: Mutex<Vec<Weak<Files>>> = Mutex::new(Vec::new());

/// One database's files as they were opened. All the process's connections to it share this.
pub struct Files {
    /// The database as it was named, and its WAL and shared memory.
    paths: [PathBuf; 3],
    ids: [Option<FileId>; 3],
    wal_flags: Option<[u8; 2]>,
    database: Mutex<File>,
    shared_memory: Option<File>,
}

/// SQLite follows links before it names a database's other files.
pub fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut path = database.canonicalize().unwrap_or_else(|_| database.into()).into_os_string();
    path.push(suffix);
    path.into()
}

pub fn wal_has_frames(database: &Path) -> bool {
    beside(database, "-wal").metadata().is_ok_and(|wal| wal.len() > 0)
}

/// Calls `connect` once it is safe to, and gives what it gave with the files that it opened.
/// `None` means that the files have changed under a connection which is still in use.
pub fn open<T, E: From<io::Error>>(
    path: &Path,
    connect: impl FnOnce() -> Result<T, E>,
) -> Result<Option<(T, Arc<Files>)>, E> {
    let mut open = OPEN.lock();
    open.retain(|files| files.strong_count() > 0);
    let id = get_file_id(path).ok();
    let same = |files: &Arc<Files>| files.paths[0] == path || (id.is_some() && files.ids[0] == id);
    if let Some(files) = open.iter().filter_map(Weak::upgrade).find(same) {
        return Ok(if files.are_intact() { Some((connect()?, files)) } else { None });
    }

    create_privately(path)?;
    let mut database = File::open(path)?;
    let paths = [path.into(), beside(path, "-wal"), beside(path, "-shm")];
    // A backup was put here, and this WAL is the replaced file's. SQLite would mix the two.
    if wal_has_frames(path) && wal_flags(&mut database) == Some(WITHOUT_WAL) {
        fs::remove_file(&paths[1])?;
        let _ = fs::remove_file(&paths[2]);
    }
    let connection = connect()?;
    let files = Arc::new(Files {
        ids: ids(&paths),
        wal_flags: wal_flags(&mut database),
        database: Mutex::new(database),
        shared_memory: File::open(&paths[2]).ok(),
        paths,
    });
    files.pin(true);
    open.push(Arc::downgrade(&files));
    Ok(Some((connection, files)))
}

pub fn close(connection: Connection, files: Arc<Files>) {
    let _open = OPEN.lock();
    if !files.are_intact() {
        // A database that was moved may have left its WAL behind, which the next one would discard.
        if get_file_id(&files.paths[0]).ok() != files.ids[0] {
            let _ = connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
        // Otherwise what we have open is out of date, and must not be written into the file.
        let _ = connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true);
    }
    // The last connection folds the WAL into the database, unless it finds a lock.
    if Arc::strong_count(&files) == 1 {
        files.pin(false);
    }
    drop((connection, files));
}

impl Files {
    /// Whether a commit would reach the database that the path names now.
    pub fn are_intact(&self) -> bool {
        ids(&self.paths) == self.ids && wal_flags(&mut self.database.lock()) == self.wal_flags
    }

    /// Doubles the two locks by which other processes know that the WAL is in use, with locks that
    /// belong to our descriptors and so survive a stray close. Without them the next process to leave
    /// would delete the WAL; where they are not to be had, [`Self::are_intact`] notices that.
    #[cfg(target_os = "linux")]
    fn pin(&self, held: bool) {
        use nix::fcntl::{FcntlArg, fcntl};
        use nix::libc;

        // From <https://sqlite.org/walformat.html> and the file format's lock-byte page.
        const SHARED_BYTES: (i64, i64) = (0x4000_0002, 510);
        const IN_USE_BYTE: (i64, i64) = (128, 1);

        let Some(shared_memory) = self.shared_memory.as_ref().filter(|_| self.wal_flags != Some(WITHOUT_WAL))
        else {
            return;
        };
        let l_type = if held { libc::F_RDLCK } else { libc::F_UNLCK } as _;
        for (file, (l_start, l_len)) in [(&*self.database.lock(), SHARED_BYTES), (shared_memory, IN_USE_BYTE)]
        {
            let lock = libc::flock { l_type, l_whence: libc::SEEK_SET as _, l_start, l_len, l_pid: 0 };
            let _ = fcntl(file, FcntlArg::F_OFD_SETLK(&lock));
        }
    }

    #[cfg(not(target_os = "linux"))]
    fn pin(&self, _held: bool) {
        // Held all the same, so that no other file can be given its id.
        let _ = &self.shared_memory;
    }
}

fn ids(paths: &[PathBuf; 3]) -> [Option<FileId>; 3] {
    paths.each_ref().map(|path| get_file_id(path).ok())
}

fn wal_flags(database: &mut File) -> Option<[u8; 2]> {
    let mut header = [0; WAL_FLAGS.end];
    database.rewind().and_then(|()| database.read_exact(&mut header)).ok()?;
    header[WAL_FLAGS].try_into().ok()
}

/// SQLite gives its other files the permissions of this one.
fn create_privately(path: &Path) -> io::Result<()> {
    let (mut folder, mut file) = (DirBuilder::new(), OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    path.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
    match file.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}
