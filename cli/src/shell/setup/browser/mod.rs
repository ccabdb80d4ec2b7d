//! `bsk browser`: a browser on a profile of Lendtab's own.

mod launch;
mod profile;

use lendtab_installers::Layout;
use lendtab_protocol::Result;

use self::profile::BrowserReport;
use crate::args::setup::ProfileCommand;
use crate::shell::output::Output;

pub async fn run(command: ProfileCommand, layout: &Layout, output: Output) -> Result<BrowserReport> {
    match command {
        ProfileCommand::Launch(args) => launch::run(args, layout, output).await,
        ProfileCommand::Focus(args) => profile::focus(layout, &profile::choose(args, layout)?).await,
        ProfileCommand::Stop(args) => profile::stop(layout, &profile::choose(args, layout)?, output).await,
    }
}
