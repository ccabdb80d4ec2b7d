//! Reading part of a finished download. Only the extension can name the file; no client's message does.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, SeekFrom};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use lendtab_protocol::commands::{PIECE_BYTES, Piece};
use lendtab_protocol::wire::{Answer, FilePiece, Outcome};
use lendtab_protocol::{Error, Reason};
use serde_json::json;

pub fn read_piece(piece: &FilePiece) -> Outcome {
    let bytes = read(piece).map_err(|cause| {
        Error::new(Reason::DownloadFailed, format!("cannot read the browser's copy: {cause}"))
            .with_hint("It may have been moved or changed since it arrived. Download it again.")
    })?;
    Ok(Answer { result: json!(Piece { data: STANDARD.encode(bytes) }), ..Default::default() })
}

fn read(piece: &FilePiece) -> io::Result<Vec<u8>> {
    let mut options = OpenOptions::new();
    // Whoever can write to the downloads folder could have put a link or a pipe in the file's place.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        (rustix::fs::OFlags::NOFOLLOW | rustix::fs::OFlags::NONBLOCK).bits() as i32,
    );
    let mut file = options.read(true).open(&piece.path)?;
    let found = file.metadata()?;
    if !found.is_file() || found.len() != piece.byte_size || piece.path.is_symlink() {
        return Err(io::Error::other("it is no longer the file that was downloaded"));
    }
    file.seek(SeekFrom::Start(piece.offset))?;
    let mut bytes = Vec::new();
    file.take(PIECE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_file_that_arrived_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let piece =
            |name: &str, byte_size| FilePiece { path: folder.path().join(name), byte_size, offset: 2 };
        std::fs::write(folder.path().join("a"), "hello").unwrap();
        assert_eq!(read(&piece("a", 5)).unwrap(), b"llo");
        assert!(read(&piece("a", 6)).is_err() && read(&piece("gone", 5)).is_err());
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink("a", folder.path().join("link")).unwrap();
            assert!(read(&piece("link", 5)).is_err());
        }
    }
}
