//! `bsk daemon`. There is no daemon, so these do for the browsers' hosts what a script would expect of one.

use std::time::Duration;

use lendtab_host::{Home, stops};
use lendtab_protocol::commands::{SessionStop, SessionsStopped};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Result};
use serde_json::json;

use super::hosts;
use crate::args::scope::owner_from_env;
use crate::args::setup::DaemonCommand;
use crate::client::{TypedCall, no_browser, typed};
use crate::commands::{Caller, execute};
use crate::fs::print;
use crate::shell::output::Output;
use crate::shell::runtime::termination;

const STOP_POLL: Duration = Duration::from_millis(250);

pub async fn run(command: DaemonCommand, home: &Home, output: Output) -> Result<()> {
    let start = match command {
        DaemonCommand::Stop => return stop(home, output).await,
        DaemonCommand::Start(start) => start,
        DaemonCommand::Restart(start) => {
            for browser in hosts::connected(home).await? {
                hosts::restart(home, &browser).await?;
            }
            start
        }
    };
    let unused = [
        (start.port.is_some(), "--port changes nothing: the host opens no port"),
        (start.session_idle.is_some(), "--session-idle changes nothing: use `session start --idle`"),
        (start.daemon_idle.is_some(), "--daemon-idle changes nothing: the host ends with its browser"),
    ];
    unused.iter().filter(|(given, _)| *given).for_each(|(_, warning)| output.warn(warning));
    let last_stop = stops::latest(home);
    let signalled = start.foreground.then(termination).transpose()?;
    report_hosts(home, output).await?;
    let Some(signalled) = signalled else { return Ok(()) };
    let stopped = async {
        while stops::latest(home) == last_stop {
            tokio::time::sleep(STOP_POLL).await;
        }
    };
    tokio::select! { () = signalled => {}, () = stopped => {} }
    Ok(())
}

/// Having none is no failure, since scripts start the daemon before the browser.
async fn report_hosts(home: &Home, output: Output) -> Result<()> {
    let browsers = hosts::connected(home).await?;
    if browsers.is_empty() {
        output.warn(&format!("no browser is connected yet. {}", no_browser().hint()));
    }
    let mut pids = Vec::new();
    for browser in &browsers {
        let (host, _) = browser.described.as_ref().map_err(Error::clone)?;
        pids.push(host.pid);
        if !output.json {
            print(&format!("the host of {} is running, pid {}", hosts::name_of(browser), host.pid))?;
        }
    }
    if output.json { output.report(&json!({ "host_pids": pids })) } else { Ok(()) }
}

async fn stop(home: &Home, output: Output) -> Result<()> {
    let scope = Scope { owner: owner_from_env(), ..Scope::default() };
    let call = TypedCall::new(SessionStop { id: None, all: true }, scope);
    let report: SessionsStopped = typed(&execute(call, Caller::Shell).await?.result)?;
    if let Err(cause) = stops::note(home) {
        output.warn(&format!("cannot tell a `daemon start --foreground` to end: {cause}"));
    }
    // A new host would cut short the calls of whoever is left.
    if hosts::live_sessions(home).await? == 0 {
        for browser in hosts::connected(home).await? {
            hosts::restart(home, &browser).await?;
        }
    }
    output.report(&report)
}
