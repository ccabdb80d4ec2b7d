//! What `doctor` says about skills and MCP entries.

use std::path::PathBuf;

use lendtab_host::Home;
use lendtab_protocol::text::quote;
use lendtab_protocol::{Error, Result};

use super::entry::NAME;
use super::in_place;
use super::server::{self, ClientFile, missing_program};
use super::setup_record::{self, SetupRecord, Written};
use super::skill::{self, Skill, State};
use super::table::{HARNESSES, Harness};

const SKILLS: &str = "skills";
const MCP: &str = "mcp";

/// One line of `doctor`. Both links are optional, so none is worse than a warning.
#[derive(Debug)]
pub struct Finding {
    /// `skills` or `mcp`.
    pub name: &'static str,
    pub ok: bool,
    pub detail: String,
    /// The fix, in words. Only a warning has one.
    pub hint: Option<String>,
    /// The fix, where it is safe to make unasked.
    pub repair: Option<Repair>,
}

#[derive(Debug, Clone)]
pub struct Repair(Job);

#[derive(Debug, Clone)]
enum Job {
    RefreshSkill(Home, PathBuf),
    RepointServer(PathBuf),
}

impl Repair {
    pub fn apply(&self) -> Result<()> {
        match &self.0 {
            Job::RefreshSkill(home, folder) => Skill::BUILT_IN.install(home, folder, false).map(drop),
            Job::RepointServer(file) => match &SetupRecord::of(file)? {
                Some(record @ SetupRecord { written: Written::Server(added), .. }) => {
                    server::refresh(record, added).map(drop)
                }
                _ => Ok(()),
            },
        }
    }
}

impl Finding {
    fn warning(name: &'static str, detail: String, hint: String) -> Self {
        Self { name, ok: false, detail, hint: Some(hint), repair: None }
    }

    fn failure(name: &'static str, error: &Error) -> Self {
        Self::warning(name, error.message.clone(), error.hint().into())
    }
}

/// At least one finding for each name.
pub fn findings(home: &Home) -> Vec<Finding> {
    let (mut warnings, mut with_skill, mut with_server, mut without_skill) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    warnings.extend(
        setup_record::all().iter().filter_map(|it| it.as_ref().err()).map(|it| Finding::failure(SKILLS, it)),
    );
    for harness in HARNESSES {
        match ClientFile::of(harness) {
            Ok(file) if file.lendtabs().is_empty() => {}
            Ok(file) => {
                with_server.push(harness.name);
                warnings.extend(server_warnings(harness, &file));
            }
            Err(error) => warnings.push(Finding::failure(MCP, &error)),
        }
        let Ok(folder) = skill::folder(harness) else { continue };
        let command = format!("bsk install-skill --harness {}", harness.id);
        let warning = |what, hint| Finding::warning(SKILLS, format!("{} {what}", folder.display()), hint);
        match Skill::BUILT_IN.state(&folder) {
            // A harness that has the server needs no skill.
            Ok(State::Missing) if with_server.contains(&harness.name) || harness.evidence().is_none() => {}
            Ok(State::Missing) => without_skill.push(harness),
            Ok(State::Current | State::Custom) => with_skill.push(harness.name),
            Ok(State::Outdated) => warnings.push(Finding {
                repair: Some(Repair(Job::RefreshSkill(home.clone(), folder.clone()))),
                ..warning("is outdated", format!("Run `{command}`."))
            }),
            Ok(State::Edited) => warnings.push(warning(
                "was edited, so it is not kept up to date",
                format!("`{command} --force` writes a fresh copy and keeps yours beside it."),
            )),
            Err(error) => warnings.push(Finding::failure(SKILLS, &error)),
        }
    }
    if !without_skill.is_empty() {
        let names: Vec<_> = without_skill.iter().map(|it| it.name).collect();
        let flags: Vec<_> = without_skill.iter().map(|it| format!("-H {}", it.id)).collect();
        let hint = format!("Run `bsk install-skill {}`.", flags.join(" "));
        warnings.push(Finding::warning(
            SKILLS,
            format!("the skill is missing from {}", names.join(", ")),
            hint,
        ));
    }
    // Two harnesses may share a folder, and one cause may stop several checks.
    warnings.sort_by(|one, other| (other.name, &one.detail).cmp(&(one.name, &other.detail)));
    warnings.dedup_by(|one, other| one.detail == other.detail);
    for (name, those, none) in
        [(SKILLS, with_skill, "no harness needs the skill"), (MCP, with_server, "no client has the server")]
    {
        if !warnings.iter().any(|it| it.name == name) {
            let detail =
                if those.is_empty() { none.into() } else { format!("set up in {}", those.join(", ")) };
            warnings.push(Finding { name, ok: true, detail, hint: None, repair: None });
        }
    }
    warnings
}

fn server_warnings(client: &Harness, file: &ClientFile) -> Vec<Finding> {
    let (servers, path) = (file.lendtabs(), file.path.display());
    let mut warnings = Vec::new();
    for (index, &(name, server)) in servers.iter().enumerate() {
        let warning =
            |what: String, hint| Finding::warning(MCP, format!("{} in {path} {what}", quote(name)), hint);
        if let Some(program) = missing_program(server) {
            let is_ours = name == NAME && file.ours().is_ok_and(|it| it.is_some());
            let force = if is_ours { "" } else { " --force" };
            let hint = match name {
                NAME => format!("Run `bsk install-mcp --client {}{force}`.", client.id),
                _ => "Correct its command, or remove it.".into(),
            };
            let repair = is_ours.then(|| Repair(Job::RepointServer(file.path.clone())));
            warnings.push(Finding {
                repair,
                ..warning(format!("is stale: there is no {}", quote(program)), hint)
            });
        }
        if let Some((first, _)) = servers[..index].iter().find(|(_, earlier)| earlier.repeats(server)) {
            let spare = quote(if name == NAME { first } else { name });
            let hint = format!("Remove {spare}, or the agent gets every tool twice.");
            warnings.push(warning(format!("is a duplicate of {}", quote(first)), hint));
        }
        if let Some(why) = server.has_token().then(|| in_place::exposure(&file.path)).flatten() {
            let hint = "Keep the file to yourself (chmod 600, outside Git), and revoke the token with `bsk mcp token remove NAME`.";
            warnings.push(warning(format!("holds a token, and {why}"), hint.into()));
        }
    }
    warnings
}
