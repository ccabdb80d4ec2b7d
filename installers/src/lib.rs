//! Puts the host and the extension where browsers can use them.

mod browsers;
mod files;
pub mod harness;

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

pub use browsers::Registration;
use lendtab_host::{Home, Installation, data_dir};
use lendtab_protocol::wire::{EXTENSION_ID, HOST_NAME};
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;
use serde_json::json;

use crate::files::failed;

/// Each of the extension's files: its path inside the extension, and its content.
pub type ExtensionFiles<'a> = &'a [(&'a str, &'a [u8])];

#[derive(Debug, Serialize)]
pub struct Installed {
    pub extension_dir: PathBuf,
    pub extension_id: &'static str,
    pub host_path: PathBuf,
    pub home: PathBuf,
    pub manifests: Vec<Registration>,
}

/// Installs this program as the host for `home`, with the extension beside it. It registers with the given
/// profile folder, or else with every browser found.
pub fn install(home: &Home, extension: ExtensionFiles, user_data_dir: Option<&Path>) -> Result<Installed> {
    home.create().map_err(failed("create", home.path()))?;
    let code = code_dir(home)?;
    let manifests = match user_data_dir {
        Some(profile) => {
            vec![browsers::profile(&std::path::absolute(profile).map_err(failed("use", profile))?, &code)]
        }
        None => browsers::found(&code),
    };
    let origins = vec![format!("chrome-extension://{EXTENSION_ID}/")];
    let installed = Installed {
        extension_dir: code.join("extension"),
        extension_id: EXTENSION_ID,
        host_path: code.join(format!("bsk{}", env::consts::EXE_SUFFIX)),
        home: home.path().into(),
        manifests,
    };

    // Manifests come last, so that no browser is pointed at something unfinished.
    let installation = Installation::new(installed.home.clone(), origins.clone());
    files::write_json(&code.join(Installation::FILE_NAME), &installation)?;
    files::copy_this_program(&installed.host_path)?;
    files::mirror(&installed.extension_dir, extension)?;
    let manifest = json!({
        "name": HOST_NAME,
        "description": "Lendtab",
        "path": installed.host_path.to_string_lossy(),
        "type": "stdio",
        "allowed_origins": origins,
    });
    for registration in &installed.manifests {
        files::write_json(&registration.path, &manifest)?;
        #[cfg(windows)]
        browsers::add_to_registry(&registration.path)?;
    }
    Ok(installed)
}

/// Where the code for `home` goes. Each home has a folder of its own, so installs never disturb each other.
fn code_dir(home: &Home) -> Result<PathBuf> {
    let real = |path: &Path| fs::canonicalize(path).map_err(failed("resolve", path));
    let data = data_dir()?;
    fs::create_dir_all(&data).map_err(failed("create", &data))?;
    let real_home = real(home.path())?;
    if real(&data)?.starts_with(&real_home) {
        let message = format!("BSK_HOME would contain the installed code, in {}", data.display());
        return Err(Error::new(Reason::InvalidArgument, message).with_hint(
            "Sandboxed agents can write to BSK_HOME. Set it to a folder of its own, or unset it.",
        ));
    }
    if real(Home::standard()?.path()).is_ok_and(|standard| standard == real_home) {
        return Ok(data.join("app"));
    }
    Ok(data.join(format!("app-{:016x}", fingerprint(real_home.as_os_str().as_encoded_bytes()))))
}

/// FNV-1a. The standard library's hash may change between releases, and the folder must not.
fn fingerprint(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3))
}

impl fmt::Display for Installed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "Installed the host at {}", self.host_path.display())?;
        for Registration { browser, path } in &self.manifests {
            writeln!(f, "Registered it with {browser}: {}", path.display())?;
        }
        if self.manifests.is_empty() {
            writeln!(f, "No browser was found. Open yours once and install again, or pass --user-data-dir.")?;
        }
        writeln!(f, "\nNow load the extension, or reload it if you have it already:")?;
        writeln!(f, "  1. Open chrome://extensions and turn on Developer mode.")?;
        writeln!(f, "  2. Choose \"Load unpacked\" and pick {}", self.extension_dir.display())?;
        write!(f, "  3. Run `bsk status` to see it connected.")
    }
}
