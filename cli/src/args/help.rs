//! The layout of `bsk --help`: the main loop, then the commands grouped by job.

use std::fmt::Write;

use clap::Command;
use clap::builder::Styles;
use lendtab_protocol::Level;
use lendtab_protocol::commands::DECLARATIONS;
use lendtab_protocol::policy::HelpGroup;

const MAIN_LOOP: [(&str, &str); 6] = [
    ("bsk session start --name demo", "Open a window for the agent"),
    ("bsk navigate example.com --session demo", "Load a page"),
    ("bsk observe --session demo", "Read it; each control has a ref, such as e3"),
    ("bsk fill e3 --value kale --session demo", "Act by ref; the result shows what changed"),
    ("bsk click e4 --session demo", ""),
    ("bsk session stop demo", "Close the window, and return borrowed tabs"),
];

const ADVICE: &str = "New here? Run `bsk install` first. Set BSK_SESSION to leave out --session.\n\
                      `bsk help COMMAND` shows a command's flags.";

const GROUPS: [(HelpGroup, &str); 10] = [
    (HelpGroup::Sessions, "Sessions"),
    (HelpGroup::Navigation, "Load a page"),
    (HelpGroup::Reading, "Read the page"),
    (HelpGroup::Acting, "Act on the page"),
    (HelpGroup::Checking, "Wait and check"),
    (HelpGroup::Tabs, "Tabs and the window"),
    (HelpGroup::Person, "Work with the person"),
    (HelpGroup::Debugging, "Debug a page"),
    (HelpGroup::Flows, "Record and replay"),
    (HelpGroup::Status, "See what is running"),
];

/// Replaces clap's one list of commands.
pub fn grouped(root: Command) -> Command {
    let styles = Styles::default();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let mut text = String::new();
    let mut section = |title: &str, width: usize, rows: Vec<(&str, String)>| {
        _ = writeln!(text, "{header}{title}:{header:#}");
        for (name, about) in rows {
            let padding = if about.is_empty() { 0 } else { width.saturating_sub(name.len()) + 2 };
            _ = writeln!(text, "  {literal}{name}{literal:#}{:padding$}{about}", "");
        }
        text.push('\n');
    };
    let width = MAIN_LOOP.iter().map(|(line, _)| line.len()).max().unwrap_or_default();
    section("The main loop", width, MAIN_LOOP.map(|(line, about)| (line, about.into())).into());

    let row = |name| (name, about(&root, name));
    let width = DECLARATIONS.iter().map(|it| it.spec.name.len()).max().unwrap_or_default();
    for (group, title) in GROUPS {
        let mut members: Vec<_> = DECLARATIONS.iter().filter(|it| it.policy.help == group).collect();
        // What the browser does comes before what the client builds on it.
        members.sort_by_key(|it| it.spec.level == Level::Local);
        section(title, width, members.iter().map(|it| row(it.spec.name)).collect());
    }
    let is_declared = |word| DECLARATIONS.iter().any(|it| it.spec.name.split(' ').next() == Some(word));
    let visible = root.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
    section("Set up", width, visible.filter(|&word| !is_declared(word)).map(row).collect());

    let layout = format!("{{about}}\n\n{{usage-heading}} {{usage}}{{after-help}}{{options}}\n\n{ADVICE}");
    root.after_help(format!("{text}{header}Options:{header:#}\n")).help_template(layout)
}

fn about(root: &Command, name: &str) -> String {
    let command = name.split(' ').try_fold(root, |parent, word| parent.find_subcommand(word));
    command.and_then(Command::get_about).map(ToString::to_string).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_has_a_heading() {
        for declaration in DECLARATIONS.iter().filter(|it| it.policy.help != HelpGroup::Hidden) {
            assert!(
                GROUPS.iter().any(|(group, _)| *group == declaration.policy.help),
                "{:?}",
                declaration.spec
            );
        }
    }
}
