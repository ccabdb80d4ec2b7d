//! Where Firefox is, and where it looks for native-messaging hosts. All of a user's profiles and editions
//! share one manifest.

use std::env;
use std::path::{Path, PathBuf};

use directories::BaseDirs;
use lendtab_protocol::wire::HOST_NAME;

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
