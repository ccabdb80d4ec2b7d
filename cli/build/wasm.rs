//! Compiles the extension's crate and generates its JavaScript bindings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use wasm_bindgen_cli_support::Bindgen;

use crate::{Files, Result};

const TARGET: &str = "wasm32-unknown-unknown";
const STACK_BYTES: usize = 4 * 1024 * 1024;
const MODULE: &str = "lendtab_bg.wasm";
const GLUE: &str = "lendtab.js";

pub fn build(root: &Path, out: &Path) -> Result<Files> {
    require_target()?;
    let release = env::var("PROFILE")? == "release";
    let compiled = compile(root, out, if release { "wasm" } else { "wasm-dev" })?;

    // The glue is written last, so it dates a finished run. An edit to a script alone skips this step.
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&out.join(GLUE)) <= modified(&compiled).max(modified(&env::current_exe()?)) {
        bind(&compiled, out, release)?;
    }
    Ok([MODULE, GLUE].map(|name| (name.into(), out.join(name))).into())
}

fn require_target() -> Result<()> {
    let rustc =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(rustc.stdout)?.trim()).is_dir() {
        return Ok(());
    }
    let fix = format!("run `rustup target add {TARGET}`, or `installers/with-toolchain cargo build`");
    Err(format!("this Rust has no wasm target: {fix}").into())
}

fn compile(root: &Path, out: &Path, profile: &str) -> Result<PathBuf> {
    // Above OUT_DIR, whose name changes with the features in use, so that every build shares it.
    let target_dir = out.ancestors().nth(3).unwrap_or(out).join("wasm");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo
        .current_dir(root)
        .args([
            "rustc",
            "--quiet",
            "--package",
            "lendtab-extension",
            "--target",
            TARGET,
            "--profile",
            profile,
        ])
        .args(["--", &format!("-Clink-arg=-zstack-size={STACK_BYTES}")])
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir);
    // These describe the native build.
    for name in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(name);
    }
    let run = cargo.output()?;
    if !run.status.success() {
        return Err(
            format!("the extension does not compile:\n{}", String::from_utf8_lossy(&run.stderr)).into()
        );
    }
    Ok(target_dir.join(TARGET).join(profile).join("lendtab_extension.wasm"))
}

fn bind(compiled: &Path, out: &Path, release: bool) -> Result<()> {
    let mut bindings = Bindgen::new()
        .input_path(compiled)
        .out_name("lendtab")
        .no_modules(true)?
        .remove_name_section(release)
        .remove_producers_section(true)
        .generate_output()
        .map_err(|cause| format!("wasm-bindgen: {cause:#}"))?;
    fs::write(out.join(MODULE), bindings.wasm_mut().emit_wasm())?;
    // Each call gives bindings with no instance yet, which is how the worker starts afresh after a panic.
    let glue = format!("function createBindings() {{\n{}\nreturn wasm_bindgen;\n}}\n", bindings.js());
    Ok(fs::write(out.join(GLUE), glue)?)
}
