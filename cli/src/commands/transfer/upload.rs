use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::UNIX_EPOCH;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::{StreamExt, TryStreamExt, stream};
use lendtab_host::Home;
use lendtab_protocol::commands::{OfferedFile, PIECE_BYTES, TransferPush, Upload};
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{EffectState, Result};

use super::pieces::{PIECES_IN_FLIGHT, Transfer};
use crate::commands::context::Caller;
use crate::fs::cannot;

pub async fn upload(home: &Home, mut request: Upload, scope: Scope, caller: Caller) -> Outcome {
    let untouched = |error: lendtab_protocol::Error| error.with_effect(EffectState::None);
    let paths = std::mem::take(&mut request.file);
    let offer = paths.iter().map(Path::new).map(|path| describe(path).map_err(cannot("read", path)));
    request.offer = offer.collect::<Result<_>>().map_err(untouched)?;
    let size = request.checked_size().map_err(untouched)?;

    let transfer = Transfer::new(home, scope, caller);
    request.transfer.clone_from(&transfer.id);
    transfer.progress.set_length(size);
    transfer.progress.set_message("uploading");
    tokio::select! {
        biased;
        outcome = transfer.send(request.clone()) => outcome,
        Err(error) = push_all(&transfer, &paths, &request.offer) => Err(error),
    }
}

fn describe(path: &Path) -> io::Result<OfferedFile> {
    let found = fs::metadata(path)?;
    if !found.is_file() {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    File::open(path)?;
    let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    Ok(OfferedFile {
        name: path.file_name().unwrap_or_default().to_string_lossy().into(),
        mime: mime_guess::from_path(path).first_raw().unwrap_or_default().into(),
        byte_size: found.len(),
        modified_ms: modified.unwrap_or_default().as_millis() as u64,
    })
}

async fn push_all(transfer: &Transfer<'_>, paths: &[String], offer: &[OfferedFile]) -> Result<()> {
    for (file, (path, offered)) in paths.iter().map(Path::new).zip(offer).enumerate() {
        let unreadable = |cause| cannot("read", path)(cause).with_effect(EffectState::None);
        let source = &File::open(path).map_err(unreadable)?;
        let push = |piece: u64| async move {
            let bytes = read_piece(source, piece * PIECE_BYTES, offered.byte_size).map_err(unreadable)?;
            let data = STANDARD.encode(&bytes);
            transfer
                .ask(TransferPush { transfer: transfer.id.clone(), file, piece: piece as usize, data })
                .await?;
            transfer.progress.inc(bytes.len() as u64);
            Ok(())
        };
        let pieces = stream::iter(0..offered.byte_size.div_ceil(PIECE_BYTES)).map(Result::Ok);
        pieces.try_for_each_concurrent(PIECES_IN_FLIGHT, push).await?;
    }
    Ok(())
}

fn read_piece(mut source: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    if source.metadata()?.len() != size {
        return Err(io::Error::other("it changed during the upload"));
    }
    let mut bytes = vec![0; (size - offset).min(PIECE_BYTES) as usize];
    source.seek(SeekFrom::Start(offset))?;
    source.read_exact(&mut bytes)?;
    Ok(bytes)
}
