use std::fs;
use std::path::{Path, PathBuf};

use lendtab_protocol::wire::{EXTENSION_ID, HOST_NAME};
use serde_json::{Value, json};

use crate::rig::{Rig, Running};

fn path(value: &Value) -> PathBuf {
    value.as_str().unwrap().into()
}

fn manifest(folder: &Path) -> Value {
    serde_json::from_slice(&fs::read(folder.join(format!("NativeMessagingHosts/{HOST_NAME}.json"))).unwrap())
        .unwrap()
}

#[test]
fn code_goes_outside_the_home_and_the_profile_points_at_it() {
    let rig = Rig::new();
    let manifest = manifest(&rig.dir.path().join("profile"));
    assert_eq!(manifest["path"], rig.installed["host_path"]);
    assert_eq!(manifest["allowed_origins"], json!([format!("chrome-extension://{EXTENSION_ID}/")]));
    let extension = path(&rig.installed["extension_dir"]);
    assert!(!extension.starts_with(&rig.home) && !path(&manifest["path"]).starts_with(&rig.home));
    for name in ["manifest.json", "lendtab.js", "lendtab_bg.wasm", "probe.js", "hooks.js"] {
        assert!(extension.join(name).is_file(), "{name}");
    }
    Running::new(rig.command("install --json").env("BSK_HOME", rig.dir.path())).fails("invalid_argument");
}

#[test]
fn installing_again_disturbs_neither_a_running_host_nor_another_home() {
    let rig = Rig::new();
    let mut extension = rig.browser("0123abcd");
    let stale = path(&rig.installed["extension_dir"]).join("stale.js");
    fs::write(&stale, "").unwrap();
    assert_eq!(rig.start("install --user-data-dir profile").json(), rig.installed);
    assert!(!stale.exists());

    let other =
        Running::new(rig.command("install --json --user-data-dir other").env("BSK_HOME", "other-home"))
            .json();
    assert_ne!(other["host_path"], rig.installed["host_path"]);
    let running = rig.start("status");
    extension.describe("0123abcd", "");
    assert_eq!(running.json()["pid"], extension.host.id());
}

#[cfg(target_os = "linux")]
#[test]
fn only_the_browsers_found_are_registered() {
    let rig = Rig::new();
    let config = rig.dir.path().join(".config");
    for browser in ["chromium", "opera"] {
        fs::create_dir_all(config.join(browser)).unwrap();
    }
    let installed = rig.start("install").json();
    // Opera reads Chrome's folder.
    for browser in ["chromium", "google-chrome"] {
        assert_eq!(manifest(&config.join(browser))["path"], installed["host_path"]);
    }
    assert!(!config.join("vivaldi").exists());
}
