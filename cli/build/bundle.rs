//! Joins ES modules into one classic script, since Chrome injects no modules.
//!
//! It reads formatted source, where a top-level statement starts in the first column, and takes only
//! `import { a, b } from "./x.js";` and `export` before a declaration.
//!
//! A real bundler would slow every first build: `swc_bundler` compiles about 130 crates.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

const DECLARATIONS: [&str; 8] =
    ["async function* ", "async function ", "function* ", "function ", "class ", "const ", "let ", "var "];

/// The entry and all that it imports, dependencies first, in one strict function scope.
pub fn bundle(entry: &Path) -> Result<String, String> {
    let mut bundle = Bundle::default();
    bundle.add(entry)?;
    Ok(format!("(() => {{\n\"use strict\";\n{}}})();\n", bundle.script))
}

#[derive(Default)]
struct Bundle {
    script: String,
    seen: HashSet<PathBuf>,
    /// The file that declares each top-level name.
    owners: HashMap<String, PathBuf>,
}

impl Bundle {
    fn add(&mut self, path: &Path) -> Result<(), String> {
        let fail = |problem: String| format!("{}: {problem}", path.display());
        let file = fs::canonicalize(path).map_err(|cause| fail(cause.to_string()))?;
        if !self.seen.insert(file.clone()) {
            return Ok(());
        }
        let source = fs::read_to_string(&file).map_err(|cause| fail(cause.to_string()))?;
        let mut body = String::new();
        let mut rest = source.as_str();
        while !rest.is_empty() {
            if let Some(import) = rest.strip_prefix("import ") {
                let (statement, after) = import.split_once(';').unwrap_or((import, ""));
                let from = imported_path(statement)
                    .ok_or_else(|| fail(format!("only relative named imports work: import {statement}")))?;
                self.add(&file.with_file_name(from))?;
                rest = after;
                continue;
            }
            let exported = rest.strip_prefix("export ");
            let statement = exported.unwrap_or(rest);
            let (line, after) = statement.split_once('\n').unwrap_or((statement, ""));
            let names = declared_names(statement);
            if exported.is_some() && names.is_empty() {
                return Err(fail(format!("export must precede a declaration: export {line}")));
            }
            for name in names {
                if let Some(owner) = self.owners.insert(name.into(), file.clone()) {
                    return Err(fail(format!("`{name}` is also declared in {}", owner.display())));
                }
            }
            body.extend([line, "\n"]);
            rest = after;
        }
        self.script.push_str(&body);
        Ok(())
    }
}

/// The path in `{ a, b } from "./x.js"`.
fn imported_path(statement: &str) -> Option<&str> {
    let (names, from) = statement.strip_prefix('{')?.split_once('}')?;
    let path = from.trim().strip_prefix("from \"")?.strip_suffix('"')?;
    let renames = names.split_whitespace().any(|word| word == "as");
    (path.starts_with('.') && !renames).then_some(path)
}

/// The names that the statement at the start of `source` declares.
fn declared_names(source: &str) -> Vec<&str> {
    let Some(rest) = DECLARATIONS.iter().find_map(|keyword| source.strip_prefix(keyword)) else {
        return Vec::new();
    };
    let Some(pattern) = rest.strip_prefix(['{', '[']) else {
        return vec![identifier(rest)];
    };
    let bindings = pattern.split(['}', ']']).next().unwrap_or_default().split(',');
    let names = bindings.filter_map(|binding| binding.split('=').next()?.rsplit(':').next());
    names
        .map(|name| identifier(name.trim().trim_start_matches('.')))
        .filter(|name| !name.is_empty())
        .collect()
}

fn identifier(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$').next().unwrap_or_default()
}
