//! Finding, verifying and installing another release.

mod archive;
mod error;
mod location;
mod snapshot;
mod version;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use lendtab_protocol::text::quote;
use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Reason, Result};
pub use location::Location;
use serde::Deserialize;
pub use snapshot::Snapshot;
use tempfile::TempDir;

use self::archive::Archive;
use self::error::update_error;
use self::version::parse_version;
use crate::files::{self, failed};
use crate::layout::program_name;
use crate::{Layout, Record, programs};

const URL_VARIABLE: &str = "BSK_UPDATE_MANIFEST_URL";
const MANIFEST_VERSION: u64 = 1;

/// What `installers/package` writes as `release.json`.
#[derive(Deserialize)]
struct Manifest {
    release: String,
    /// By system, such as `x86_64-linux`.
    assets: BTreeMap<String, Asset>,
}

#[derive(Deserialize)]
struct Asset {
    file: String,
    sha256: String,
}

pub struct Release {
    pub version: String,
    pub manifest: Option<Location>,
    pub asset: Location,
    /// Whether it is worth installing: newer or, for an archive that was named, any other build.
    pub is_wanted: bool,
    sha256: String,
    archive: Option<Archive>,
}

impl Release {
    /// The release at `from`, which is an archive or a manifest, or else at the usual source.
    pub fn find(layout: &Layout, from: Option<&str>, sha256: Option<String>) -> Result<Self> {
        let Some(from) = from else { return Self::listed(default_source(layout)?) };
        let asset = Location::parse(from)?;
        if asset.name().ends_with(".json") {
            return Self::listed(asset);
        }
        let sha256 = sha256.map_or_else(|| archive::published_checksum(&asset), Ok)?;
        let archive = Archive::fetch(&asset, &sha256)?;
        let program = archive.program()?;
        let is_it = |path: &Path| fs::read(path).is_ok_and(|installed| installed == program);
        let is_wanted = !is_it(&files::this_program()?) || !is_it(&layout.host());
        Ok(Self {
            version: archive.version()?,
            manifest: None,
            asset,
            is_wanted,
            sha256,
            archive: Some(archive),
        })
    }

    fn listed(location: Location) -> Result<Self> {
        let unreadable = |cause| update_error(format!("{location} is not a release manifest: {cause}"));
        let json: serde_json::Value = serde_json::from_slice(&location.read_small()?).map_err(unreadable)?;
        if let Some(version) = json["version"].as_u64().filter(|it| *it != MANIFEST_VERSION) {
            return Err(update_error(format!("{location} has version {version}, not {MANIFEST_VERSION}"))
                .with_hint("Download the archive yourself, and pass it as --from."));
        }
        let Manifest { release, mut assets } = Manifest::deserialize(json).map_err(unreadable)?;
        let is_wanted = parse_version(&release)? > parse_version(PRODUCT_VERSION)?;
        let system = format!("{}-{}", env::consts::ARCH, env::consts::OS);
        let Asset { file, sha256 } = assets.remove(&system).ok_or_else(|| {
            update_error(format!("release {release} has no archive for {system}"))
                .with_hint("Build it from source with `cargo install`.")
        })?;
        let asset = location.beside(&file)?;
        Ok(Self { version: release, manifest: Some(location), asset, is_wanted, sha256, archive: None })
    }

    /// Verifies the archive and unpacks its program, which must run here and be the release that was promised.
    pub fn stage(&mut self, layout: &Layout) -> Result<Staged> {
        let archive = self.archive.take().map_or_else(|| Archive::fetch(&self.asset, &self.sha256), Ok)?;
        // Beside the code, since the temporary folder may forbid programs.
        let folder = fs::create_dir_all(&layout.code).and_then(|()| tempfile::tempdir_in(&layout.code));
        let folder = folder.map_err(failed("write to", &layout.code))?;
        let program = folder.path().join(program_name());
        files::replace(&program, archive.program()?.as_slice(), true).map_err(failed("write", &program))?;
        match programs::run(&program, "--version") {
            Ok(answer) if answer == format!("bsk {}", self.version) => {
                Ok(Staged { _folder: folder, program })
            }
            Ok(answer) => {
                Err(update_error(format!("the new program is {}, not {}", quote(&answer), self.version)))
            }
            Err(cause) => Err(update_error(format!("the new program does not run here: {cause}"))),
        }
    }
}

/// A verified program that waits beside the installed one.
pub struct Staged {
    _folder: TempDir,
    program: PathBuf,
}

impl Staged {
    /// Has the new program install itself, as only it holds its extension. Gives the way back; after a failure
    /// that way has been taken already.
    pub fn swap_in(&self, layout: &Layout) -> Result<Snapshot> {
        let running = files::this_program()?;
        let snapshot = Snapshot::take(layout, &running)?;
        let swap = || {
            self.install(layout, &[])?;
            programs::check_host_starts(layout)
                .map_err(|cause| update_error(format!("the new host fails: {cause}")))?;
            files::copy_program(&self.program, &running)
        };
        match swap() {
            Ok(()) => Ok(snapshot),
            Err(error) => Err(snapshot.restore_after(&error.message)),
        }
    }

    /// Brings unedited skills up to the new release. The snapshot does not hold them, so this comes last.
    pub fn refresh_harnesses(&self, layout: &Layout) -> Result<()> {
        self.install(layout, &["--harnesses"])
    }

    fn install(&self, layout: &Layout, flags: &[&str]) -> Result<()> {
        let mut install = Command::new(&self.program);
        install.args(["install", "--refresh"]).args(flags).env("BSK_HOME", layout.home.path());
        let output = install.stdin(Stdio::null()).output().map_err(failed("run", &self.program))?;
        let why = programs::output_summary(&output.stderr);
        let failure = update_error(format!("the new program could not install itself: {why}"));
        if output.status.success() { Ok(()) } else { Err(failure) }
    }
}

fn default_source(layout: &Layout) -> Result<Location> {
    let url = match env::var(URL_VARIABLE).ok().filter(|url| !url.is_empty()) {
        Some(url) => Some(url),
        None => Record::read(layout)?.update_url,
    };
    Location::parse(&url.ok_or_else(|| {
        Error::new(Reason::InvalidArgument, "this install knows of no place to get updates from").with_hint(
            format!("Pass --from ARCHIVE or --from URL, or set {URL_VARIABLE} to the URL of a release.json."),
        )
    })?)
}
