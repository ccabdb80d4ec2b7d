use std::fs;
use std::io::Write;
use std::net::Shutdown;
use std::os::unix::fs::{PermissionsExt, symlink};

use lendtab_protocol::wire::{EXTENSION_ID, MAX_MESSAGE_BYTES, PROTOCOL_VERSION};
use serde_json::{Value, json};

use crate::rig::{Extension, Rig, version};

const ID: &str = "0123abcd";

fn call(id: u64, content: impl Into<Value>) -> Value {
    json!({ "call": { "id": id, "call": content.into() } })
}

fn assert_serves(rig: &Rig, extension: &mut Extension) {
    let running = rig.start("tab close 4 --session abcd");
    extension.answer(json!({ "tab_id": 4 }));
    assert_eq!(running.json()["tab_id"], 4);
}

#[test]
fn each_of_many_clients_gets_its_own_replies() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    let mut clients: Vec<_> = (0..100).map(|_| rig.client(ID)).collect();
    for (number, client) in clients.iter_mut().enumerate() {
        (1..=2).for_each(|id| client.send(call(id, format!("{number}/{id}"))));
    }
    let calls: Vec<_> = (0..200).map(|_| extension.call()).collect();
    calls.into_iter().rev().for_each(|(id, content)| extension.reply(id, content));
    for (number, client) in clients.iter_mut().enumerate() {
        for id in [2, 1] {
            assert_eq!(client.receive()["reply"], json!({ "id": id, "outcome": format!("{number}/{id}") }));
        }
    }
}

#[test]
fn a_large_call_is_chunked_and_a_client_that_does_not_read_blocks_nobody() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    let (mut slow, text) = (rig.client(ID), "\"é🌱".repeat(400_000));
    slow.send(call(1, text.as_str()));
    let (id, content) = extension.call();
    extension.reply(id, content);
    assert_serves(&rig, &mut extension);
    assert!(slow.receive()["reply"]["outcome"] == text);
}

#[test]
fn a_client_that_goes_away_has_only_its_own_calls_cancelled() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    let (mut stays, mut goes) = (rig.client(ID), rig.client(ID));
    stays.send(call(1, "stays"));
    let (kept, _) = extension.call();
    goes.send(call(1, "goes"));
    let (cancelled, _) = extension.call();
    drop(goes);
    assert_eq!(extension.receive(), json!({ "cancel": { "id": cancelled } }));
    extension.reply(cancelled, json!("late"));
    extension.reply(kept, json!("done"));
    assert_eq!(stays.receive()["reply"]["outcome"], "done");
}

#[test]
fn a_bad_frame_from_a_client_is_refused_and_never_logged() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    for body in [&b"hunter2"[..], b"", b"\xff\xfe", br#"{"hunter2":1}"#, br#"{"call":{"id":"hunter2"}}"#] {
        for mut client in [rig.connect(ID), rig.client(ID)] {
            client.send_bytes(body);
            assert_eq!(client.receive()["refused"]["reason"], "malformed_frame");
        }
    }
    let mut client = rig.client(ID);
    client.0.write_all(&u32::MAX.to_ne_bytes()).unwrap();
    assert_eq!(client.receive()["refused"]["reason"], "frame_too_large");
    assert_serves(&rig, &mut extension);
    let log = rig.start("logs").json().to_string();
    assert!(log.contains("MalformedFrame") && !log.contains("hunter2"), "{log}");
}

#[test]
fn a_connection_with_too_many_calls_is_refused() {
    let rig = Rig::new();
    let extension = rig.browser(ID);
    let mut client = rig.client(ID);
    let mut port = extension.port.0.try_clone().unwrap();
    std::thread::spawn(move || std::io::copy(&mut port, &mut std::io::sink()));
    (0..257).for_each(|id| client.send(call(id, "")));
    assert_eq!(client.receive()["refused"]["reason"], "queue_full");
}

