//! Any bytes as a trace's file, which is then described, saved, read again and given new values.
//!
//! The reader is part of the `bsk` program, so its files are compiled in here, with stand-ins for the disk.

#![no_main]
#![allow(dead_code)]

#[path = "../../../cli/src/traces/file.rs"]
mod file;
#[path = "../../../cli/src/text_file.rs"]
mod text_file;
#[path = "../../../cli/src/traces/variables.rs"]
mod variables;

use lendtab_protocol::text::is_unsafe;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(trace) = file::parse("trace", bytes) else { return };
    assert!(!trace.steps.iter().any(|step| step.to_string().contains(is_unsafe)));
    let saved = serde_json::to_vec(&trace).unwrap();
    assert_eq!(file::parse("trace", &saved).unwrap().steps.len(), trace.steps.len());

    let names = trace.steps.iter().filter_map(|step| step.variable.clone());
    let mut values: variables::Values = names.map(|name| (name, vec!["é &".into()])).collect();
    values.insert("base_url".into(), vec!["http://localhost:8000".into()]);
    assert_eq!(variables::apply(&trace, &values, 1).unwrap().steps.len(), trace.steps.len());
});

mod execute {
    #[derive(Clone, Copy, PartialEq)]
    pub enum Caller {
        Shell,
        Mcp,
    }
}

mod files {
    use std::io;
    use std::path::{Path, PathBuf};

    use lendtab_protocol::{Error, Result};

    pub fn read(_: &str, _: u64) -> Result<Vec<u8>> {
        unreachable!("parsing reads no file")
    }

    pub fn writable(_: &str) -> io::Result<PathBuf> {
        unreachable!("parsing writes no file")
    }

    pub fn cannot(_: &str, _: &Path) -> fn(io::Error) -> Error {
        unreachable!("parsing writes no file")
    }
}
