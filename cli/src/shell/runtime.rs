//! The process's async runtime and its signals.

use lendtab_protocol::{Error, Reason, Result};

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime =
        runtime.map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot start: {cause}")))?;
    let outcome = runtime.block_on(work);
    // A read of standard input cannot be interrupted, so do not wait for one.
    runtime.shutdown_background();
    outcome
}

/// Has a write past `ulimit -f` fail as on a full disk. It would otherwise kill the process halfway.
pub fn outlive_file_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

/// From now on these signals no longer kill the process, so a second one cannot cut the cleaning up short.
pub fn termination() -> Result<impl Future<Output = ()>> {
    listen().map_err(|cause| Error::new(Reason::LocalFailure, format!("cannot listen for signals: {cause}")))
}

fn listen() -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate, mut hangup) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate, mut hangup) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c()?, ctrl_break()?, ctrl_close()?)
    };
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}
