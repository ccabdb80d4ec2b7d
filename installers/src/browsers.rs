//! Where each Chromium-family browser looks for native-messaging hosts.

use std::path::{Path, PathBuf};

use lendtab_protocol::wire::HOST_NAME;
use serde::Serialize;

/// A host manifest, and who reads it.
#[derive(Debug, Serialize)]
pub struct Registration {
    pub browser: &'static str,
    pub path: PathBuf,
}

/// A browser's name, its folder among the user's settings, and whether it reads Chrome's manifests.
type Browser = (&'static str, &'static str, bool);

#[cfg(target_os = "macos")]
const BROWSERS: &[Browser] = &[
    ("Chrome", "Google/Chrome", true),
    ("Chrome Beta", "Google/Chrome Beta", false),
    ("Chrome Dev", "Google/Chrome Dev", false),
    ("Chrome Canary", "Google/Chrome Canary", false),
    ("Chrome for Testing", "Google/Chrome for Testing", false),
    ("Chrome for Testing", "Google/ChromeForTesting", false),
    ("Chromium", "Chromium", false),
    ("Edge", "Microsoft Edge", false),
    ("Brave", "BraveSoftware/Brave-Browser", true),
    ("Vivaldi", "Vivaldi", false),
    ("Opera", "com.operasoftware.Opera", true),
    ("Arc", "Arc/User Data", false),
];

#[cfg(not(target_os = "macos"))]
const BROWSERS: &[Browser] = &[
    ("Chrome", "google-chrome", true),
    ("Chrome Beta", "google-chrome-beta", false),
    ("Chrome Dev", "google-chrome-unstable", false),
    ("Chrome Canary", "google-chrome-canary", false),
    ("Chrome for Testing", "google-chrome-for-testing", false),
    ("Chromium", "chromium", false),
    ("Edge", "microsoft-edge", false),
    ("Brave", "BraveSoftware/Brave-Browser", false),
    ("Vivaldi", "vivaldi", false),
    ("Opera", "opera", true),
];

/// The manifest for a browser started with `--user-data-dir`.
pub fn profile(user_data_dir: &Path, code: &Path) -> Registration {
    if cfg!(windows) { for_registry(code) } else { in_folder("the profile", user_data_dir) }
}

/// The manifests for the browsers that this user has opened.
pub fn found(code: &Path) -> Vec<Registration> {
    if cfg!(windows) {
        return vec![for_registry(code)];
    }
    let Some(dirs) = directories::BaseDirs::new() else { return Vec::new() };
    let folder = |browser: &Browser| dirs.config_dir().join(browser.1);
    let mut present: Vec<_> = BROWSERS.iter().filter(|browser| folder(browser).is_dir()).collect();
    let chrome = &BROWSERS[0];
    if present.iter().any(|(_, _, reads_chromes)| *reads_chromes) && !present.contains(&chrome) {
        present.push(chrome);
    }
    present.into_iter().map(|browser| in_folder(browser.0, &folder(browser))).collect()
}

fn in_folder(browser: &'static str, folder: &Path) -> Registration {
    Registration { browser, path: folder.join("NativeMessagingHosts").join(format!("{HOST_NAME}.json")) }
}

/// Windows has no manifests per profile: the registry names one for each user.
fn for_registry(code: &Path) -> Registration {
    in_folder("the registry", code)
}

/// Chromium, Edge, Brave, Vivaldi and Opera all fall back on Chrome's key.
#[cfg(windows)]
pub fn add_to_registry(manifest: &Path) -> lendtab_protocol::Result<()> {
    for vendor in [r"Google\Chrome", r"Google\Chrome for Testing"] {
        let key = format!(r"HKCU\Software\{vendor}\NativeMessagingHosts\{HOST_NAME}");
        let run =
            std::process::Command::new("reg").args(["add", &key, "/ve", "/f", "/d"]).arg(manifest).output();
        run.and_then(|run| match run.status.success() {
            true => Ok(()),
            false => Err(std::io::Error::other(String::from_utf8_lossy(&run.stderr).trim().to_owned())),
        })
        .map_err(crate::files::failed("write", Path::new(&key)))?;
    }
    Ok(())
}
