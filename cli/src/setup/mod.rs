//! The commands that set Lendtab up and keep it running.

mod browser;
mod daemon;
mod doctor;
mod hosts;
mod install;
mod manual;
mod update;

use std::path::PathBuf;

use clap::Subcommand;
use lendtab_host::Home;
use lendtab_installers::Layout;
use lendtab_protocol::Result;

use crate::output::{Output, print};
use crate::{EXTENSION, block_on};

#[derive(Subcommand)]
pub enum Command {
    /// Set up the host and write the extension
    Install(install::Install),
    /// Remove what install, install-skill and install-mcp wrote
    Uninstall(install::Uninstall),
    /// Replace Lendtab with another release
    Update(update::Update),
    /// Check every link from this shell to a page
    Doctor(doctor::Doctor),
    /// Launch, focus or stop a browser of Lendtab's own
    #[command(subcommand)]
    Browser(browser::Command),
    /// Start, stop or restart, for scripts that expect a daemon
    #[command(subcommand)]
    Daemon(daemon::Command),
    /// Print completions for a shell
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
    /// Write the extension as a store takes it
    #[command(hide = true)]
    ExportExtension { folder: PathBuf },
}

impl Command {
    pub fn run(self, output: Output) -> Result<u8> {
        if !matches!(self, Self::Doctor(_) | Self::Daemon(_)) {
            // SAFETY: no other thread has started yet. These commands are about this machine's browsers.
            unsafe { std::env::remove_var("BSK_RELAY") };
        }
        let layout = || Layout::of(&Home::from_env()?);
        match self {
            Self::Doctor(doctor) => return block_on(doctor.run(&Home::from_env()?, output)),
            Self::Install(install) => block_on(install.run(&layout()?, output)),
            Self::Uninstall(uninstall) => block_on(uninstall.run(&layout()?, output)),
            Self::Update(update) => output.report(&block_on(update.run(&layout()?, output))?),
            Self::Browser(command) => output.report(&block_on(command.run(&layout()?, output))?),
            Self::Daemon(command) => block_on(command.run(&Home::from_env()?, output)),
            Self::Completions { shell } => print(&manual::completions(shell)).map(drop),
            Self::Man => print(&manual::man_page()).map(drop),
            Self::ExportExtension { folder } => lendtab_installers::export_for_store(&folder, EXTENSION),
        }?;
        Ok(0)
    }
}
