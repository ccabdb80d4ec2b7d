//! The host's end of one client's connection.

use std::sync::Arc;
use std::time::Duration;

use lendtab_protocol::wire::{FromClient, HostInfo, ToClient};
use lendtab_protocol::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWrite, BufReader};
use tokio::sync::mpsc::{self, Receiver};
use tokio::time::timeout;
use tracing::warn;

use super::broker::{Broker, ClientId, Waiter};
use crate::frame::{self, Frame};
use crate::journal::Keeper;
use crate::{Home, memory};

/// Calls on one connection that are unanswered, or answered and not yet sent.
const MAX_CALLS: usize = 256;
/// How long a refused client has to read why.
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(5);

pub async fn serve(
    stream: impl AsyncRead + AsyncWrite,
    broker: Arc<Broker>,
    journals: Arc<Keeper>,
    home: Home,
) {
    let (input, mut output) = tokio::io::split(stream);
    let mut input = BufReader::new(input);
    let Some(hello) = Frame::read(&mut input).await else { return };
    let (client, info) = match admit(&hello, &broker) {
        Ok(admitted) => admitted,
        Err(error) => return refuse(&mut output, error).await,
    };
    if frame::send(&mut output, &ToClient::Hello(info)).await.is_err() {
        return;
    }

    let (replies, queued) = mpsc::channel(MAX_CALLS);
    let refusal = {
        let mut writing = std::pin::pin!(write(&mut output, queued));
        let refusal = tokio::select! {
            ended = read(&mut input, &broker, &journals, &home, client, replies) => ended.err(),
            () = &mut writing => None,
        };
        broker.cancel_calls_of(client).await;
        // A refusal must not land in the middle of a reply.
        match refusal {
            Some(error) => timeout(REFUSAL_TIMEOUT, writing).await.ok().map(|()| error),
            None => None,
        }
    };
    if let Some(error) = refusal {
        refuse(&mut output, error).await;
    }
}

fn admit(hello: &Frame, broker: &Broker) -> Result<(ClientId, HostInfo)> {
    match hello.decode()? {
        FromClient::Hello(version) => broker.admit(&version),
        FromClient::Call { .. } => Err(Error::new(Reason::MalformedFrame, "the first message must be hello")),
    }
}

/// Passes calls on until the client goes away, or sends something that ends the connection.
async fn read(
    input: &mut (impl AsyncRead + Unpin),
    broker: &Broker,
    journals: &Keeper,
    home: &Home,
    client: ClientId,
    replies: mpsc::Sender<ToClient>,
) -> Result<()> {
    while let Some(frame) = Frame::read(input).await {
        let FromClient::Call { id, call } = frame.decode()? else {
            return Err(Error::new(Reason::MalformedFrame, "hello was sent twice"));
        };
        let slot = replies.clone().try_reserve_owned().map_err(|_| {
            Error::new(Reason::QueueFull, format!("one connection may have {MAX_CALLS} calls in flight"))
                .with_hint("Read the replies before sending more calls.")
        })?;
        if memory::is_memory_call(&call) {
            let home = home.clone();
            tokio::task::spawn_blocking(move || {
                slot.send(ToClient::Reply { id, outcome: memory::answer(&home, call.get()) });
            });
        } else if let Some(outcome) = journals.answer(&call) {
            slot.send(ToClient::Reply { id, outcome });
        } else {
            broker.call(Waiter { client, id, slot }, call).await;
        }
    }
    Ok(())
}

async fn write(output: &mut (impl AsyncWrite + Unpin), mut queued: Receiver<ToClient>) {
    while let Some(reply) = queued.recv().await
        && frame::send(output, &reply).await.is_ok()
    {}
}

async fn refuse(output: &mut (impl AsyncWrite + Unpin), error: Error) {
    warn!(reason = ?error.reason, "refused a client: {}", crate::log::loggable(&error.message));
    _ = timeout(REFUSAL_TIMEOUT, frame::send(output, &ToClient::Refused(error))).await;
}
