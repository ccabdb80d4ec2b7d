//! Any bytes as a client's configuration, in each format. An edit is refused, or else it holds.

#![no_main]

use lendtab_installers::harness::config::{Config, Format, Slot};
use serde_json::json;

const SLOTS: [Slot; 3] = [
    Slot::Key { parents: &["mcp"], name: "lendtab" },
    Slot::Key { parents: &["mcp", "servers"], name: "lendtab" },
    Slot::Item(|item| item["command"] == "bsk"),
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let entry = json!({ "command": "bsk", "args": ["mcp"] });
    for format in [Format::Json, Format::Json5, Format::Toml, Format::Yaml] {
        let Ok(config) = Config::parse(format, bytes) else { continue };
        assert_eq!(config.bytes(), bytes);
        for slot in SLOTS {
            let Ok(added) = config.with(slot, &entry) else { continue };
            let reread = Config::parse(format, &added.bytes()).unwrap();
            assert_eq!((reread.value(), reread.get(slot)), (added.value(), Some(&entry)));
            _ = reread.without(slot, config.missing_parents(slot));
            if config.get(slot).is_none() {
                let words = |bytes: &[u8]| bytes.iter().filter(|byte| **byte == b'Q').count();
                assert!(words(&added.bytes()) >= words(bytes), "a comment was lost");
            }
        }
    }
});
