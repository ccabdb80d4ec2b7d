//! Frames of a 32-bit native-endian length and that many bytes of JSON, as both links carry them.
//!
//! `tokio-util`'s `LengthDelimitedCodec` does not fit. It fails on an oversized frame without giving its length,
//! which the port needs to skip it, and it reads ahead, which [`Frame::read`] on a caller's stream must not.

use std::io;

use lendtab_protocol::wire::MAX_MESSAGE_BYTES;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::error::Category;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

const HEADER_BYTES: usize = size_of::<u32>();

pub enum Frame {
    Whole(Vec<u8>),
    /// A frame of this length, none of which has been read.
    Oversized(usize),
}

impl Frame {
    /// The next frame, or `None` once the stream has ended or broken.
    pub async fn read(input: &mut (impl AsyncRead + Unpin)) -> Option<Self> {
        let mut header = [0; HEADER_BYTES];
        input.read_exact(&mut header).await.ok()?;
        let length = u32::from_ne_bytes(header) as usize;
        if length > MAX_MESSAGE_BYTES {
            return Some(Self::Oversized(length));
        }
        // Memory grows with what arrives, not with what the header promises.
        let mut body = Vec::with_capacity(length.min(64 * 1024));
        input.take(length as u64).read_to_end(&mut body).await.ok()?;
        (body.len() == length).then_some(Self::Whole(body))
    }

    /// The message in this frame. An error never quotes the frame, which may hold a secret.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        match self {
            Self::Oversized(length) => Err(too_large(*length)),
            Self::Whole(body) => serde_json::from_slice(body).map_err(|cause| {
                let problem = if cause.classify() == Category::Data { "a known message" } else { "JSON" };
                Error::new(
                    Reason::MalformedFrame,
                    format!("a frame of {} bytes is not {problem}", body.len()),
                )
            }),
        }
    }
}

/// `message` with its header, unless it is too large for any peer to take.
pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    let mut frame = vec![0; HEADER_BYTES];
    serde_json::to_writer(&mut frame, message)
        .map_err(|cause| Error::new(Reason::MalformedFrame, cause.to_string()))?;
    let length = frame.len() - HEADER_BYTES;
    if length > MAX_MESSAGE_BYTES {
        return Err(too_large(length));
    }
    frame[..HEADER_BYTES].copy_from_slice(&(length as u32).to_ne_bytes());
    Ok(frame)
}

/// Sends `json` as one frame.
pub async fn write(output: &mut (impl AsyncWrite + Unpin), json: &str) -> io::Result<()> {
    let length = u32::try_from(json.len()).map_err(io::Error::other)?;
    output.write_all(&[&length.to_ne_bytes(), json.as_bytes()].concat()).await?;
    output.flush().await
}

/// Sends `message` as one frame.
pub async fn send(output: &mut (impl AsyncWrite + Unpin), message: &impl Serialize) -> io::Result<()> {
    write(output, &serde_json::to_string(message)?).await
}

fn too_large(length: usize) -> Error {
    Error::new(
        Reason::FrameTooLarge,
        format!("a frame of {length} bytes is over the limit of {MAX_MESSAGE_BYTES}"),
    )
}
