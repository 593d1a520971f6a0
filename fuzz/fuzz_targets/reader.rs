//! Grows a log from arbitrary pieces, reading it after each. The reader must not crash, and what it
//! proves from memory, a reader that starts afresh and the entries must not contradict.
#![no_main]

use std::fs;
use std::io::Write;
use std::sync::LazyLock;

use dsh_local_feedback::journal::{Folder, LogFile, Reader};
use dsh_local_feedback::model::Id;
use libfuzzer_sys::fuzz_target;
use tempfile::TempDir;

static ROOT: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

/// Checksums would stop the fuzzer at the first frame, so most pieces are framed for it.
fn encode(text: &[u8], compressed: bool) -> Vec<u8> {
    if !compressed {
        return text.to_vec();
    }
    let mut encoder = zstd::bulk::Compressor::new(1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.compress(text).unwrap()
}

// The first byte picks the format. Pieces are separated by 0xFF; one that starts with `!` goes in unframed.
fuzz_target!(|data: &[u8]| {
    let Some((flags, pieces)) = data.split_first() else { return };
    let (compressed, newer) = (flags & 1 == 1, flags & 2 == 2);
    let name =
        format!("session{}.jsonl{}", if newer { ".v4" } else { "" }, if compressed { ".zstd" } else { "" });
    let version = if newer { r#""version":4,"isSeeded":false"# } else { r#""version":0"# };
    let header =
        format!("{{\"type\":\"session\",{version},\"id\":\"s\",\"createdAt\":0,\"delegationDepth\":0}}\n");

    let dir = ROOT.path().join("_no-cwd/s");
    fs::create_dir_all(&dir).unwrap();
    let mut file = fs::File::create(dir.join(&name)).unwrap();
    if flags & 4 == 0 {
        file.write_all(&encode(header.as_bytes(), compressed)).unwrap();
    }

    let folder = Folder::of_host(ROOT.path().into(), &name).unwrap();
    let (session, answer, warm) = (Id::from("s"), Id::from("a"), Reader::new(folder.clone()));
    let prove = |reader: &Reader| reader.open(&session, None)?.prove(&answer);
    for piece in pieces.split(|byte| *byte == 0xFF).take(8) {
        file.write_all(&piece.strip_prefix(b"!").map_or_else(|| encode(piece, compressed), Vec::from))
            .unwrap();

        let proof = prove(&warm);
        assert!(proof.is_none() || proof == prove(&Reader::new(folder.clone())));
        let mut entries = Vec::new();
        if let Ok(Some(log)) = LogFile::open(&folder, &session, None)
            && log.read_entries(&mut entries, |_| false).is_ok()
        {
            assert!(proof.is_none() || entries.iter().any(|entry| entry.answer_id() == Some(&answer)));
        }
    }
    fs::remove_file(dir.join(name)).unwrap();
});
