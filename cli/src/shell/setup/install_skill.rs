//! `bsk install-skill`.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use lendtab_host::Home;
use lendtab_installers::harness::skill::{self, MAIN_FILE, Outcome, Skill, State};
use lendtab_installers::harness::{HARNESSES, Harness};
use lendtab_protocol::text::{one_line, table};
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;

use super::picker;
use crate::args::harness::InstallSkillArgs;
use crate::shell::output::Output;

#[derive(Serialize)]
struct SkillReport {
    success: bool,
    exit_code: u8,
    results: Vec<InstalledSkill>,
    errors: Vec<SkillFailure>,
}

#[derive(Serialize)]
struct InstalledSkill {
    harness: &'static str,
    path: String,
    status: &'static str,
    /// What was there before.
    found: State,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    backups: Vec<PathBuf>,
}

#[derive(Serialize)]
struct SkillFailure {
    harness: &'static str,
    message: String,
    hint: String,
}

#[derive(Serialize)]
struct HarnessList {
    harnesses: Vec<ListedHarness>,
}

#[derive(Serialize)]
struct ListedHarness {
    id: &'static str,
    skills_dir: String,
    detected: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    detection_detail: Option<String>,
    installed: bool,
    /// Null if the copy cannot be read.
    state: Option<State>,
}

pub fn run(args: InstallSkillArgs, output: Output) -> Result<u8> {
    if args.list {
        let harnesses = HARNESSES.iter().map(listed).collect::<Result<_>>()?;
        return output.report(&HarnessList { harnesses }).map(|()| 0);
    }
    let skill = args.source.as_deref().map_or(Ok(Skill::BUILT_IN), Skill::from_file)?;
    let home = Home::from_env()?;
    let (mut results, mut errors, mut exit_code) = (Vec::new(), Vec::new(), 0);
    for harness in chosen(&args)? {
        let folder = skill::folder(harness)?;
        match skill.install(&home, &folder, args.force) {
            Ok(Outcome { found, written, backups }) => {
                let status = match found {
                    _ if !written => "skipped",
                    State::Missing => "installed",
                    _ => "updated",
                };
                let path = folder.join(MAIN_FILE).display().to_string();
                results.push(InstalledSkill { harness: harness.id, path, status, found, backups });
            }
            Err(error) => {
                exit_code = error.exit_code();
                errors.push(SkillFailure {
                    harness: harness.id,
                    hint: error.hint().into(),
                    message: error.message,
                });
            }
        }
    }
    output.report(&SkillReport { success: errors.is_empty(), exit_code, results, errors })?;
    Ok(exit_code)
}

fn chosen(args: &InstallSkillArgs) -> Result<Vec<&'static Harness>> {
    let found = HARNESSES.iter().filter(|it| it.evidence().is_some());
    let mut chosen = args.harness.clone();
    if args.all || (args.yes && chosen.is_empty()) {
        chosen.extend(found);
    } else if chosen.is_empty() {
        chosen = picker::ask(found.collect())?;
    }
    if chosen.is_empty() {
        return Err(Error::new(Reason::InvalidArgument, "no harness was found")
            .with_hint("Name yours with --harness; `bsk install-skill --list` shows the names."));
    }
    let mut seen = HashSet::new();
    chosen.retain(|harness| seen.insert(harness.id));
    Ok(chosen)
}

fn listed(harness: &Harness) -> Result<ListedHarness> {
    let (folder, evidence) = (skill::folder(harness)?, harness.evidence());
    Ok(ListedHarness {
        id: harness.id,
        skills_dir: harness.skills_dir()?.display().to_string(),
        detected: evidence.is_some(),
        detection_detail: evidence.map(|path| path.display().to_string()),
        installed: folder.join(MAIN_FILE).exists(),
        state: Skill::BUILT_IN.state(&folder).ok(),
    })
}

impl fmt::Display for SkillReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for InstalledSkill { harness, path, status, found, backups } in &self.results {
            let why = match (*status, found) {
                ("skipped", State::Edited) => {
                    " (it was edited; --force replaces it and keeps yours beside it)"
                }
                ("skipped", State::Custom) => " (it came from --source; --force replaces it)",
                ("skipped", _) => " (it is up to date)",
                _ => "",
            };
            writeln!(f, "{harness}: {status} {}{why}", one_line(path))?;
            for backup in backups {
                writeln!(f, "  your copy is now {}", one_line(&backup.to_string_lossy()))?;
            }
        }
        self.errors
            .iter()
            .try_for_each(|it| writeln!(f, "{}: failed: {}. {}", it.harness, one_line(&it.message), it.hint))
    }
}

impl fmt::Display for HarnessList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.harnesses.iter().map(|it| {
            let state = match it.state {
                Some(State::Missing) => "-".into(),
                Some(state) => format!("{state:?}").to_lowercase(),
                None => "unreadable".into(),
            };
            [it.id.into(), if it.detected { "yes" } else { "-" }.into(), state, one_line(&it.skills_dir)]
        });
        f.write_str(&table(["HARNESS", "FOUND", "SKILL", "FOLDER"], rows))
    }
}
