//! Releases that must be refused. `tests/browser/install/release.test.js` has the ones that work.

use std::fs;
use std::process::Command;

use lendtab_protocol::wire::PRODUCT_VERSION;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::rig::{Rig, Running};

/// Writes release 9.0.0, whose program is this shell script.
fn publish(rig: &Rig, script: &str) {
    let folder = rig.dir.path();
    fs::create_dir_all(folder.join("lendtab")).unwrap();
    fs::write(folder.join("lendtab/VERSION"), "9.0.0\n").unwrap();
    fs::write(folder.join("lendtab/bsk"), format!("#!/bin/sh\n{script}\n")).unwrap();
    assert!(
        Command::new("tar")
            .args(["-czf", "new.tar.gz", "lendtab"])
            .current_dir(folder)
            .status()
            .unwrap()
            .success()
    );
    let digest = Sha256::digest(fs::read(folder.join("new.tar.gz")).unwrap());
    let sum: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
    fs::write(folder.join("SHA256SUMS"), format!("{sum}  new.tar.gz\n")).unwrap();
    let system = format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS);
    let assets = json!({ system: { "file": "new.tar.gz", "sha256": sum } });
    fs::write(
        folder.join("release.json"),
        json!({ "version": 1, "release": "9.0.0", "assets": assets }).to_string(),
    )
    .unwrap();
}

/// Runs the installed copy, as an update replaces the program that runs it.
fn update(rig: &Rig, flags: &str) -> Running {
    let mut command = Command::new(rig.installed["host_path"].as_str().unwrap());
    command.args(["update", "--json"]).args(flags.split(' ')).current_dir(&rig.dir).env_clear();
    Running::new(command.env("HOME", rig.dir.path()).env("BSK_HOME", &rig.home).env("PATH", "/usr/bin:/bin"))
}

fn assert_says(error: Value, words: &str) {
    assert!(format!("{} {}", error["message"], error["hint"]).contains(words), "{error}");
}

#[test]
fn checking_needs_a_source_and_changing_needs_a_yes() {
    let rig = Rig::new();
    assert_says(update(&rig, "--check").fails("invalid_argument"), "BSK_UPDATE_MANIFEST_URL");
    publish(&rig, "touch ran");
    for source in ["release.json", "new.tar.gz"] {
        let report = update(&rig, &format!("--check --from {source}")).json();
        assert_eq!(
            (&report["status"], &report["latest_version"]),
            (&json!("update_available"), &json!("9.0.0"))
        );
        assert_says(update(&rig, &format!("--from {source}")).fails("invalid_argument"), "--yes");
    }
    assert!(!rig.dir.path().join("ran").exists());
    let manifest = rig.dir.path().join("release.json");
    fs::write(&manifest, fs::read_to_string(&manifest).unwrap().replace("9.0.0", PRODUCT_VERSION)).unwrap();
    let from_variable = Running::new(rig.command("update --json").env("BSK_UPDATE_MANIFEST_URL", manifest));
    assert_eq!(from_variable.json()["status"], "up_to_date");
}

#[test]
fn an_archive_that_is_not_verified_is_never_run() {
    let rig = Rig::new();
    publish(&rig, "touch ran");
    assert_says(update(&rig, "-y --from new.tar.gz --sha256 00").fails("update_failed"), "checksum");
    fs::write(rig.dir.path().join("new.tar.gz"), "cut short").unwrap();
    for source in ["release.json", "new.tar.gz"] {
        assert_says(update(&rig, &format!("-y --from {source}")).fails("update_failed"), "does not match");
    }
    fs::remove_file(rig.dir.path().join("SHA256SUMS")).unwrap();
    assert_says(update(&rig, "-y --from new.tar.gz").fails("update_failed"), "--sha256");
    assert!(!rig.dir.path().join("ran").exists());
}

#[test]
fn a_release_that_fails_leaves_the_old_one_working() {
    let rig = Rig::new();
    let wreck = r#"[ "$1" != --version ] || exec echo bsk 9.0.0
        code=$(dirname "$0")/..
        rm -r "$code/bsk" "$code/extension/probe.js"; echo new >"$code/extension/new.js"; echo >"$code/install.json""#;
    for (script, words) in [
        ("exit 1", "does not run here"),
        ("echo bsk 8.0.0", "not 9.0.0"),
        (&format!("{wreck}; echo disk full >&2; exit 1"), "disk full"),
        (wreck, "the new host fails"),
    ] {
        publish(&rig, script);
        assert_says(update(&rig, "-y --from release.json").fails("update_failed"), words);
        let (_, said, _) = Running::new(rig.command("doctor").env("BSK_BROWSER_WAIT_MS", "0")).finish();
        assert!(said.starts_with("ok    binary"), "{said}");
    }
}
