use std::fs;

use lendtab_protocol::commands::Flows;
use lendtab_protocol::flow::{Flow, MAX_FLOW_BYTES, MAX_FLOWS};
use lendtab_protocol::{Reason, Result};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::server::execute;
use super::*;
use crate::Home;

struct Memory(TempDir);

impl Memory {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn ask(&self, ask: Ask) -> Result<Value> {
        execute(&Home::at(self.0.path()), None, ask).map(|answer| answer.result)
    }

    fn save(&self, flow: Flow) -> Result<Value> {
        self.ask(Ask::Save { flow: flow.into(), overwrite: false })
    }

    fn import(&self, flows: impl IntoIterator<Item = Flow>, overwrite: bool) -> Result<Value> {
        self.ask(Ask::Import { flows: flows.into_iter().collect(), file: "theirs.json".into(), overwrite })
    }

    fn get(&self, name: &str) -> Result<Value> {
        self.ask(Ask::Get(name.parse().unwrap()))
    }

    fn list(&self) -> Flows {
        serde_json::from_value(self.ask(Ask::List { thorough: true }).unwrap()).unwrap()
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(format!("memory/flow-{name}.jsonl"))
    }
}

fn flow(name: &str, value: &str) -> Flow {
    let steps = json!([
        { "op": "navigate", "to": "https://ann:pw@Shop.example/cart?x=1" },
        { "op": "fill", "target": { "role": "textbox", "name": "Crop" }, "value": value },
        { "op": "assert", "contract": { "text": "Saved" }, "passed": true },
    ]);
    let trace = json!({ "version": 1, "steps": steps });
    let provenance = json!({ "saved_at": "2020-01-01T00:00:00Z", "session": "abcd" });
    serde_json::from_value(
        json!({ "name": name, "sites": ["https://bank.example"], "provenance": provenance, "trace": trace }),
    )
    .unwrap()
}

fn replay(flow: Flow, was_found: bool) -> Ask {
    let (failed_step, targets) = ((!was_found).then_some(2), vec![(2, was_found)]);
    Ask::Count(Tally { name: flow.summary.name, trace: flow.trace, failed_step, targets }.into())
}

#[test]
fn only_a_flow_that_ends_in_a_passed_assertion_gets_in() {
    let memory = Memory::new();
    let (mut failed, mut unchecked) = (flow("a", ""), flow("a", ""));
    failed.trace.steps[2].passed = Some(false);
    unchecked.trace.steps.swap(1, 2);
    for unproven in [failed, unchecked] {
        assert_eq!(memory.save(unproven.clone()).unwrap_err().reason, Reason::FlowUnproven);
        assert_eq!(memory.import([flow("b", ""), unproven], false).unwrap_err().reason, Reason::FlowUnproven);
    }
    assert!(memory.save(flow("a", &"x".repeat(MAX_FLOW_BYTES))).unwrap_err().message.contains("limit"));
    assert!(memory.list().flows.is_empty());
}

#[test]
fn an_import_keeps_provenance_and_replaces_only_when_told_to() {
    let memory = Memory::new();
    memory.import([flow("a", "kale")], false).unwrap();
    let kept = memory.get("a").unwrap();
    assert_eq!(kept["provenance"]["saved_at"], "2020-01-01T00:00:00Z");
    assert_eq!(
        (&kept["imported"]["file"], &kept["sites"]),
        (&json!("theirs.json"), &json!(["https://shop.example"]))
    );

    assert_eq!(memory.import([flow("a", "kale")], false).unwrap()["unchanged"], json!(["a"]));
    assert_eq!(
        memory.import([flow("b", ""), flow("a", "leek")], false).unwrap_err().reason,
        Reason::FlowExists
    );
    assert_eq!((memory.get("a").unwrap(), memory.list().flows.len()), (kept, 1));
    assert_eq!(memory.import([flow("a", "leek")], true).unwrap()["replaced"], json!(["a"]));
    assert_eq!(memory.ask(replay(flow("a", "kale"), true)).unwrap_err().reason, Reason::FlowNotFound);
}

#[test]
fn a_full_memory_refuses_an_import_and_a_save_retires_the_longest_unused() {
    let memory = Memory::new();
    memory.import((0..MAX_FLOWS).map(|number| flow(&format!("f{number}"), "")), false).unwrap();
    let stored = fs::read_to_string(memory.file("f77")).unwrap();
    fs::write(memory.file("f77"), stored.replace(r#""at":"20"#, r#""at":"19"#)).unwrap();
    assert!(memory.import([flow("extra", "")], false).unwrap_err().message.contains("limit"));
    assert_eq!(memory.save(flow("extra", "")).unwrap()["retired"], json!(["f77"]));
    assert_eq!(memory.list().flows.len(), MAX_FLOWS);
}

#[test]
fn a_damaged_or_newer_file_is_named_and_hides_no_other() {
    let memory = Memory::new();
    memory.import(["cut", "good", "newer"].map(|name| flow(name, "")), false).unwrap();
    let whole = fs::read(memory.file("cut")).unwrap();
    fs::write(memory.file("cut"), &whole[..whole.len() - 20]).unwrap();
    fs::write(memory.file("newer"), r#"{"version":2}"#).unwrap();
    let Flows { flows, unreadable } = memory.list();
    assert_eq!(flows.iter().map(|it| it.name.to_string()).collect::<Vec<_>>(), ["good"]);
    assert!(unreadable[0].message.contains("flow-cut.jsonl: it is damaged at line 2 column"));
    assert!(unreadable[1].message.contains("version 2"));
    assert_eq!(memory.save(flow("newer", "")).unwrap_err().reason, Reason::FlowExists);
    memory.ask(Ask::Forget("cut".parse().unwrap())).unwrap();
    assert_eq!(memory.get("cut").unwrap_err().reason, Reason::FlowNotFound);
}

#[test]
fn tenants_share_nothing() {
    let memory = Memory::new();
    memory.save(flow("a", "")).unwrap();
    let get = |tenant| execute(&Home::at(memory.0.path()), Some(tenant), Ask::Get("a".parse().unwrap()));
    assert_eq!(get("other").unwrap_err().reason, Reason::FlowNotFound);
    assert_eq!(get("").unwrap_err().reason, Reason::FlowNotFound);
    assert_eq!(get("x/../memory").unwrap_err().reason, Reason::InvalidArgument);
}

#[cfg(unix)]
#[test]
fn files_are_the_owners_and_no_link_is_followed() {
    use std::os::unix::fs::{MetadataExt, symlink};
    let (memory, outside) = (Memory::new(), Memory::new());
    outside.save(flow("a", "private")).unwrap();
    let (before, folder) = (fs::read(outside.file("a")).unwrap(), memory.0.path().join("memory"));

    symlink(outside.0.path().join("memory"), &folder).unwrap();
    assert!(memory.get("a").is_err() && memory.save(flow("b", "")).is_err());
    fs::remove_file(&folder).unwrap();

    memory.save(flow("b", "")).unwrap();
    assert_eq!(
        [&folder, &memory.file("b")].map(|path| path.metadata().unwrap().mode() & 0o777),
        [0o700, 0o600]
    );
    symlink(outside.file("a"), memory.file("a")).unwrap();
    symlink(outside.file("a"), folder.join("draft")).unwrap();
    assert_eq!(memory.get("a").unwrap_err().reason, Reason::FlowUnreadable);
    memory.import([flow("a", "new")], true).unwrap();
    assert_eq!((fs::read(outside.file("a")).unwrap(), outside.list().flows.len()), (before, 1));
}
