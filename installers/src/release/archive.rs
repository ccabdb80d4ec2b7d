//! A release archive whose checksum is right. It is never unpacked: members are read by name, so no path in it
//! decides where anything is written.

use std::io;

use flate2::bufread::MultiGzDecoder;
use lendtab_protocol::Result;
use sha2::{Digest, Sha256};

use super::error::update_error;
use super::location::{Location, read_limited};
use super::version::parse_version;
use crate::layout::program_name;

const MAX_BYTES: u64 = 256 * 1024 * 1024;

pub struct Archive(Vec<u8>);

impl Archive {
    pub fn fetch(location: &Location, sha256: &str) -> Result<Self> {
        let content = location.read(MAX_BYTES)?;
        let found = hex::encode(Sha256::digest(&content));
        if !found.eq_ignore_ascii_case(sha256) {
            return Err(update_error(format!(
                "{location} does not match its checksum: its SHA-256 is {found}"
            )));
        }
        Ok(Self(content))
    }

    pub fn version(&self) -> Result<String> {
        let version = String::from_utf8_lossy(&self.member("VERSION")?).trim().to_owned();
        parse_version(&version).map(|_| version)
    }

    pub fn program(&self) -> Result<Vec<u8>> {
        self.member(&program_name())
    }

    fn member(&self, name: &str) -> Result<Vec<u8>> {
        let member = format!("lendtab/{name}");
        let read = || {
            for entry in tar::Archive::new(MultiGzDecoder::new(self.0.as_slice())).entries()? {
                let entry = entry?;
                if entry.path_bytes() == member.as_bytes() {
                    return read_limited(MAX_BYTES, entry);
                }
            }
            Err(io::Error::other("it is not there"))
        };
        match read() {
            Ok(content) if !content.is_empty() => Ok(content),
            Ok(_) => Err(update_error(format!("the archive's {member} is empty, or a link"))),
            Err(cause) => Err(update_error(format!("cannot take {member} from the archive: {cause}"))),
        }
    }
}

/// The archive's line in the `SHA256SUMS` beside it.
pub fn published_checksum(archive: &Location) -> Result<String> {
    let hint = "Check the path or URL. Keep the release's SHA256SUMS beside the archive, or pass --sha256.";
    let (list, name) = (archive.beside("SHA256SUMS")?, archive.name());
    let text = list.read_small().map_err(|error| error.with_hint(hint))?;
    let text = String::from_utf8_lossy(&text);
    let mut lines = text.lines().filter_map(|line| line.split_once(' '));
    let line = lines.find(|(_, file)| file.trim_start_matches([' ', '*']) == name);
    line.map(|(sum, _)| sum.into())
        .ok_or_else(|| update_error(format!("{list} has no checksum for {archive}")).with_hint(hint))
}
