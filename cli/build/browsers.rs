//! Each browser's share of the extension's files, and its manifest.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value};

use crate::{Files, Result};

const MANIFEST: &str = "manifest.json";
/// How Firefox's manifest differs from Chromium's, as a JSON merge patch (RFC 7396).
const FIREFOX_PATCH: &str = "manifest.firefox.json";
/// Names the build in Firefox, which warns of a `version_name` in the manifest.
const BUILD: &str = "build.txt";

/// The beginnings of names.
const CHROMIUM_ONLY: &[&str] = &["offscreen.", "redraw/"];
const FIREFOX_ONLY: &[&str] = &["bridge/firefox/"];

pub fn chromium(all: &Files, statics: &Path, out: &Path, build: &str) -> Result<Files> {
    let manifest = fs::read_to_string(statics.join(MANIFEST))?;
    let stamped = manifest.replacen('{', &format!("{{\n  \"version_name\": {build:?},"), 1);
    assemble(all, FIREFOX_ONLY, &out.join("chromium"), &[(MANIFEST, &stamped)])
}

pub fn firefox(all: &Files, statics: &Path, out: &Path, build: &str) -> Result<Files> {
    let manifest = merged(read_json(&statics.join(MANIFEST))?, read_json(&statics.join(FIREFOX_PATCH))?);
    let manifest = format!("{manifest:#}\n");
    assemble(all, CHROMIUM_ONLY, &out.join("firefox"), &[(MANIFEST, &manifest), (BUILD, build)])
}

/// The sources that are not `left_out`, and the `generated` files, which are written into `folder`.
fn assemble(all: &Files, left_out: &[&str], folder: &Path, generated: &[(&str, &str)]) -> Result<Files> {
    let mut files = all.clone();
    files
        .retain(|(name, _)| ![MANIFEST, FIREFOX_PATCH].iter().chain(left_out).any(|it| name.starts_with(it)));
    fs::create_dir_all(folder)?;
    for (name, content) in generated {
        fs::write(folder.join(name), content)?;
        files.push((name.to_string(), folder.join(name)));
    }
    files.sort();
    Ok(files)
}

fn merged(target: Value, patch: Value) -> Value {
    let Value::Object(changes) = patch else { return patch };
    let mut members = if let Value::Object(members) = target { members } else { Map::new() };
    for (name, change) in changes {
        let old = members.remove(&name).unwrap_or_default();
        if !change.is_null() {
            members.insert(name, merged(old, change));
        }
    }
    members.into()
}

pub fn read_json(path: &Path) -> Result<Value> {
    let json = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
    Ok(json.map_err(|cause| format!("{}: {cause}", path.display()))?)
}
