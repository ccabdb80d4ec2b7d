//! Why no extension has connected, as far as the browsers' own files tell.

use std::fs;
use std::path::{Path, PathBuf};

use lendtab_protocol::wire::EXTENSION_ID;
use serde_json::Value;

use super::finding::Finding;
use crate::files::shown;
use crate::{Layout, Record};

const NAME: &str = "extension";

pub fn absent_extension(layout: &Layout) -> Finding {
    let manifests = Record::read(layout).unwrap_or_default().manifests;
    let profiles = manifests.iter().flat_map(|it| fs::read_dir(it.user_data_dir()).into_iter().flatten());
    let known: Vec<_> = profiles.flatten().filter_map(|profile| state_in(&profile.path())).collect();
    match known.iter().find(|(_, enabled)| !enabled).or(known.first()) {
        Some((profile, false)) => Finding::fail(
            NAME,
            format!("it is switched off in {}", shown(profile)),
            "At chrome://extensions, turn on Developer mode and then Lendtab.",
        ),
        Some((profile, true)) => Finding::fail(
            NAME,
            format!("it was loaded in {}, but has not connected", shown(profile)),
            "Open that browser. If it is open, Lendtab's popup (Alt+Shift+L) says what is wrong.",
        ),
        None => Finding::fail(
            NAME,
            "it has not connected, and no registered browser seems to have it",
            format!(
                "Open chrome://extensions, turn on Developer mode, choose \"Load unpacked\" and pick {}",
                shown(&layout.extension())
            ),
        ),
    }
}

/// The profile, and whether the extension is enabled in it.
fn state_in(profile: &Path) -> Option<(PathBuf, bool)> {
    ["Secure Preferences", "Preferences"].into_iter().find_map(|name| {
        let preferences: Value = serde_json::from_slice(&fs::read(profile.join(name)).ok()?).ok()?;
        let settings = &preferences["extensions"]["settings"][EXTENSION_ID];
        settings.get("path")?;
        // Older browsers keep the reasons as bits of one number.
        let reasons = &settings["disable_reasons"];
        let disabled = reasons.get(0).is_some() || reasons.as_u64().is_some_and(|bits| bits != 0);
        Some((profile.into(), !disabled))
    })
}
