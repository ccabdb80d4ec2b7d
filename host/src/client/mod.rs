//! The client's half: finding the hosts of a home, and making a call to one.

mod failure;
pub(crate) mod relay;
mod sandbox;

use std::io;
use std::sync::Arc;

use lendtab_protocol::wire::{Call, FromClient, HostInfo, JournalId, Outcome, ToClient, Version};
use lendtab_protocol::{Error, Reason, Result};
use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{AsyncRead, AsyncWriteExt, BufReader};

pub use self::failure::Failure;
use self::relay::Link;
use crate::folder::Folder;
use crate::frame::{self, Frame};
use crate::{Home, journal, log, socket};

/// A place where a host listens, or once did.
#[derive(Clone)]
pub struct Endpoint {
    transport: Transport,
    /// As the host's own machine writes it.
    pub path: String,
}

#[derive(Clone)]
enum Transport {
    Socket(Arc<Folder>),
    Relay(Arc<Link>),
}

/// Every endpoint behind the relay or else in the home, in a stable order. Only a call can tell which are alive.
pub async fn discover(home: &Home) -> Result<Vec<Endpoint>> {
    let Some(link) = Link::from_env().await? else { return local_endpoints(home) };
    let endpoint = |path| Endpoint { transport: Transport::Relay(Arc::clone(&link)), path };
    Ok(link.sockets().await?.into_iter().map(endpoint).collect())
}

/// The log of the hosts that [`discover`] finds.
pub async fn log_lines(home: &Home) -> Result<Vec<String>> {
    match Link::from_env().await? {
        Some(link) => link.log().await,
        None => local_log(home),
    }
}

/// A journal's entries, each a line of JSON, from where [`discover`] looks.
pub async fn journal_entries(home: &Home, id: JournalId) -> Result<Vec<String>> {
    match Link::from_env().await? {
        Some(link) => link.journal(id).await,
        None => journal::entries(home, &id),
    }
}

pub(crate) fn local_endpoints(home: &Home) -> Result<Vec<Endpoint>> {
    let run_folder = home.run_folder();
    let found = run_folder.open().and_then(|folder| Ok((folder.names(socket::SUFFIX)?, Arc::new(folder))));
    match found {
        Ok((names, folder)) => {
            let endpoint = |name| Endpoint {
                transport: Transport::Socket(Arc::clone(&folder)),
                path: run_folder.path().join(name).display().to_string(),
            };
            Ok(names.into_iter().map(endpoint).collect())
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => Err(sandbox::explain(&format!("read {}", run_folder.path().display()), &cause)),
    }
}

pub(crate) fn local_log(home: &Home) -> Result<Vec<String>> {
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
        let folder = match &self.transport {
            Transport::Socket(folder) => folder,
            Transport::Relay(link) => return link.call(self.id(), call).await,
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
