//! Setting up for Firefox, as far as that needs no browser. `tests/browser/install/firefox.test.js` has the rest.

use std::fs;
use std::path::{Path, PathBuf};

use lendtab_protocol::wire::{FIREFOX_EXTENSION_ID, HOST_NAME, PROTOCOL_VERSION};
use serde_json::{Value, json};

use crate::doctor::{assert_named, assert_named_and_fixed, edit};
use crate::rig::{Rig, Running, version};

fn manifest(rig: &Rig) -> PathBuf {
    rig.dir.path().join(format!(".mozilla/native-messaging-hosts/{HOST_NAME}.json"))
}

fn xpi(rig: &Rig) -> PathBuf {
    rig.installed["firefox_xpi"].as_str().unwrap().into()
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn with_firefox() -> Rig {
    let rig = Rig::new();
    rig.start("install --firefox").json();
    rig
}

#[test]
fn it_is_registered_once_it_has_been_opened_wherever_its_profiles_are() {
    for profiles in [".mozilla/firefox", ".config/mozilla/firefox", "snap/firefox/common/.mozilla/firefox"] {
        let rig = Rig::new();
        rig.start("install").json();
        assert!(!manifest(&rig).exists());
        fs::create_dir_all(rig.dir.path().join(profiles)).unwrap();
        let (_, said, _) = Running::new(&mut rig.command("install")).finish();
        assert!(said.contains("about:debugging") && !said.contains("chrome://"), "{said}");
        let manifest = read(&manifest(&rig));
        assert_eq!(manifest["allowed_extensions"], json!([FIREFOX_EXTENSION_ID]));
        assert_eq!((&manifest["path"], manifest.get("allowed_origins")), (&rig.installed["host_path"], None));
    }
}

#[test]
fn the_host_serves_our_id_and_no_other() {
    let rig = with_firefox();
    let start = |id| rig.launch_with(&[manifest(&rig).to_str().unwrap(), id]);
    assert!(!start("other@example.com").host.wait().unwrap().success());
    let mut ours = start(FIREFOX_EXTENSION_ID);
    ours.port.send(json!({ "hello": { "version": version(PROTOCOL_VERSION), "instance_id": "0123abcd" } }));
    assert!(ours.port.receive()["hello"].is_object());
}

#[test]
fn uninstall_removes_it_even_from_a_record_that_an_older_release_has_rewritten() {
    let rig = with_firefox();
    let file = xpi(&rig).with_file_name("written.json");
    let mut record = read(&file);
    // An older release reads only this version, and would take anything on that list for Chromium's.
    assert_eq!((&record["version"], record["manifests"].as_array().unwrap().len()), (&json!(1), 1));
    record.as_object_mut().unwrap().remove("firefox").unwrap();
    fs::write(file, record.to_string()).unwrap();
    rig.start("uninstall").json();
    assert!(!rig.dir.path().join(".mozilla").exists() && !xpi(&rig).exists());
}

#[test]
fn the_doctor_repairs_its_manifest_and_the_xpi() {
    let rig = with_firefox();
    edit(&manifest(&rig), FIREFOX_EXTENSION_ID, "other@example.com");
    assert_named_and_fixed(&rig, "manifest", "does not allow");
    fs::remove_dir_all(rig.dir.path().join(".mozilla")).unwrap();
    assert_named_and_fixed(&rig, "manifest", "is missing");
    fs::write(xpi(&rig), "").unwrap();
    assert_named_and_fixed(&rig, "binary", "lendtab.xpi is not");
    Running::new(rig.command("install --json --firefox").env("BSK_HOME", "other")).json();
    assert_named(&rig, "manifest", "fail", "bsk install --firefox");
}

#[test]
fn the_doctor_says_why_it_has_not_connected() {
    let rig = with_firefox();
    assert_named(&rig, "extension", "fail", "Load Temporary Add-on");
    let profile = rig.dir.path().join(".config/mozilla/firefox/abcd.default");
    fs::create_dir_all(&profile).unwrap();
    fs::write(profile.join("compatibility.ini"), "[Compatibility]\nLastVersion=153.0_2026/2026\n").unwrap();
    for (mut add_on, words) in [
        (json!({ "appDisabled": true, "signedState": 0 }), "unsigned"),
        (json!({ "appDisabled": true, "targetApplications": [{ "minVersion": "154.0" }] }), "too old"),
        (json!({ "userDisabled": true }), "about:addons"),
        (json!({ "userDisabled": false }), "has not connected"),
    ] {
        add_on["id"] = FIREFOX_EXTENSION_ID.into();
        fs::write(profile.join("extensions.json"), json!({ "addons": [add_on] }).to_string()).unwrap();
        assert_named(&rig, "extension", "fail", words);
    }
    for folder in ["snap/firefox", ".var/app/org.mozilla.firefox"] {
        fs::create_dir_all(rig.dir.path().join(folder)).unwrap();
    }
    assert_named(&rig, "confinement", "warn", "Firefox is a Snap");
    assert_named(&rig, "confinement", "fail", "Firefox is a Flatpak");
}
