//! Site memory with real host processes: several at once, one killed, and none at all.

use std::fs;

use serde_json::{Value, json};

use crate::rig::{Link, Rig};

fn flow(name: &str, value: &str) -> Value {
    let steps = json!([
        { "op": "navigate", "to": "https://shop.example/" },
        { "op": "fill", "target": { "role": "textbox", "name": "Crop" }, "value": value, "variable": "crop" },
        { "op": "assert", "contract": { "text": "Saved" }, "passed": true },
    ]);
    json!({ "name": name, "provenance": { "session": "abcd" }, "trace": { "version": 1, "steps": steps } })
}

fn export_of(flows: &[Value]) -> String {
    format!("{:#}", json!({ "kind": "lendtab-memory", "version": 1, "flows": flows }))
}

fn import(rig: &Rig, flows: &[Value]) {
    fs::write(rig.dir.path().join("flows.json"), export_of(flows)).unwrap();
    rig.start("memory import flows.json").json();
}

fn send_replay(client: &mut Link, flow: &Value) {
    let replay = json!({ "name": flow["name"], "trace": flow["trace"], "targets": [[2, true]] });
    client
        .send(json!({ "call": { "id": 1, "call": { "method": "memory", "params": { "count": replay } } } }));
}

fn await_reply(client: &mut Link) {
    let reply = client.receive();
    assert!(reply["reply"]["outcome"]["Ok"].is_object(), "{reply}");
}

#[test]
fn hosts_that_write_at_once_lose_no_count() {
    let (rig, sow) = (Rig::new(), flow("sow", "kale"));
    import(&rig, std::slice::from_ref(&sow));
    let ids = ["aaaaaaaa", "bbbbbbbb", "cccccccc"];
    let _browsers = ids.map(|id| rig.browser(id));
    let mut clients = ids.map(|id| rig.client(id));
    (0..20).for_each(|_| clients.iter_mut().for_each(|client| send_replay(client, &sow)));
    (0..20).for_each(|_| clients.iter_mut().for_each(await_reply));
    let shown = rig.start("memory show sow").json();
    assert_eq!((&shown["successes"], &shown["targets"][0]["found"]), (&json!(60), &json!(60)));
}

#[test]
fn a_host_killed_in_mid_write_loses_nothing_saved_before() {
    let (rig, large) = (Rig::new(), flow("large", &"kale ".repeat(40_000)));
    import(&rig, &[large.clone(), flow("other", "leek")]);
    let draft = rig.home.join("memory/draft");
    // A draft that outlives its host proves that the kill came between its creation and its renaming.
    let caught = (0..200).any(|_| {
        let before = rig.start("memory show large").json()["successes"].as_u64().unwrap();
        let browser = rig.browser("aaaaaaaa");
        let mut client = rig.client("aaaaaaaa");
        (0..10).for_each(|_| send_replay(&mut client, &large));
        await_reply(&mut client);
        _ = (0..200_000).any(|_| draft.exists());
        drop(browser);
        let after = rig.start("memory show large").json();
        assert!(after["successes"].as_u64().unwrap() > before);
        assert_eq!(after["trace"]["steps"][1]["value"], large["trace"]["steps"][1]["value"]);
        draft.exists()
    });
    assert!(caught);
    import(&rig, &[flow("later", "")]);
    let listed = rig.start("memory list").json();
    assert_eq!((listed["flows"].as_array().unwrap().len(), &listed["unreadable"]), (3, &json!([])));
    assert!(!draft.exists());
}

#[test]
fn with_no_browser_a_flow_moves_between_homes_and_no_file_is_lost() {
    let (here, there) = (Rig::new(), Rig::new());
    import(&here, &[flow("sow", "kale"), flow("reap", "leek")]);
    let out = there.dir.path().join("sow.json");
    here.start(&format!("memory export sow --out {}", out.display())).json();
    here.start(&format!("memory export --out {}", out.display())).fails("file_exists");
    assert_eq!(there.start("memory import sow.json").json()["imported"], json!(["sow"]));
    assert_eq!(there.start("memory import sow.json --name plant").json()["imported"], json!(["plant"]));
    assert_eq!(
        there.start("memory show plant").json()["trace"],
        here.start("memory show sow").json()["trace"]
    );
    there.start("memory forget sow").json();
    there.start("memory show sow").fails("flow_not_found");
    for (site, count) in [("shop.example", 1), ("https://shop.example/cart", 1), ("hop.example", 0)] {
        assert_eq!(
            there.start(&format!("memory list --site {site}")).json()["flows"].as_array().unwrap().len(),
            count
        );
    }
}

#[test]
fn an_export_reads_the_same_however_windows_saved_it() {
    let rig = Rig::new();
    let flows = [flow("sow", "Grünkohl 🌱")];
    import(&rig, &flows);
    let text = format!("\u{feff}{}", export_of(&flows).replace('\n', "\r\n"));
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(rig.dir.path().join("saved.json"), bytes).unwrap();
        assert_eq!(rig.start("memory import saved.json").json()["unchanged"], json!(["sow"]));
    }
}

#[test]
fn a_bad_export_is_refused_with_the_place_and_changes_nothing() {
    let rig = Rig::new();
    let good = export_of(&[flow("first", ""), flow("second", "")]);
    for (text, complaint) in [
        (good[..good.len() / 2].to_owned(), "line "),
        (good.replace("\"fill\"", "\"fly\""), "line "),
        (good.replace("\"second\"", "\"../second\""), "a flow's name"),
        (good.replace("\"second\"", "\"First\""), "two flows"),
        (json!({ "kind": "lendtab-memory", "version": 2, "flows": 7 }).to_string(), "version 2"),
        (flow("trace", "")["trace"].to_string(), "memory export"),
    ] {
        fs::write(rig.dir.path().join("bad.json"), text).unwrap();
        let error = rig.start("memory import bad.json").fails("invalid_argument");
        assert!(error["message"].as_str().unwrap().contains(complaint), "{error}");
    }
    assert_eq!(rig.start("memory list").json()["flows"], json!([]));
}
