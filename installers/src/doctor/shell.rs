//! Which `bsk` an agent's shell will run.

use std::path::Path;

use super::Finding;
use crate::files::{self, shown};
use crate::programs;

const NAME: &str = "path";

pub fn path() -> Finding {
    let program = files::this_program().unwrap_or_default();
    let hint = path_trouble(&program).unwrap_or_default();
    match programs::on_path("bsk") {
        None => Finding::warn(NAME, "no bsk is on PATH", hint),
        Some(first) if hint.is_empty() => Finding::ok(NAME, format!("bsk is {}", shown(&first))),
        Some(first) => {
            let what =
                if programs::is_lendtab(&first) { "another build of Lendtab" } else { "another program" };
            Finding::fail(NAME, format!("the first bsk on PATH is {what}: {}", shown(&first)), hint)
        }
    }
}

/// What to do, if typing `bsk` would not run this program.
pub fn path_trouble(program: &Path) -> Option<String> {
    let folder = shown(program.parent().unwrap_or(program));
    match programs::on_path("bsk") {
        Some(first) if files::same_content(&first, program) => None,
        Some(first) => Some(format!("Put {folder} first on PATH, or remove {}.", shown(&first))),
        None => Some(format!("Add {folder} to PATH.")),
    }
}
