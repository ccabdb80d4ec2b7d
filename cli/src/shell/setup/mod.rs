//! The commands that set Lendtab up and keep it running.

mod browser;
mod daemon;
mod doctor;
mod extension;
mod hosts;
mod install;
mod install_mcp;
mod install_skill;
mod manual;
mod picker;
mod update;

use lendtab_host::Home;
use lendtab_installers::Layout;
use lendtab_protocol::Result;

use self::extension::EXTENSION;
use super::output::Output;
use super::runtime::block_on;
use crate::args::setup::SetupCommand;
use crate::fs::print;

/// Runs one, and gives its exit code.
pub fn run(command: SetupCommand, output: Output) -> Result<u8> {
    use SetupCommand::*;
    if !matches!(command, Doctor(_) | Daemon(_) | InstallSkill(_) | InstallMcp(_)) {
        // SAFETY: no other thread has started yet. These commands are about this machine's browsers.
        unsafe { std::env::remove_var("BSK_RELAY") };
    }
    let layout = || Layout::of(&Home::from_env()?);
    match command {
        Doctor(args) => return block_on(doctor::run(args, &Home::from_env()?, output)),
        InstallSkill(args) => return install_skill::run(args, output),
        InstallMcp(args) => install_mcp::run(args, output),
        Install(args) => block_on(install::install(args, &layout()?, output)),
        Uninstall(args) => block_on(install::uninstall(args, &layout()?, output)),
        Update(args) => output.report(&block_on(update::run(args, &layout()?, output))?),
        Browser(command) => output.report(&block_on(browser::run(command, &layout()?, output))?),
        Daemon(command) => block_on(daemon::run(command, &Home::from_env()?, output)),
        Completions { shell } => print(&manual::completions(shell)).map(drop),
        Man => print(&manual::man_page()).map(drop),
        ExportExtension { folder, firefox } => lendtab_installers::export_for_store(
            &folder,
            if firefox { EXTENSION.firefox } else { EXTENSION.chromium },
        ),
    }?;
    Ok(0)
}
