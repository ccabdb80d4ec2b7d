//! A file here or on the web. The system's curl does the fetching, which spares `bsk` a TLS stack.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use lendtab_protocol::text::{is_unsafe, quote};
use lendtab_protocol::{Error, Reason, Result};
use url::{Host, Url};

use super::error::update_error;
use crate::files::shown;
use crate::programs::output_summary;

const MAX_SMALL_BYTES: u64 = 1024 * 1024;

#[derive(Debug, Clone, PartialEq)]
pub enum Location {
    File(PathBuf),
    /// As it was typed, since our `url` has no tables for a host name outside ASCII.
    Url(String),
}

impl Location {
    pub fn parse(text: &str) -> Result<Self> {
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(Self::File(text.into())) };
        let is_plain = !text.contains(|c: char| is_unsafe(c) || c == ' ' || c == '\\');
        if is_plain && (scheme == "https" || (scheme == "http" && is_loopback(rest))) {
            return Ok(Self::Url(text.into()));
        }
        Err(Error::new(Reason::InvalidUrl, format!("{} is not an https URL", quote(text)))
            .with_hint("Pass a path or an https URL. Plain http is for this machine's own addresses only."))
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
            Self::Url(url) => without_query(url).rsplit('/').next().unwrap_or_default().into(),
        }
    }

    /// Another file of the same folder.
    pub(super) fn beside(&self, name: &str) -> Result<Self> {
        if name.starts_with('.') || name.contains(['/', '\\', ':']) {
            return Err(update_error(format!("{} is not a file's name", quote(name))));
        }
        match self {
            Self::File(path) => Ok(Self::File(path.with_file_name(name))),
            Self::Url(url) => {
                Self::parse(&format!("{}/{name}", without_query(url).rsplit_once('/').unwrap_or_default().0))
            }
        }
    }

    pub(super) fn read_small(&self) -> Result<Vec<u8>> {
        self.read(MAX_SMALL_BYTES)
    }

    pub(super) fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let content = match self {
            Self::File(path) => File::open(path).and_then(|file| read_limited(limit, file)),
            Self::Url(url) => output_of(&mut curl(url), limit),
        };
        content.map_err(|cause| {
            update_error(format!("cannot read {self}: {cause}"))
                .with_hint("Nothing was changed. Check the path or URL.")
        })
    }
}

fn curl(url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["--disable", "--fail", "--silent", "--show-error", "--globoff", "--location"])
        .args([
            "--proto-redir",
            "=https",
            "--connect-timeout",
            "20",
            "--speed-limit",
            "1",
            "--speed-time",
            "30",
        ])
        .stdin(Stdio::null());
    if url.starts_with("http:") {
        curl.args(["--noproxy", "*"]);
    }
    curl.args(["--url", url]);
    curl
}

/// What a command prints. It is ended as soon as that is too much.
fn output_of(command: &mut Command, limit: u64) -> io::Result<Vec<u8>> {
    let spawned = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|cause| {
        io::Error::other(format!("{} did not start: {cause}", command.get_program().display()))
    })?;
    let content = child.stdout.take().map_or(Ok(Vec::new()), |stdout| read_limited(limit, stdout));
    if content.is_err() {
        _ = child.kill();
    }
    let ended = child.wait_with_output()?;
    if content.is_err() || ended.status.success() {
        content
    } else {
        Err(io::Error::other(output_summary(&ended.stderr)))
    }
}

pub(super) fn read_limited(limit: u64, source: impl Read) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    match source.take(limit + 1).read_to_end(&mut content)? as u64 > limit {
        true => Err(io::Error::other(format!("it is over {} MiB", limit >> 20))),
        false => Ok(content),
    }
}

/// Without the query and the fragment, which may hold a secret.
fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or_default()
}

fn is_loopback(after_scheme: &str) -> bool {
    let Ok(url) = Url::parse(&format!("http://{after_scheme}")) else { return false };
    let is_local = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    // Credentials are where two parsers could disagree about the host.
    is_local && !url.authority().contains('@')
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => f.write_str(&shown(path)),
            Self::Url(url) => {
                let (scheme, rest) = without_query(url).split_once("://").unwrap_or_default();
                let credentials = rest.split('/').next().and_then(|authority| authority.rfind('@'));
                write!(f, "{scheme}://{}", &rest[credentials.map_or(0, |at| at + 1)..])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_alone() {
        for url in ["https://a.test/x", "http://127.0.0.1:8/x", "http://localhost/x", "http://[::1]:8/x"] {
            assert_eq!(Location::parse(url).unwrap(), Location::Url(url.into()));
        }
        for rest in ["a.test", "127.0.0.1.a.test", "localhost@a.test", "localhost:8@a.test", r"localhost/\a"]
        {
            assert_eq!(Location::parse(&format!("http://{rest}/x")).unwrap_err().reason, Reason::InvalidUrl);
        }
        assert!(Location::parse("ftp://localhost/x").is_err());
    }

    #[test]
    fn a_neighbour_stays_in_the_folder_and_secrets_are_not_shown() {
        let manifest = Location::parse("https://me:pw@a.test/r/release.json?token=a/b").unwrap();
        assert_eq!(manifest.beside("a.tar.gz").unwrap().to_string(), "https://a.test/r/a.tar.gz");
        assert_eq!(manifest.to_string(), "https://a.test/r/release.json");
        assert!(["../a", "/a", "..", r"C:\a"].iter().all(|name| manifest.beside(name).is_err()));
    }
}
