//! The client's half: finding the hosts of a home, and making a call to one.

use std::io;
use std::sync::Arc;

use lendtab_protocol::wire::{Call, FromClient, HostInfo, JournalId, Outcome, ToClient, Version};
use lendtab_protocol::{Error, Reason, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{AsyncRead, AsyncWriteExt, BufReader};

use crate::folder::Folder;
use crate::frame::{self, Frame};
use crate::relay::Link;
use crate::{Home, journal, log, sandbox, socket};

/// A place where a host listens, or once did.
#[derive(Clone)]
pub struct Endpoint {
    way: Way,
    /// As the host's own machine writes it.
    pub path: String,
}

#[derive(Clone)]
enum Way {
    Socket(Arc<Folder>),
    Relay(Arc<Link>),
}

/// Why a call has no outcome.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    /// Nobody took the connection. The host may be restarting.
    Absent,
    /// The call never reached the extension.
    Refused(Error),
    /// The call was sent, and what became of it is unknown.
    Lost(Error),
}

/// Every endpoint behind the relay or else in the home, in a stable order. Only a call can tell which are alive.
pub async fn discover(home: &Home) -> Result<Vec<Endpoint>> {
    let Some(link) = Link::from_env().await? else { return on_this_machine(home) };
    let endpoint = |path| Endpoint { way: Way::Relay(Arc::clone(&link)), path };
    Ok(link.sockets().await?.into_iter().map(endpoint).collect())
}

/// The log of the hosts that [`discover`] finds.
pub async fn log_lines(home: &Home) -> Result<Vec<String>> {
    match Link::from_env().await? {
        Some(link) => link.log().await,
        None => log_on_this_machine(home),
    }
}

/// A journal's entries, each a line of JSON, from where [`discover`] looks.
pub async fn journal_entries(home: &Home, id: JournalId) -> Result<Vec<String>> {
    match Link::from_env().await? {
        Some(link) => link.journal(id).await,
        None => journal::entries(home, &id),
    }
}

pub(crate) fn on_this_machine(home: &Home) -> Result<Vec<Endpoint>> {
    let place = home.run_folder();
    let found = place.open().and_then(|folder| Ok((folder.names(socket::SUFFIX)?, Arc::new(folder))));
    match found {
        Ok((names, folder)) => {
            let endpoint = |name| Endpoint {
                way: Way::Socket(Arc::clone(&folder)),
                path: place.path().join(name).display().to_string(),
            };
            Ok(names.into_iter().map(endpoint).collect())
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(sandbox::explain(&format!("read {}", place.path().display()), &cause)),
    }
}

pub(crate) fn log_on_this_machine(home: &Home) -> Result<Vec<String>> {
    log::lines(home).map_err(|cause| {
        Error::new(Reason::LocalFailure, format!("cannot read the log in {}: {cause}", home.path().display()))
    })
}

impl Endpoint {
    /// The browser's instance id, with a suffix if it had to share it with another host.
    pub fn id(&self) -> &str {
        self.name().rsplit_once('.').map_or(self.name(), |(id, _)| id)
    }

    /// Behind a relay, the path may be another system's.
    fn name(&self) -> &str {
        self.path.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// Makes one call, in one round trip. Dropping the future cancels the call.
    pub async fn call(&self, call: &Call) -> Result<(HostInfo, Outcome), Failure> {
        let call = to_raw_value(call)
            .map_err(|cause| Failure::Refused(Error::new(Reason::InvalidArgument, cause.to_string())))?;
        let (host, outcome) = self.exchange(call).await?;
        let outcome = serde_json::from_str(outcome.get()).unwrap_or_else(|cause| {
            let message = format!("the extension's reply cannot be read: {cause}");
            Err(Error::new(Reason::MalformedFrame, message).with_hint(Reason::UnknownMethod.hint()))
        });
        Ok((host, outcome))
    }

    /// A call and its outcome as JSON, which a relay passes on unread.
    pub(crate) async fn exchange(&self, call: Box<RawValue>) -> Result<(HostInfo, Box<RawValue>), Failure> {
        let folder = match &self.way {
            Way::Socket(folder) => folder,
            Way::Relay(link) => return link.call(self.id(), call).await,
        };
        let request = request(call).map_err(Failure::Refused)?;
        let stream = socket::connect(folder, self.name()).await.map_err(|cause| self.unreachable(&cause))?;
        let mut stream = BufReader::new(stream);
        // A host that refuses us stops reading, and its reason is still there to be read.
        let sent = stream.write_all(&request).await.is_ok();
        let info = match receive(&mut stream).await {
            Ok(ToClient::Hello(info)) => info,
            Ok(ToClient::Refused(error)) => return Err(Failure::Refused(error)),
            _ if !sent => return Err(Failure::Absent),
            other => return Err(unexpected(other)),
        };
        match receive(&mut stream).await {
            Ok(ToClient::Reply { outcome, .. }) => Ok((info, outcome)),
            Ok(ToClient::Refused(error)) => Err(Failure::Refused(error)),
            other => Err(unexpected(other)),
        }
    }

    fn unreachable(&self, cause: &io::Error) -> Failure {
        use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotFound, WouldBlock};
        match cause.kind() {
            ConnectionRefused | ConnectionReset | NotFound | WouldBlock => Failure::Absent,
            _ => Failure::Refused(sandbox::explain(&format!("connect to {}", self.path), cause)),
        }
    }
}

/// The hello and the call, to be sent together.
fn request(call: Box<RawValue>) -> Result<Vec<u8>> {
    let hello = frame::encode(&FromClient::Hello(Version::current()))?;
    Ok([hello, frame::encode(&FromClient::Call { id: 1, call })?].concat())
}

async fn receive(stream: &mut (impl AsyncRead + Unpin)) -> Result<ToClient> {
    let lost =
        || Error::new(Reason::ConnectionLost, "the connection to the browser was lost before it answered");
    Frame::read(stream).await.ok_or_else(lost)?.decode()
}

fn unexpected(received: Result<ToClient>) -> Failure {
    Failure::Lost(
        received.err().unwrap_or_else(|| Error::new(Reason::MalformedFrame, "the host spoke out of turn")),
    )
}
