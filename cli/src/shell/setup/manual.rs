//! The man page and the shell completions, from the command line's own definition.

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args;

/// Each file, by its path under a prefix such as `~/.local`.
pub fn files() -> Vec<(&'static str, Vec<u8>)> {
    if cfg!(windows) {
        return vec![("bsk-completions.ps1", completions(Shell::PowerShell).into())];
    }
    vec![
        ("share/man/man1/bsk.1", man_page().into()),
        ("share/bash-completion/completions/bsk", completions(Shell::Bash).into()),
        ("share/zsh/site-functions/_bsk", completions(Shell::Zsh).into()),
        ("share/fish/vendor_completions.d/bsk.fish", completions(Shell::Fish).into()),
    ]
}

pub fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut public(&args::tree(), true), "bsk", &mut script);
    String::from_utf8_lossy(&script).into()
}

/// A command without its hidden parts, which the generators would offer.
fn public(command: &Command, with_globals: bool) -> Command {
    let arguments =
        command.get_arguments().filter(|it| !it.is_hide_set() && (with_globals || !it.is_global_set()));
    // Only the names, values and help matter here, and a rule may name a hidden argument.
    let plain = |argument: &clap::Arg| {
        let mut plain = clap::Arg::new(argument.get_id().clone())
            .short(argument.get_short())
            .action(argument.get_action().clone())
            .global(argument.is_global_set())
            .required(argument.is_required_set());
        if argument.get_action().takes_values() {
            plain = plain.value_parser(argument.get_value_parser().clone());
            plain = plain.default_values(argument.get_default_values());
            plain =
                argument.get_value_names().into_iter().fold(plain, |plain, names| plain.value_names(names));
        }
        plain = argument.get_long().into_iter().fold(plain, |plain, long| plain.long(long.to_owned()));
        argument.get_help().into_iter().fold(plain, |plain, help| plain.help(help.clone()))
    };
    let inner = command.get_subcommands().filter(|it| !it.is_hide_set()).map(|it| public(it, with_globals));
    let copy = Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .disable_help_subcommand(true)
        .args(arguments.map(plain))
        .subcommands(inner);
    command.get_version().into_iter().fold(copy, |copy, version| copy.version(version.to_owned()))
}

/// One page, with a subsection for each command.
pub fn man_page() -> String {
    let root = Man::new(public(&args::tree(), true));
    let mut page = section(|out| {
        root.render_title(out)?;
        root.render_name_section(out)?;
        root.render_synopsis_section(out)?;
        root.render_options_section(out)
    });
    page.push_str(".SH COMMANDS\n");
    public(&args::tree(), false).get_subcommands().for_each(|command| describe(command, "bsk", &mut page));
    page
}

fn describe(command: &Command, parent: &str, page: &mut String) {
    let name = format!("{parent} {}", command.get_name());
    if command.has_subcommands() {
        return command.get_subcommands().for_each(|inner| describe(inner, &name, page));
    }
    let man = Man::new(command.clone().bin_name(&name).disable_help_flag(true));
    let text = section(|out| {
        man.render_description_section(out)?;
        man.render_options_section(out)
    });
    page.push_str(&format!(".SS \"{}\"\n", name.replace('-', "\\-")));
    // Each part comes with a heading and a preamble, as if it began a page.
    let is_content = |line: &&str| ![".SH ", ".ie ", ".el "].iter().any(|request| line.starts_with(request));
    page.extend(text.lines().filter(is_content).map(|line| format!("{line}\n")));
}

fn section(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut text = Vec::new();
    // Writing to memory cannot fail.
    _ = render(&mut text);
    String::from_utf8_lossy(&text).into()
}
