//! The client's half: finding the hosts of a home, and making a call to one.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use lendtab_protocol::wire::{Call, FromClient, HostInfo, Outcome, ToClient, Version};
use lendtab_protocol::{Error, Reason, Result};
use tokio::io::{AsyncRead, AsyncWriteExt, BufReader};

use crate::folder::Folder;
use crate::frame::{self, Frame};
use crate::{Home, socket};

/// A place where a host listens, or once did.
#[derive(Clone)]
pub struct Endpoint {
    folder: Arc<Folder>,
    name: String,
    pub path: PathBuf,
}

/// Why a call has no outcome.
#[derive(Debug)]
pub enum Failure {
    /// Nobody took the connection. The host may be restarting.
    Absent,
    /// The call never reached the extension.
    Refused(Error),
    /// The call was sent, and what became of it is unknown.
    Lost(Error),
}

/// Every endpoint in the home, in a stable order. Only a call can tell which are alive.
pub fn discover(home: &Home) -> Result<Vec<Endpoint>> {
    let place = home.run_folder();
    let found = place.open().and_then(|folder| Ok((folder.names(socket::SUFFIX)?, Arc::new(folder))));
    match found {
        Ok((names, folder)) => {
            let endpoint =
                |name| Endpoint { folder: Arc::clone(&folder), path: place.path().join(&name), name };
            Ok(names.into_iter().map(endpoint).collect())
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(cause) => {
            Err(Error::new(Reason::LocalFailure, format!("cannot read {}: {cause}", place.path().display())))
        }
    }
}

impl Endpoint {
    /// The browser's instance id, with a suffix if it had to share it with another host.
    pub fn id(&self) -> &str {
        self.name.strip_suffix(socket::SUFFIX).unwrap_or(&self.name)
    }

    /// Makes one call on a connection of its own, in one round trip. Dropping the future cancels the call.
    pub async fn call(&self, call: &Call) -> Result<(HostInfo, Outcome), Failure> {
        let request = request(call).map_err(Failure::Refused)?;
        let stream =
            socket::connect(&self.folder, &self.name).await.map_err(|cause| self.unreachable(&cause))?;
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
            Ok(ToClient::Reply { outcome, .. }) => {
                let outcome = serde_json::from_str(outcome.get()).unwrap_or_else(|cause| {
                    let message = format!("the extension's reply cannot be read: {cause}");
                    Err(Error::new(Reason::MalformedFrame, message).with_hint(Reason::UnknownMethod.hint()))
                });
                Ok((info, outcome))
            }
            Ok(ToClient::Refused(error)) => Err(Failure::Refused(error)),
            other => Err(unexpected(other)),
        }
    }

    fn unreachable(&self, cause: &io::Error) -> Failure {
        use io::ErrorKind::{ConnectionRefused, ConnectionReset, NotFound, PermissionDenied, WouldBlock};
        let error =
            Error::new(Reason::LocalFailure, format!("cannot connect to {}: {cause}", self.path.display()));
        match cause.kind() {
            ConnectionRefused | ConnectionReset | NotFound | WouldBlock => Failure::Absent,
            PermissionDenied => Failure::Refused(error.with_hint(
                "Run bsk as the browser's user. In a sandbox, allow this socket or use `bsk mcp`.",
            )),
            _ => Failure::Refused(error),
        }
    }
}

/// The hello and the call, to be sent together.
fn request(call: &Call) -> Result<Vec<u8>> {
    let call = serde_json::value::to_raw_value(call)
        .map_err(|cause| Error::new(Reason::InvalidArgument, cause.to_string()))?;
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
