//! Which `bsk` an agent's shell will run.

use super::finding::Finding;
use crate::files::{self, shown};
use crate::programs;

const NAME: &str = "path";

pub fn path() -> Finding {
    let program = files::this_program().unwrap_or_default();
    let hint = programs::path_hint(&program).unwrap_or_default();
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
