//! The calls that move bytes for an open `upload` or `download`.

use std::collections::BTreeMap;

use lendtab_core::tab::operations;
use lendtab_protocol::commands::{
    DownloadProgress, DownloadState, Piece, TransferEnd, TransferPull, TransferPush, TransferWatch,
};
use lendtab_protocol::wire::FilePiece;
use lendtab_protocol::{Error, Handle, Reason, Result, TabId};

use crate::page::probe;
use crate::runtime::watch::watched;
use crate::state::handles::{InSession, OnTab};

watched! {
    /// By session and the client's own id.
    static TRANSFERS: BTreeMap<(String, String), Transfer>;
}

struct Transfer {
    tab: TabId,
    stage: Stage,
}

#[derive(Clone)]
pub enum Stage {
    Receiving {
        frame: i32,
        bytes_left: u64,
    },
    /// `path` is the browser's copy.
    Fetching {
        arriving: DownloadProgress,
        path: String,
    },
    Ended {
        /// The client's path, if it has the file.
        saved: Option<String>,
    },
}

/// Keeps a transfer open to its session's calls, until it is dropped.
pub struct Open<'a> {
    tab: &'a OnTab,
    key: (String, String),
}

impl<'a> Open<'a> {
    pub fn new(tab: &'a OnTab, id: &str) -> Result<Self> {
        if id.is_empty() {
            return Err(Error::new(Reason::InvalidArgument, "the call names no transfer"));
        }
        Ok(Self { tab, key: (tab.session().to_owned(), id.into()) })
    }

    pub fn set(&self, stage: Stage) {
        TRANSFERS.update(|all| all.insert(self.key.clone(), Transfer { tab: self.tab.id(), stage }));
    }

    pub async fn until<T>(&self, check: impl Fn(&Stage) -> Option<T>) -> Result<T> {
        self.tab.until(|_| TRANSFERS.read(|all| check(&all.get(&self.key)?.stage))).await
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        TRANSFERS.update(|all| all.remove(&self.key));
    }
}

/// Waits for one of the session's transfers to reach a stage, and checks the lease on its tab.
/// The command that opens it may still be in that tab's queue.
async fn await_stage<T>(
    session: &InSession,
    id: &str,
    check: impl Fn(&Stage) -> Option<T>,
) -> Result<(OnTab, T)> {
    let key = (session.id().to_owned(), id.to_owned());
    let (tab, found) = TRANSFERS
        .until(|all| {
            let transfer = all.get(&key)?;
            Some((transfer.tab, check(&transfer.stage)?))
        })
        .await;
    Ok((session.leased_tab(Some(tab)).await?, found))
}

fn advance(session: &InSession, id: String, change: impl FnOnce(&mut Stage)) {
    TRANSFERS.update(|all| all.get_mut(&(session.id().to_owned(), id)).map(|it| change(&mut it.stage)));
}

impl Handle<TransferPush> for InSession {
    async fn handle(&self, request: TransferPush) -> Result<Piece> {
        let receiving = |stage: &Stage| match *stage {
            Stage::Receiving { frame, .. } => Some(frame),
            _ => None,
        };
        let (tab, frame) = await_stage(self, &request.transfer, receiving).await?;
        let kept: Option<u64> = probe::call(&tab, frame, operations::STORE_PIECE, &request).await?;
        let kept =
            kept.ok_or_else(|| Error::new(Reason::PageChanged, "the page was replaced during the upload"))?;
        advance(self, request.transfer, |stage| {
            if let Stage::Receiving { bytes_left, .. } = stage {
                *bytes_left = bytes_left.saturating_sub(kept);
            }
        });
        Ok(Piece::default())
    }
}

impl Handle<TransferWatch> for InSession {
    async fn handle(&self, request: TransferWatch) -> Result<DownloadProgress> {
        let further = |stage: &Stage| match stage {
            Stage::Fetching { arriving, .. } => {
                let file = &arriving.file;
                (file.state == DownloadState::Complete || file.byte_size != request.seen)
                    .then(|| arriving.clone())
            }
            _ => None,
        };
        Ok(await_stage(self, &request.transfer, further).await?.1)
    }
}

impl Handle<TransferPull> for InSession {
    async fn handle(&self, TransferPull { transfer, offset }: TransferPull) -> Result<Piece> {
        let whole = |stage: &Stage| match stage {
            Stage::Fetching { arriving, path } if arriving.file.state == DownloadState::Complete => {
                Some(FilePiece { path: path.into(), byte_size: arriving.file.byte_size, offset })
            }
            _ => None,
        };
        self.call().from_file.set(Some(await_stage(self, &transfer, whole).await?.1));
        Ok(Piece::default())
    }
}

impl Handle<TransferEnd> for InSession {
    async fn handle(&self, TransferEnd { transfer, saved, saved_as }: TransferEnd) -> Result<Piece> {
        advance(self, transfer, |stage| *stage = Stage::Ended { saved: saved.then_some(saved_as) });
        Ok(Piece::default())
    }
}
