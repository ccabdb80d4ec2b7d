//! Asking a person at a terminal which harnesses to set up.

use std::io::{self, IsTerminal};

use inquire::MultiSelect;
use lendtab_installers::harness::{HARNESSES, Harness};
use lendtab_protocol::{Error, Reason, Result};

/// Enter alone chooses those that were `found`.
pub fn ask(found: Vec<&'static Harness>) -> Result<Vec<&'static Harness>> {
    let none = || {
        Error::new(Reason::InvalidArgument, "no harness was chosen")
            .with_hint("Pass --harness NAME, or --all for every one found. --list shows them.")
    };
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return Err(none());
    }
    let is_found = |harness: &Harness| found.iter().any(|it| it.id == harness.id);
    let names =
        HARNESSES.iter().map(|it| format!("{}{}", it.name, if is_found(it) { "  (found)" } else { "" }));
    let ticked: Vec<_> = (0..HARNESSES.len()).filter(|&index| is_found(&HARNESSES[index])).collect();
    let chosen = MultiSelect::new("Install the skill for which?", names.collect())
        .with_default(&ticked)
        .with_page_size(HARNESSES.len())
        .raw_prompt();
    let chosen = chosen.ok().filter(|chosen| !chosen.is_empty()).ok_or_else(none)?;
    Ok(chosen.iter().map(|option| &HARNESSES[option.index]).collect())
}
