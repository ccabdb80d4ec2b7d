//! Builds the extension and writes the table of its files that `bsk` embeds.

#[path = "build/bundle.rs"]
mod bundle;
#[path = "build/wasm.rs"]
mod wasm;

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// Each file's name in the extension, and where it is now.
type Files = Vec<(String, PathBuf)>;

const SOURCES: [&str; 4] = ["extension", "host/protocol", "Cargo.toml", "Cargo.lock"];
const BUNDLES: [(&str, &str); 3] =
    [("evaluator.js", "evaluator.js"), ("probe.js", "probe.js"), ("hooks.js", "hooks/main.js")];

fn main() {
    if let Err(error) = build() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = package.parent().ok_or("the package is outside its workspace")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);

    // Clippy links no binary, so it needs no extension.
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    let files = if env::var_os("CLIPPY_ARGS").is_some() { Vec::new() } else { extension(root, &out)? };

    let rows: Vec<_> =
        files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?}))")).collect();
    Ok(fs::write(out.join("extension.rs"), format!("&[{}]", rows.join(",\n")))?)
}

fn extension(root: &Path, out: &Path) -> Result<Files> {
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", root.join(source).display());
    }
    let statics = root.join("extension/static");
    check_version(&statics.join("manifest.json"))?;
    let mut files = list(&statics, "")?;
    for (name, entry) in BUNDLES {
        fs::write(out.join(name), bundle::bundle(&root.join("extension/page").join(entry))?)?;
        files.push((name.into(), out.join(name)));
    }
    files.extend(wasm::build(root, out)?);
    files.sort();
    stamp(&mut files, out)?;
    Ok(files)
}

/// Names the build in the manifest, so that a running extension can tell when its files have been replaced.
fn stamp(files: &mut Files, out: &Path) -> Result<()> {
    let mut hasher = DefaultHasher::new();
    for (_, path) in files.iter() {
        hasher.write(&fs::read(path)?);
    }
    let build = format!("{} ({:08x})", env::var("CARGO_PKG_VERSION")?, hasher.finish() as u32);
    let (name, path) = files.iter_mut().find(|(name, _)| name == "manifest.json").ok_or("no manifest")?;
    let stamped =
        fs::read_to_string(&*path)?.replacen('{', &format!("{{\n  \"version_name\": {build:?},"), 1);
    *path = out.join(name);
    Ok(fs::write(path, stamped)?)
}

fn check_version(manifest: &Path) -> Result<()> {
    let manifest: serde_json::Value =
        serde_json::from_slice(&fs::read(manifest)?).map_err(|cause| format!("manifest.json: {cause}"))?;
    let (found, wanted) = (&manifest["version"], env::var("CARGO_PKG_VERSION")?);
    if *found != wanted {
        return Err(format!(
            "extension/static/manifest.json has version {found}, but the crate has {wanted}"
        )
        .into());
    }
    Ok(())
}

fn list(folder: &Path, prefix: &str) -> Result<Files> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            files.extend(list(&entry.path(), &format!("{name}/"))?);
        } else if !name.ends_with(".d.ts") {
            files.push((name, entry.path()));
        }
    }
    Ok(files)
}
