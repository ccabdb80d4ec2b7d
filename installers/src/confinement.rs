//! Browsers in a Snap or Flatpak sandbox, which keeps them from starting the host.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::files::shown;

pub const FIX: &str = "Install the browser from its maker's or your distribution's own package (deb or rpm), \
                       then run `bsk install` again.";

/// Each browser, and its folder in the user's home.
const PACKAGES: [(&str, &str); 12] = [
    ("Chromium", "snap/chromium"),
    ("Brave", "snap/brave"),
    ("Opera", "snap/opera"),
    ("Vivaldi", "snap/vivaldi"),
    ("Chrome", ".var/app/com.google.Chrome"),
    ("Chromium", ".var/app/org.chromium.Chromium"),
    ("Ungoogled Chromium", ".var/app/io.github.ungoogled_software.ungoogled_chromium"),
    ("Edge", ".var/app/com.microsoft.Edge"),
    ("Brave", ".var/app/com.brave.Browser"),
    ("Opera", ".var/app/com.opera.Opera"),
    ("Vivaldi", ".var/app/com.vivaldi.Vivaldi"),
    ("Firefox", ".var/app/org.mozilla.firefox"),
];

#[derive(Debug, Serialize)]
pub struct Confined {
    pub browser: &'static str,
    pub sandbox: &'static str,
    pub path: PathBuf,
}

pub fn found() -> Vec<Confined> {
    let Some(home) = std::env::home_dir() else { return Vec::new() };
    let confined = |(browser, folder): (_, &str)| {
        let sandbox = if folder.starts_with("snap") { "Snap" } else { "Flatpak" };
        Confined { browser, sandbox, path: home.join(folder) }
    };
    PACKAGES.into_iter().map(confined).filter(|it| it.path.is_dir()).collect()
}

/// Firefox's Snap alone may start a host, by asking the desktop's portal to.
pub fn firefox_snap() -> Option<PathBuf> {
    std::env::home_dir().map(|home| home.join("snap/firefox")).filter(|folder| folder.is_dir())
}

/// The sandbox that a browser's command starts it in.
pub fn of(program: &Path) -> Option<&'static str> {
    // Ubuntu's chromium-browser is a short script that runs the snap.
    let is_short = program.metadata().is_ok_and(|file| file.len() < 8192);
    let script = is_short.then(|| std::fs::read_to_string(program).ok()).flatten().unwrap_or_default();
    let evidence = format!("{} {script}", program.display());
    let marks = [("/snap/bin/", "Snap"), ("/flatpak/exports/", "Flatpak"), ("flatpak run", "Flatpak")];
    marks.into_iter().find(|(mark, _)| evidence.contains(mark)).map(|(_, sandbox)| sandbox)
}

impl fmt::Display for Confined {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { browser, sandbox, path } = self;
        write!(f, "{browser} is a {sandbox} ({}), and its sandbox cannot start the host", shown(path))
    }
}
