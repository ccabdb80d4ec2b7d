//! The broker between one browser profile's extension and any number of local clients, and the clients' half
//! of that link. It passes calls on and decides nothing about them, and it keeps site memory.

pub mod atomic;
mod broker;
pub mod client;
mod clients;
mod folder;
pub mod frame;
mod home;
mod installation;
mod journal;
pub mod log;
pub mod memory;
mod piece;
mod port;
pub mod relay;
mod sandbox;
pub mod secrets;
mod socket;
pub mod stops;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use home::{Home, data_dir};
pub use installation::Installation;
use lendtab_protocol::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tracing::{error, info, warn};

use crate::broker::Broker;
use crate::log::loggable;
use crate::socket::Listener;

/// `bsk browser launch` gives the browser its profile's name in this, and the host inherits it.
pub const LAUNCHED_VARIABLE: &str = "BSK_LAUNCHED_PROFILE";

/// Runs as the browser's native-messaging host for the extension at `origin`, until the port closes.
pub async fn run(origin: &str) -> Result<()> {
    let installation = Installation::of_this_program()?;
    let home = Home::at(&installation.home);
    log::to_file(home.clone());
    let outcome = if installation.allowed_origins.iter().any(|allowed| allowed == origin) {
        serve(&home, tokio::io::stdin(), tokio::io::stdout()).await
    } else {
        let message = format!("refused the extension at {}", loggable(origin));
        Err(Error::new(Reason::ForeignExtension, message))
    };
    outcome.inspect_err(|failure| error!("{}", failure.message))
}

/// Serves clients for the extension at the other end of `input` and `output`, until either closes.
pub async fn serve(
    home: &Home,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> Result<()> {
    let mut input = BufReader::new(input);
    let Some((version, instance_id)) = port::await_hello(&mut input).await? else {
        return Ok(());
    };
    let listener = async { Listener::claim(home.run_folder().create()?, &instance_id).await }.await;
    let listener = listener.map_err(|cause| {
        let message = format!("cannot listen in {}: {cause}", home.run_folder().path().display());
        Error::new(Reason::LocalFailure, message)
    })?;
    info!(browser = %instance_id, extension = %loggable(&version.product), protocol = version.protocol, "listening");

    _ = journal::prune(home);
    let (broker, outbox) = Broker::new(version);
    broker.introduce().await;
    tokio::select! {
        () = port::read(&mut input, &broker, home) => {}
        () = port::write(output, outbox) => {}
        () = accept(listener, &broker, home) => {}
    }
    info!(browser = %instance_id, "the browser closed the port");
    Ok(())
}

async fn accept(mut listener: Listener, broker: &Arc<Broker>, home: &Home) {
    // Dropping the set ends every connection.
    let mut connections = tokio::task::JoinSet::new();
    loop {
        match listener.accept().await {
            Ok(stream) => _ = connections.spawn(clients::serve(stream, Arc::clone(broker), home.clone())),
            Err(cause) => {
                // Most likely out of descriptors, which only a departing client can cure.
                warn!("cannot accept a client: {cause}");
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}

/// Milliseconds since 1970.
pub fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}
