//! Firefox on a profile of Lendtab's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use lendtab_protocol::wire::FIREFOX_EXTENSION_ID;
use lendtab_protocol::{Error, Reason, Result};

use super::{Executable, Profile};
use crate::files::{self, failed, is_executable, shown};
use crate::firefox::{self, AddOn};
use crate::{Layout, extension};

/// Firefox reads it at each start. It also marks a profile as Firefox's.
pub const PREFERENCES_FILE: &str = "user.js";
const NO_REQUESTS: &str = include_str!("firefox-prefs.js");
const PREFERENCES: &str = r#"
// The extension, loaded without a question, and afresh when its file has changed.
user_pref("xpinstall.signatures.required", false);
user_pref("extensions.autoDisableScopes", 14);
user_pref("extensions.startupScanScopes", 1);

// No throttling of hidden pages.
user_pref("dom.min_background_timeout_value", 4);
user_pref("dom.min_background_timeout_value_without_budget_throttling", 4);
user_pref("dom.timeout.enable_budget_timer_throttling", false);
user_pref("widget.windows.window_occlusion_tracking.enabled", false);

// No question after it has been killed.
user_pref("browser.sessionstore.resume_from_crash", false);
user_pref("toolkit.startup.max_resumed_crashes", -1);
"#;
/// By then Firefox has written its list of add-ons, if anything in that has changed.
const LIST_DELAY: Duration = Duration::from_secs(10);

/// Writes the preferences and the extension into the profile, and completes the command that starts it.
pub fn prepare(profile: &Path, layout: &Layout, headless: bool, command: &mut Command) -> Result<()> {
    let header = "// `bsk browser launch` writes this file at each start.\n\n";
    files::write(&profile.join(PREFERENCES_FILE), [header, NO_REQUESTS, PREFERENCES].concat().as_bytes())?;
    // A signed one is the person's choice, and all that a release Firefox will keep.
    if !extension::is_signed(&xpi_in(profile)) {
        files::write(&xpi_in(profile), &fs::read(layout.xpi()).map_err(failed("read", &layout.xpi()))?)?;
    }
    command.env("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1").env("MOZ_CRASHREPORTER_DISABLE", "1");
    command.env_remove("MOZ_HEADLESS");
    if headless {
        command.arg("--headless").env("MOZ_HEADLESS_WIDTH", "1600").env("MOZ_HEADLESS_HEIGHT", "1000");
    }
    // Otherwise the process that we start only starts another, and ends.
    command.args(cfg!(windows).then_some("--wait-for-browser"));
    Ok(())
}

fn xpi_in(profile: &Path) -> PathBuf {
    profile.join(format!("extensions/{FIREFOX_EXTENSION_ID}.xpi"))
}

/// Firefox has one manifest for all of a user's profiles, and a launch must not take it from another install.
pub fn check_registration_is_free(layout: &Layout) -> Result<()> {
    let host = firefox::registration(layout).and_then(|it| it.host_in_use());
    let Some(other) = host.filter(|host| *host != layout.host() && is_executable(host)) else {
        return Ok(());
    };
    let message = format!("Firefox is registered with another install's host, {}", shown(&other));
    Err(Error::new(Reason::LaunchFailed, message).with_hint(
        "Set BSK_HOME to that install's, or run `bsk install --firefox` to move every Firefox of yours to this one.",
    ))
}

impl Profile {
    fn add_on(&self, started: SystemTime) -> Option<AddOn> {
        // It deletes a new one that it will not run, and lists only one that it ran before.
        if !xpi_in(&self.folder).exists() {
            return Some(AddOn::Unsigned);
        }
        let written = fs::metadata(self.folder.join(AddOn::LIST)).and_then(|it| it.modified()).ok()?;
        let is_current = written >= started || started.elapsed().is_ok_and(|it| it >= LIST_DELAY);
        AddOn::in_profile(&self.folder).filter(|_| is_current)
    }

    /// Why the Firefox that started at that time does not run the extension, if it has said.
    pub fn refusal(&self, browser: &Executable, layout: &Layout, started: SystemTime) -> Option<Error> {
        let (problem, hint) = match self.add_on(started)? {
            AddOn::Unsigned => (
                "refuses the unsigned extension, as the release edition and some policies do",
                format!(
                    "Name Firefox ESR, Developer Edition or Nightly with --executable. Or, in a headed launch, \
                     choose \"Load Temporary Add-on\" at about:debugging#/runtime/this-firefox and pick {}",
                    shown(&layout.xpi())
                ),
            ),
            AddOn::TooNew => {
                ("is too old for the extension", "Name a newer Firefox with --executable.".into())
            }
            AddOn::Off => (
                "has the extension switched off in this profile",
                "In a headed launch, turn Lendtab on at about:addons. Or pass another --profile.".into(),
            ),
            AddOn::On => return None,
        };
        Some(Error::new(Reason::LaunchFailed, format!("{} {problem}", shown(&browser.path))).with_hint(hint))
    }
}
