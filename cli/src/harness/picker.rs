//! Asking a person at a terminal which harnesses to set up.

use std::io::{self, IsTerminal, Write};

use lendtab_installers::harness::{HARNESSES, Harness};
use lendtab_protocol::text::quote;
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
    let mut screen = io::stderr();
    for (number, harness) in (1..).zip(HARNESSES) {
        let mark = if found.iter().any(|it| it.id == harness.id) { "  (found)" } else { "" };
        _ = writeln!(screen, "{number:>3}  {}{mark}", harness.name);
    }
    let default = if found.is_empty() { "" } else { ", or press Enter for those found" };
    loop {
        _ = write!(screen, "\nInstall the skill for which? Type numbers or names{default}: ");
        let Some(Ok(line)) = io::stdin().lines().next() else { return Err(none()) };
        match choices(&line) {
            Ok(chosen) if !chosen.is_empty() => return Ok(chosen),
            Ok(_) if found.is_empty() => return Err(none()),
            Ok(_) => return Ok(found),
            Err(word) => _ = write!(screen, "{} is not in the list.", quote(word)),
        }
    }
}

fn choices(line: &str) -> Result<Vec<&'static Harness>, &str> {
    let numbered = |word: &str| HARNESSES.get(word.parse::<usize>().ok()?.checked_sub(1)?);
    let words = line.split([' ', ',', '\t']).filter(|word| !word.is_empty());
    words.map(|word| numbered(word).or_else(|| Harness::named(word)).ok_or(word)).collect()
}
