//! The calls of one transfer, and its progress bar.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lendtab_host::Home;
use lendtab_protocol::policy::ClientCommand;
use lendtab_protocol::wire::{Outcome, Scope};
use lendtab_protocol::{Reason, Result};

use crate::client::{TypedCall, route, typed};
use crate::commands::context::Caller;

/// Pieces on their way at once: enough to keep every process busy, and few enough to keep the host small.
pub const PIECES_IN_FLIGHT: usize = 4;

/// How much later than a piece's timeout the command's own may arrive.
const COMMAND_GRACE: Duration = Duration::from_secs(5);

pub struct Transfer<'a> {
    home: &'a Home,
    /// The command's own, since a piece may have to wait for as long as it does.
    scope: Scope,
    pub id: String,
    pub progress: ProgressBar,
}

impl<'a> Transfer<'a> {
    pub fn new(home: &'a Home, scope: Scope, caller: Caller) -> Self {
        // The bar draws itself only if standard error is a terminal.
        let progress = if caller == Caller::Shell { ProgressBar::no_length() } else { ProgressBar::hidden() };
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes}/{total_bytes} {bytes_per_sec}");
        let progress = progress
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_finish(ProgressFinish::AndClear);
        Self {
            home,
            scope,
            id: format!("{:016x}", RandomState::new().hash_one(std::process::id())),
            progress,
        }
    }

    pub async fn send(&self, request: impl ClientCommand) -> Outcome {
        route::send(self.home, TypedCall::new(request, self.scope.clone())).await
    }

    pub async fn ask<R: ClientCommand>(&self, request: R) -> Result<R::Reply> {
        match self.send(request).await {
            // The command's time is up as well, and its own error tells the cause and the effect.
            Err(error) if error.reason == Reason::DeadlineExceeded => {
                tokio::time::sleep(COMMAND_GRACE).await;
                Err(error)
            }
            outcome => typed(&outcome?.result),
        }
    }
}
