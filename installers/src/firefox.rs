//! Where Firefox is, and where it looks for native-messaging hosts. All of a user's profiles and editions
//! share one manifest.

use std::path::{Path, PathBuf};
use std::{env, fs};

use directories::BaseDirs;
use lendtab_protocol::wire::{FIREFOX_EXTENSION_ID, HOST_NAME};
use serde_json::Value;

use crate::files::{is_executable, shown};
use crate::programs::on_path;
use crate::{Layout, Registration, confinement};

pub const NAME: &str = "Firefox";

pub fn registration(layout: &Layout) -> Option<Registration> {
    let folder = if cfg!(windows) {
        layout.code.join("firefox")
    } else if cfg!(target_os = "macos") {
        BaseDirs::new()?.config_dir().join("Mozilla/NativeMessagingHosts")
    } else {
        // Also where the profiles are under XDG_CONFIG_HOME. This folder does not move them.
        BaseDirs::new()?.home_dir().join(".mozilla/native-messaging-hosts")
    };
    Some(Registration { browser: NAME.into(), path: folder.join(format!("{HOST_NAME}.json")) })
}

/// Whether it is installed, or this user has opened it.
pub fn is_present() -> bool {
    profile_folders().iter().any(|folder| folder.is_dir())
        || programs().iter().any(|program| confinement::of(program) != Some("Flatpak"))
}

/// The folders in which it makes this user's profiles.
pub fn profile_folders() -> Vec<PathBuf> {
    let Some(dirs) = BaseDirs::new() else { return Vec::new() };
    let (home, config) = (dirs.home_dir(), dirs.config_dir());
    if cfg!(windows) {
        vec![config.join(r"Mozilla\Firefox\Profiles")]
    } else if cfg!(target_os = "macos") {
        vec![config.join("Firefox/Profiles")]
    } else {
        let snap = home.join("snap/firefox/common/.mozilla/firefox");
        vec![home.join(".mozilla/firefox"), config.join("mozilla/firefox"), snap]
    }
}

/// Those on this machine. The editions that take an unsigned extension come first.
pub fn programs() -> Vec<PathBuf> {
    const EDITIONS: [(&str, &str, &str); 4] = [
        ("firefox-esr", "Firefox ESR", "Mozilla Firefox ESR"),
        ("firefox-devedition", "Firefox Developer Edition", "Firefox Developer Edition"),
        ("firefox-nightly", "Firefox Nightly", "Firefox Nightly"),
        ("firefox", "Firefox", "Mozilla Firefox"),
    ];
    let places = |(command, application, folder)| {
        let on_windows =
            |variable| env::var_os(variable).map(|it| Path::new(&it).join(folder).join("firefox.exe"));
        let on_macos = PathBuf::from(format!("/Applications/{application}.app/Contents/MacOS/firefox"));
        [on_path(command), Some(on_macos), on_windows("ProgramFiles"), on_windows("LOCALAPPDATA")]
    };
    EDITIONS.into_iter().flat_map(places).flatten().filter(|path| is_executable(path)).collect()
}

/// What a profile's list of add-ons says of the extension.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum AddOn {
    /// Firefox has switched it off, for want of a signature.
    Unsigned,
    /// Firefox has switched it off, being too old for it.
    TooNew,
    Off,
    On,
}

impl AddOn {
    pub const LIST: &str = "extensions.json";

    /// A temporary add-on is not listed.
    pub fn in_profile(profile: &Path) -> Option<Self> {
        let list: Value = serde_json::from_slice(&fs::read(profile.join(Self::LIST)).ok()?).ok()?;
        let ours = list["addons"].as_array()?.iter().find(|it| it["id"] == FIREFOX_EXTENSION_ID)?;
        Some(match ours["appDisabled"] == true {
            true if is_too_old(profile, &ours["targetApplications"][0]["minVersion"]) => Self::TooNew,
            true if ours["signedState"].as_i64().is_some_and(|state| state <= 0) => Self::Unsigned,
            // Not `active`, which is false for a moment while it is being installed.
            _ if ours["userDisabled"] == true => Self::Off,
            _ => Self::On,
        })
    }
}

/// Whether the Firefox that last ran on this profile is older than `needed`.
fn is_too_old(profile: &Path, needed: &Value) -> bool {
    let major = |version: &str| version.split('.').next()?.parse::<u32>().ok();
    let notes = fs::read_to_string(profile.join("compatibility.ini")).unwrap_or_default();
    let last = notes.lines().find_map(|line| major(line.strip_prefix("LastVersion=")?));
    last.zip(needed.as_str().and_then(major)).is_some_and(|(last, needed)| last < needed)
}

/// The two ways to load an unsigned extension.
pub fn loading_steps(xpi: &Path) -> [String; 2] {
    [
        format!(
            "In ESR, Developer Edition or Nightly, set xpinstall.signatures.required to false at about:config. \
             Then choose \"Install Add-on From File\" under the gear at about:addons, and pick {}",
            shown(xpi)
        ),
        "In any edition, until it quits: choose \"Load Temporary Add-on\" at \
         about:debugging#/runtime/this-firefox, and pick that file."
            .into(),
    ]
}
