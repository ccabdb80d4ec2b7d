//! The Windows registry, which names one manifest for each user and browser. Elsewhere it is empty.

use std::path::{Path, PathBuf};

use lendtab_protocol::Result;
use lendtab_protocol::wire::HOST_NAME;

/// Brave, Vivaldi and Opera read Chrome's key.
const VENDORS: [&str; 4] = [r"Google\Chrome", r"Google\Chrome for Testing", "Chromium", r"Microsoft\Edge"];

pub fn keys() -> Vec<String> {
    keys_of(&VENDORS)
}

pub fn firefox_keys() -> Vec<String> {
    keys_of(&["Mozilla"])
}

fn keys_of(vendors: &[&str]) -> Vec<String> {
    let key = |vendor| format!(r"Software\{vendor}\NativeMessagingHosts\{HOST_NAME}");
    if cfg!(windows) { vendors.iter().map(key).collect() } else { Vec::new() }
}

pub use system::{get, remove, set};

#[cfg(windows)]
mod system {
    use windows_registry::CURRENT_USER;

    use super::*;
    use crate::files::failed;

    pub fn get(key: &str) -> Option<PathBuf> {
        CURRENT_USER.open(key).and_then(|key| key.get_string("")).ok().map(PathBuf::from)
    }

    pub fn set(key: &str, manifest: &Path) -> Result<()> {
        let written = CURRENT_USER.create(key).and_then(|key| key.set_string("", manifest.to_string_lossy()));
        written.map_err(|cause| failed("write", Path::new(key))(cause.into()))
    }

    pub fn remove(key: &str) -> Result<()> {
        CURRENT_USER.remove_tree(key).map_err(|cause| failed("remove", Path::new(key))(cause.into()))
    }
}

#[cfg(not(windows))]
mod system {
    use super::*;

    pub fn get(_key: &str) -> Option<PathBuf> {
        None
    }

    pub fn set(_key: &str, _manifest: &Path) -> Result<()> {
        Ok(())
    }

    pub fn remove(_key: &str) -> Result<()> {
        Ok(())
    }
}
