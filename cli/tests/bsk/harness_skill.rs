use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::rig::{Rig, Running};

const SKILL: &str = include_str!("../../../skill/SKILL.md");

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn install(rig: &Rig, flags: &str) -> (String, PathBuf) {
    let report = rig.start(&format!("install-skill {flags}")).json();
    let field = |name: &str| report["results"][0][name].as_str().unwrap().to_owned();
    (field("status"), field("path").into())
}

/// Leaves the copy, and its receipt, as an earlier release would have.
fn install_older(rig: &Rig, harness: &str) -> PathBuf {
    fs::write(rig.dir.path().join("old.md"), "older").unwrap();
    let (_, path) = install(rig, &format!("-H {harness} --source old.md"));
    let receipts =
        Path::new(rig.installed["host_path"].as_str().unwrap()).ancestors().nth(2).unwrap().join("harnesses");
    for file in fs::read_dir(receipts).unwrap().map(|entry| entry.unwrap().path()) {
        fs::write(&file, read(&file).replace("\"custom\": true", "\"custom\": false")).unwrap();
    }
    path
}

#[test]
fn each_harness_gets_the_skill_and_its_reference_in_its_own_folder() {
    let rig = Rig::new();
    for (name, folder) in [
        ("claude", ".claude"),
        ("codex", ".agents"),
        ("Cursor", ".cursor"),
        ("openclaw", ".openclaw"),
        ("codebuddy", ".codebuddy"),
        ("workbuddy", ".workbuddy"),
        ("pi-agent", ".pi/agent"),
        ("hermes", ".hermes"),
        ("dsh", ".dsh"),
        ("kimi", ".kimi-code"),
        ("opencode", ".config/opencode"),
        ("gemini", ".gemini"),
        ("windsurf", ".codeium/windsurf"),
        ("copilot", ".copilot"),
    ] {
        let folder = rig.dir.path().join(folder).join("skills/lendtab");
        assert_eq!(install(&rig, &format!("-H {name}")), ("installed".into(), folder.join("SKILL.md")));
        assert_eq!(read(folder.join("SKILL.md")), SKILL);
        assert!(read(folder.join("references/commands.md")).contains("## bsk click"));
    }
    assert_eq!(install(&rig, "-H vscode").0, "skipped");
    Running::new(rig.command("install-skill -H hermes --json").env("HERMES_HOME", "~/moved")).json();
    assert_eq!(read(rig.dir.path().join("moved/skills/lendtab/SKILL.md")), SKILL);
}

#[test]
fn all_means_those_with_a_folder_or_a_program_and_one_failure_stops_no_other() {
    let rig = Rig::new();
    rig.start("install-skill").fails("invalid_argument");
    rig.start("install-skill --all").fails("invalid_argument");
    rig.start("install-skill -H cursor --source absent.md").fails("local_failure");
    fs::create_dir(rig.dir.path().join(".cursor")).unwrap();
    fs::write(rig.dir.path().join(".cursor/skills"), "in the way").unwrap();
    fs::write(rig.dir.path().join("gemini"), "").unwrap();
    let run = |line| Running::new(rig.command(line).env("PATH", rig.dir.path()));

    let (code, stdout, _) = run("install-skill --json -y").finish();
    let report: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!((code, &report["exit_code"], &report["success"]), (2, &json!(2), &json!(false)));
    assert_eq!(
        (&report["errors"][0]["harness"], &report["results"][0]["harness"]),
        (&json!("cursor"), &json!("gemini-cli"))
    );

    let list = run("install-skill --json --list").json();
    let found = list["harnesses"].as_array().unwrap().iter().filter(|it| it["detected"] == true);
    let found: Vec<_> = found.map(|it| json!([it["id"], it["installed"]])).collect();
    assert_eq!(found, [json!(["cursor", false]), json!(["gemini-cli", true])]);
}

#[test]
fn an_edited_copy_is_never_overwritten_even_by_force() {
    let rig = Rig::new();
    let (_, path) = install(&rig, "-H cursor");
    for (round, edit) in [(1, "mine"), (2, "mine again")] {
        fs::write(&path, edit).unwrap();
        assert_eq!((install(&rig, "-H cursor").0.as_str(), read(&path).as_str()), ("skipped", edit));
        assert_eq!((install(&rig, "-H cursor --force").0.as_str(), read(&path).as_str()), ("updated", SKILL));
        assert_eq!(read(path.with_file_name(format!("SKILL.md.edited-{round}"))), edit);
    }
}

#[test]
fn a_session_refreshes_only_copies_that_are_older_and_untouched() {
    let rig = Rig::new();
    let [older, edited, deleted, blocked] =
        ["cursor", "codex", "pi", "kimi"].map(|name| install_older(&rig, name));
    let (_, custom) = install(&rig, "-H gemini --source old.md");
    fs::write(&edited, "mine").unwrap();
    fs::remove_file(&deleted).unwrap();
    fs::remove_file(&blocked).and_then(|()| fs::create_dir(&blocked)).unwrap();

    let start = Running::new(rig.command("session start --json").env("BSK_BROWSER_WAIT_MS", "1"));
    start.fails("no_browser");
    assert_eq!([read(older), read(edited), read(&custom)], [SKILL, "mine", "older"]);
    assert!(!deleted.exists());
    assert_eq!(install(&rig, "-H gemini").0, "skipped");
}
