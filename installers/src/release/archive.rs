//! A release archive whose checksum is right. It is never unpacked: members are read by name, so no path in it
//! decides where anything is written.

use std::io::Write;
use std::process::Command;

use lendtab_protocol::Result;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::location::output_of;
use super::{Location, numbers, refusal};
use crate::layout::program_name;

const MAX_BYTES: u64 = 256 * 1024 * 1024;

pub struct Archive(NamedTempFile);

impl Archive {
    pub fn fetch(location: &Location, sha256: &str) -> Result<Self> {
        let content = location.read(MAX_BYTES)?;
        let found: String = Sha256::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
        if !found.eq_ignore_ascii_case(sha256) {
            return Err(refusal(format!("{location} does not match its checksum: its SHA-256 is {found}")));
        }
        // A copy of our own, so that what is read is what was verified.
        let copy = NamedTempFile::new().and_then(|mut copy| copy.write_all(&content).map(|()| copy));
        copy.map(Self).map_err(|cause| refusal(format!("cannot keep a copy of {location}: {cause}")))
    }

    pub fn version(&self) -> Result<String> {
        let version = String::from_utf8_lossy(&self.member("VERSION")?).trim().to_owned();
        numbers(&version).map(|_| version)
    }

    pub fn program(&self) -> Result<Vec<u8>> {
        self.member(&program_name())
    }

    fn member(&self, name: &str) -> Result<Vec<u8>> {
        let member = format!("lendtab/{name}");
        let mut tar = Command::new("tar");
        let content = (self.0.reopen())
            .and_then(|archive| output_of(tar.args(["-xzOf", "-", &member]).stdin(archive), MAX_BYTES));
        match content {
            Ok(content) if !content.is_empty() => Ok(content),
            Ok(_) => Err(refusal(format!("the archive's {member} is empty, or a link"))),
            Err(cause) => Err(refusal(format!("cannot take {member} from the archive: {cause}"))),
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
        .ok_or_else(|| refusal(format!("{list} has no checksum for {archive}")).with_hint(hint))
}
