//! What `doctor`, `update` and `uninstall` are given. It is one test, because it changes the environment.

#![cfg(unix)]

use std::path::Path;
use std::{env, fs};

use lendtab_host::{Home, data_dir};
use lendtab_installers::harness::server::{ClientFile, Transport};
use lendtab_installers::harness::skill::{self, Skill};
use lendtab_installers::harness::{Harness, findings, refresh, remove};

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn edit(path: &Path, old: &str, new: &str) {
    fs::write(path, read(path).replace(old, new)).unwrap();
}

#[test]
fn only_what_bsk_wrote_and_nobody_edited_is_repaired_or_removed() {
    let scratch = tempfile::tempdir().unwrap();
    let user = scratch.path();
    // SAFETY: this program has no other test, and so no other thread that reads the environment.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        env::set_var("HOME", user);
    }
    let home = Home::at(user.join("home"));
    let warnings = || {
        let warnings =
            findings(&home).into_iter().filter(|it| !it.ok).inspect(|it| assert!(it.hint.is_some()));
        warnings
            .map(|it| (it.detail.replace(user.to_str().unwrap(), "~"), it.repair.is_some()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        findings(&home).iter().map(|it| (it.name, it.ok)).collect::<Vec<_>>(),
        [("skills", true), ("mcp", true)]
    );

    let theirs = "# mine\nmodel: x\n";
    fs::create_dir_all(user.join(".gemini")).and_then(|()| fs::create_dir(user.join(".hermes"))).unwrap();
    fs::write(user.join(".hermes/config.yaml"), theirs).unwrap();
    let gone =
        Transport::Stdio { program: "/gone/bsk".into(), arguments: vec!["mcp".into()], variables: [].into() };
    for name in ["claude", "codex", "hermes"] {
        ClientFile::of(Harness::named(name).unwrap()).unwrap().add(&home, &gone, false).unwrap();
    }
    let codex = user.join(".codex/config.toml");
    edit(&codex, "]\ncommand", "]\nenabled = true\ncommand");
    fs::write(&codex, read(&codex) + "[mcp_servers.old]\ncommand = '$HOME/bsk'\nargs = ['mcp']\n").unwrap();

    fs::write(user.join("old.md"), "older").unwrap();
    let [older, edited] = ["cursor", "pi"].map(|name| {
        let folder = skill::folder(Harness::named(name).unwrap()).unwrap();
        Skill::from_file(&user.join("old.md")).unwrap().install(&home, &folder, false).unwrap();
        folder
    });
    // As an earlier release would have left them.
    for record in fs::read_dir(data_dir().unwrap().join("harnesses")).unwrap() {
        edit(&record.unwrap().path(), "\"custom\": true", "\"custom\": false");
    }
    edit(&edited.join("SKILL.md"), "older", "mine");

    let stale = |file| format!("\"lendtab\" in {file} is stale: there is no \"/gone/bsk\"");
    let expected = vec![
        ("~/.cursor/skills/lendtab is outdated".into(), true),
        ("~/.pi/agent/skills/lendtab was edited, so it is not kept up to date".into(), false),
        ("the skill is missing from Gemini CLI".into(), false),
        (stale("~/.claude.json"), true),
        (stale("~/.codex/config.toml"), false),
        (stale("~/.hermes/config.yaml"), true),
        ("\"old\" in ~/.codex/config.toml is a duplicate of \"lendtab\"".into(), false),
    ];
    assert_eq!(warnings(), expected);

    let is_for_hermes = |detail: &str| detail.contains(".hermes");
    let repairs =
        findings(&home).into_iter().filter(|it| !is_for_hermes(&it.detail)).filter_map(|it| it.repair);
    repairs.for_each(|repair| repair.apply().unwrap());
    assert_eq!(refresh(&home).refreshed, [user.join(".hermes/config.yaml")]);
    assert_eq!(warnings(), expected.into_iter().filter(|(_, is_safe)| !is_safe).collect::<Vec<_>>());

    assert!(remove(&Home::at(user.join("other"))).removed.is_empty());
    let (before, changes) = (read(&codex), remove(&home));
    assert_eq!((changes.removed.len(), changes.kept.len()), (3, 2), "{changes}");
    assert!(!older.exists() && !user.join(".claude.json").exists());
    assert_eq!(
        [read(user.join(".hermes/config.yaml")), read(edited.join("SKILL.md")), read(codex)],
        [theirs, "mine", &before]
    );
}