#[test]
fn a_bad_frame_from_the_extension_fails_only_its_call() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    for (padding, reason) in [(0, "malformed_frame"), (MAX_MESSAGE_BYTES, "frame_too_large")] {
        let running = rig.start("tab close 4 --session abcd");
        let (id, _) = extension.call();
        extension.port.send_bytes(b"nonsense");
        extension
            .port
            .send_bytes(format!(r#"{{"reply":{{"id":{id},"outcome":"{}"#, "x".repeat(padding)).as_bytes());
        assert_eq!(running.fails(reason)["data"]["effect_state"], "unknown");
    }
    assert_serves(&rig, &mut extension);
}

#[test]
fn a_panic_fails_every_call_in_flight() {
    let rig = Rig::new();
    let mut extension = rig.browser(ID);
    let (write, read) = (rig.start("reload --session abcd"), rig.start("observe --session abcd"));
    (0..2).for_each(|_| drop(extension.call()));
    extension.port.send(json!({ "panicked": { "message": "boom" } }));
    assert_eq!(write.fails("worker_panicked")["data"]["effect_state"], "unknown");
    assert!(read.fails("worker_panicked")["data"]["effect_state"].is_null());
    assert_serves(&rig, &mut extension);
}

#[test]
fn a_version_mismatch_names_the_side_to_update() {
    let rig = Rig::new();
    for (protocol, stale) in [(PROTOCOL_VERSION - 1, "extension"), (PROTOCOL_VERSION + 1, "host")] {
        let _extension = rig.browser_speaking(ID, protocol);
        for line in ["status", "session start", "observe --session abcd"] {
            let error = rig.start(line).fails("version_mismatch");
            assert_eq!((&error["data"]["update"], &error["exit_code"]), (&json!(stale), &json!(5)));
        }
    }
    let _extension = rig.browser(ID);
    for (protocol, stale) in [(PROTOCOL_VERSION - 1, "bsk"), (PROTOCOL_VERSION + 1, "host")] {
        let mut client = rig.connect(ID);
        client.send(json!({ "hello": version(protocol) }));
        assert_eq!(client.receive()["refused"]["data"]["update"], stale);
    }
}

#[test]
fn the_socket_is_owner_only_and_goes_when_the_port_closes() {
    let rig = Rig::new();
    fs::set_permissions(rig.home.join("run"), PermissionsExt::from_mode(0o777)).unwrap();
    let mut extension = rig.browser(ID);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(rig.home.join("run")), 0o700);
    if cfg!(target_os = "linux") {
        assert_eq!(mode(rig.socket(ID)), 0o600);
    }
    let _idle = rig.client(ID);
    extension.port.0.shutdown(Shutdown::Write).unwrap();
    assert!(extension.host.wait().unwrap().success());
    assert!(!rig.socket(ID).exists());
}

#[test]
fn a_foreign_origin_a_bad_id_or_a_linked_folder_gets_no_socket() {
    let rig = Rig::new();
    let refuses = |id: &str| {
        let mut extension = rig.launch(EXTENSION_ID);
        extension.port.send(json!({ "hello": { "version": version(PROTOCOL_VERSION), "instance_id": id } }));
        assert!(!extension.host.wait().unwrap().success());
    };
    assert!(!rig.launch(&"a".repeat(32)).host.wait().unwrap().success());
    refuses("../../ab");
    let elsewhere = rig.dir.path().join("elsewhere");
    fs::rename(rig.home.join("run"), &elsewhere).unwrap();
    symlink(&elsewhere, rig.home.join("run")).unwrap();
    refuses(ID);
    assert_eq!(fs::read_dir(elsewhere).unwrap().count(), 0);
    let log = rig.start("logs").json().to_string();
    assert!(
        ["refused the extension", "eight hex digits", "is a link"].iter().all(|it| log.contains(it)),
        "{log}"
    );
}

#[test]
fn a_copied_profile_listens_beside_its_original() {
    let rig = Rig::new();
    let (mut original, mut copy) = (rig.browser(ID), rig.browser(ID));
    let running = rig.start("browsers");
    original.describe(ID, "");
    copy.describe(ID, "");
    assert_eq!(running.json().as_array().unwrap().len(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_very_long_home_with_no_log_folder_still_serves() {
    let rig = Rig::with_home(&"long é/".repeat(30));
    fs::write(rig.home.join("logs"), "").unwrap();
    assert_serves(&rig, &mut rig.browser(ID));
}
