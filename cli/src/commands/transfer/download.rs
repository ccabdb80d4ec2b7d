use std::io::Write;
use std::path::PathBuf;
use std::pin::pin;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::{StreamExt, stream};
use lendtab_host::Home;
use lendtab_protocol::commands::{
    Download, DownloadInfo, DownloadState, PIECE_BYTES, TransferEnd, TransferPull, TransferWatch,
};
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{EffectState, Error, Reason, Result};
use serde_json::json;

use super::pieces::{PIECES_IN_FLIGHT, Transfer};
use crate::commands::context::Caller;
use crate::fs::{Destination, cannot};

pub async fn download(home: &Home, mut request: Download, scope: Scope, caller: Caller) -> Outcome {
    let destination = Destination::check(&std::mem::take(&mut request.out), request.overwrite)
        .map_err(|error| error.with_effect(EffectState::None))?;
    let transfer = Transfer::new(home, scope, caller);
    request.transfer.clone_from(&transfer.id);

    let mut command = pin!(transfer.send(request));
    let receive = async {
        let file = wait_for_file(&transfer).await?;
        let saved = save(&transfer, &file, destination).await;
        Ok::<_, Error>((file, saved))
    };
    let (file, saved) = tokio::select! {
        biased;
        // It succeeds this early only when it reports an earlier attempt.
        outcome = &mut command => return outcome,
        received = receive => received?,
    };
    let saved_as = saved.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    transfer.ask(TransferEnd { transfer: transfer.id.clone(), saved: saved.is_ok(), saved_as }).await?;
    let mut answer = command.await?;
    let path = saved.map_err(|mut error| {
        if error.reason != Reason::DownloadFailed {
            let hint = format!("{} The browser still has it: use {}.", error.hint(), file.command());
            error = error.with_hint(hint).with_data("download_id", file.download_id);
        }
        error.with_effect(EffectState::Committed)
    })?;
    answer.result["path"] = json!(path.display().to_string());
    Ok(answer)
}

/// Waits until the browser has the whole file.
async fn wait_for_file(transfer: &Transfer<'_>) -> Result<DownloadInfo> {
    transfer.progress.set_message("downloading");
    let mut seen = 0;
    loop {
        let progress = transfer.ask(TransferWatch { transfer: transfer.id.clone(), seen }).await?;
        if progress.file.state == DownloadState::Complete {
            return Ok(progress.file);
        }
        seen = progress.file.byte_size;
        transfer.progress.set_length(progress.expected_bytes.max(seen));
        transfer.progress.set_position(seen);
    }
}

async fn save(transfer: &Transfer<'_>, file: &DownloadInfo, mut destination: Destination) -> Result<PathBuf> {
    let path = destination.path_for(&file.suggested_filename)?;
    transfer.progress.set_length(file.byte_size);
    transfer.progress.reset();
    transfer.progress.set_message("saving");
    let offsets = stream::iter((0..file.byte_size).step_by(PIECE_BYTES as usize));
    let pull = |offset| transfer.ask(TransferPull { transfer: transfer.id.clone(), offset });
    let mut pieces = offsets.map(pull).buffered(PIECES_IN_FLIGHT);
    let mut left = file.byte_size;
    while let Some(piece) = pieces.next().await {
        let bytes = STANDARD.decode(piece?.data).unwrap_or_default();
        if bytes.len() as u64 != left.min(PIECE_BYTES) {
            return Err(Error::new(Reason::DownloadFailed, "part of the file did not come through"));
        }
        destination.spool.write_all(&bytes).map_err(cannot("write", &path))?;
        left -= bytes.len() as u64;
        transfer.progress.inc(bytes.len() as u64);
    }
    destination.publish(&path)?;
    Ok(path)
}
