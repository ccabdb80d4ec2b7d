//! The files of a bundle. docs/reference/assertions.md describes them.

use lendtab_protocol::Result;
use lendtab_protocol::commands::MissingPart;
use lendtab_protocol::trace::Trace;
use lendtab_protocol::wire::PRODUCT_VERSION;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::capture::Capture;
use super::{assessment, report};
use crate::fs::folder::NamedFile;

pub const REPORT: &str = "report.html";
const ASSERTIONS: &str = "assertions.json";
const TRACE: &str = "trace.json";
const VERSION: u32 = 1;

/// The manifest is last, as it vouches for the rest.
pub fn files(capture: &Capture) -> Vec<NamedFile> {
    let captured = |(name, content): (_, Result<_>)| Some((name, content.ok()?));
    let mut files: Vec<NamedFile> = parts(capture).into_iter().filter_map(captured).collect();
    files.push((REPORT, report::render(capture, &files).into()));
    let entry = |(name, content): &NamedFile| json!({ "name": name, "byte_size": content.len(), "sha256": hex::encode(Sha256::digest(content)) });
    let tab =
        capture.tab.as_ref().map(|tab| json!({ "tab_id": tab.tab_id, "url": tab.url, "title": tab.title }));
    let manifest = json!({
        "kind": "lendtab-evidence",
        "version": VERSION,
        "lendtab": PRODUCT_VERSION,
        "captured_at": format!("{:.0}", capture.at),
        "session": capture.session,
        "tab": tab,
        "verdict": capture.assessment().conclusion,
        "failure": capture.failure.as_ref().map(|it| json!({ "reason": it.reason, "message": it.message })),
        "files": files.iter().map(entry).collect::<Vec<_>>(),
        "missing": missing(capture),
        "notes": capture.notes,
    });
    files.push(("manifest.json", pretty(&manifest)));
    files
}

pub fn missing(capture: &Capture) -> Vec<MissingPart> {
    let absent = |(name, content): (&str, Result<_>)| {
        let (error, part) = (content.err()?, name.split('.').next()?.into());
        Some(MissingPart { part, reason: error.reason, message: error.message })
    };
    let partial =
        capture.gap().into_iter().flat_map(|gap| [(ASSERTIONS, Err(gap.clone())), (TRACE, Err(gap))]);
    partial.chain(parts(capture)).filter_map(absent).collect()
}

fn parts(capture: &Capture) -> [(&'static str, Result<Vec<u8>>); 7] {
    fn of<T>(part: &Result<T>, bytes: impl FnOnce(&T) -> Vec<u8>) -> Result<Vec<u8>> {
        part.as_ref().map(bytes).map_err(Clone::clone)
    }
    let versioned = |key: &str, content: Value| pretty(&json!({ "version": VERSION, key: content }));
    let requests =
        |entries: &_| pretty(&json!({ "version": VERSION, "entries": entries, "pending": capture.pending }));
    [
        (ASSERTIONS, of(&capture.trace, |trace| pretty(&assertions(trace)))),
        (TRACE, of(&capture.trace, pretty)),
        ("screenshot.png", of(&capture.screenshot, Vec::clone)),
        ("snapshot.txt", of(&capture.snapshot, |text| text.as_bytes().into())),
        ("console.json", of(&capture.console, |entries| versioned("entries", json!(entries)))),
        ("network.json", of(&capture.network, requests)),
        ("timings.json", of(&capture.timings, |timings| versioned("timings", json!(timings)))),
    ]
}

fn assertions(trace: &Trace) -> Value {
    let listed = assessment::assertions(trace).into_iter().map(|step| {
        json!({
            "step": step.id,
            "passed": assessment::passed(step),
            "mocked": step.rests_on_mocks(),
            "url": trace.page(&step.page).map(|page| &page.url),
            "contract": step.contract,
            "checks": step.checks,
        })
    });
    let mut file = json!({ "version": VERSION, "assertions": listed.collect::<Value>() });
    trace.incomplete.iter().for_each(|why| file["incomplete"] = json!(why));
    file
}

fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec_pretty(value).unwrap_or_default();
    json.push(b'\n');
    json
}
