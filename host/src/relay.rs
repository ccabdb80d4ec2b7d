//! `bsk relay`: the end that is on the browser's machine.

use std::collections::HashMap;

use lendtab_protocol::wire::{HostInfo, Version};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::value::RawValue;
use tokio::io::{AsyncRead, BufReader};
use tokio::sync::mpsc::{self, Sender};
use tokio::task::AbortHandle;

use crate::Home;
use crate::client::relay::{FromRelay, ToRelay};
use crate::client::{self, Failure};
use crate::frame::{self, Frame};

/// Replies that may wait for a slow link.
const MAX_QUEUED_REPLIES: usize = 16;

/// Serves one client on standard input and output, until it closes either.
pub async fn serve(home: Home) -> Result<()> {
    let (replies, mut queued) = mpsc::channel(MAX_QUEUED_REPLIES);
    let writing = async {
        let mut output = tokio::io::stdout();
        while let Some(reply) = queued.recv().await
            && frame::send(&mut output, &reply).await.is_ok()
        {}
    };
    tokio::spawn(async move {
        let mut calls = HashMap::new();
        let ended = read(BufReader::new(tokio::io::stdin()), &home, &replies, &mut calls).await;
        calls.values().for_each(AbortHandle::abort);
        if let Err(error) = ended {
            _ = replies.send(FromRelay::Refused(error)).await;
        }
    });
    writing.await;
    Ok(())
}

async fn read(
    mut input: impl AsyncRead + Unpin,
    home: &Home,
    replies: &Sender<FromRelay>,
    calls: &mut HashMap<u64, AbortHandle>,
) -> Result<()> {
    while let Some(frame) = Frame::read(&mut input).await {
        let reply = match frame.decode()? {
            ToRelay::Hello(version) => FromRelay::Hello(answer_hello(&version)?),
            ToRelay::Sockets { id } => {
                let paths = |found: Vec<client::Endpoint>| found.into_iter().map(|it| it.path).collect();
                FromRelay::Lines { id, lines: client::local_endpoints(home).map(paths) }
            }
            ToRelay::Log { id } => FromRelay::Lines { id, lines: client::local_log(home) },
            ToRelay::Journal { id, journal } => {
                FromRelay::Lines { id, lines: crate::journal::entries(home, &journal) }
            }
            ToRelay::Call { id, browser, call } => {
                let (home, replies) = (home.clone(), replies.clone());
                let forwarding = tokio::spawn(async move {
                    let reply = match forward(&home, browser, call).await {
                        Ok((host, outcome)) => FromRelay::Reply { id, outcome, host },
                        Err(failure) => FromRelay::Failed { id, failure },
                    };
                    _ = replies.send(reply).await;
                });
                calls.retain(|_, call| !call.is_finished());
                calls.insert(id, forwarding.abort_handle());
                continue;
            }
            ToRelay::Cancel { id } => {
                calls.remove(&id).inspect(|call| call.abort());
                continue;
            }
        };
        _ = replies.send(reply).await;
    }
    Ok(())
}

fn answer_hello(client: &Version) -> Result<HostInfo> {
    let version = Version::current();
    if client.protocol != version.protocol {
        let message = format!("bsk is {} here and {} behind the relay", client.product, version.product);
        let hint = "Install the same release of bsk on both machines.";
        return Err(Error::new(Reason::VersionMismatch, message).with_hint(hint));
    }
    Ok(HostInfo { version, pid: std::process::id(), started_at_ms: crate::clock::now_ms(), launched: None })
}

async fn forward(
    home: &Home,
    browser: Option<String>,
    call: Box<RawValue>,
) -> Result<(HostInfo, Box<RawValue>), Failure> {
    let endpoints = client::local_endpoints(home).map_err(Failure::Refused)?;
    let endpoint = endpoints.iter().find(|it| browser.as_ref().is_none_or(|id| it.id() == id));
    endpoint.ok_or(Failure::Absent)?.exchange(call).await
}
