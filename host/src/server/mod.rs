//! The host that a browser starts: the native-messaging port on one side, a local socket on the other.

mod broker;
mod connection;
mod download;
mod pdf;
mod port;

use std::sync::Arc;
use std::time::Duration;

use lendtab_protocol::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tracing::{error, info, warn};

use self::broker::Broker;
pub use self::broker::LAUNCHED_VARIABLE;
use crate::home::Home;
use crate::installation::Installation;
use crate::journal::Keeper;
use crate::log::{self, loggable};
use crate::socket::Listener;

/// Runs as the browser's native-messaging host for the extension at `origin`, until the port closes.
/// Firefox gives the extension's id in place of an origin.
pub async fn run(origin: &str) -> Result<()> {
    let installation = Installation::of_this_program()?;
    let home = Home::at(&installation.home);
    log::to_file(home.clone());
    let outcome = if installation.allows(origin) {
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

    let journals = Arc::new(Keeper::start(home));
    let (broker, outbox) = Broker::new(version);
    broker.send_hello().await;
    tokio::select! {
        () = port::read(&mut input, &broker, &journals) => {}
        () = port::write(output, outbox) => {}
        () = accept(listener, &broker, &journals, home) => {}
    }
    info!(browser = %instance_id, "the browser closed the port");
    Ok(())
}

async fn accept(mut listener: Listener, broker: &Arc<Broker>, journals: &Arc<Keeper>, home: &Home) {
    // Dropping the set ends every connection.
    let mut connections = tokio::task::JoinSet::new();
    loop {
        match listener.accept().await {
            Ok(stream) => {
                _ = connections.spawn(connection::serve(
                    stream,
                    Arc::clone(broker),
                    Arc::clone(journals),
                    home.clone(),
                ))
            }
            Err(cause) => {
                // Most likely out of descriptors, which only a departing client can cure.
                warn!("cannot accept a client: {cause}");
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        }
        while connections.try_join_next().is_some() {}
    }
}
