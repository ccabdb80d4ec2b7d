//! `bsk update`.

use std::fmt;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use lendtab_installers::Layout;
use lendtab_installers::release::Release;
use lendtab_protocol::wire::PRODUCT_VERSION;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;

use super::hosts;
use crate::args::setup::UpdateArgs;
use crate::shell::output::Output;

const SESSION_POLL: Duration = Duration::from_millis(250);

#[derive(Serialize)]
pub struct UpdateReport {
    status: &'static str,
    current_version: &'static str,
    latest_version: String,
    release_url: Option<String>,
    asset_url: String,
    install_action: Option<&'static str>,
    message: String,
}

impl fmt::Display for UpdateReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

pub async fn run(args: UpdateArgs, layout: &Layout, output: Output) -> Result<UpdateReport> {
    let mut release = Release::find(layout, args.from.as_deref(), args.sha256.clone())?;
    let change = format!("from {PRODUCT_VERSION} to {}", release.version);
    let (status, install_action, message) = if !release.is_wanted {
        ("up_to_date", None, format!("Lendtab {PRODUCT_VERSION} is up to date."))
    } else if args.check {
        ("update_available", None, format!("There is an update {change}. Leave out --check to install it."))
    } else if !args.yes && !agrees(&change)? {
        ("cancelled", None, "Nothing was changed.".into())
    } else {
        apply(&args, layout, &mut release, output).await?;
        match cfg!(windows) {
            true => (
                "staged",
                Some("staged"),
                format!("Staged the update {change}: the next bsk is the new one."),
            ),
            false => ("updated", Some("replaced"), format!("Updated Lendtab {change}.")),
        }
    };
    Ok(UpdateReport {
        status,
        current_version: PRODUCT_VERSION,
        release_url: release.manifest.map(|it| it.to_string()),
        asset_url: release.asset.to_string(),
        latest_version: release.version,
        install_action,
        message,
    })
}

async fn apply(args: &UpdateArgs, layout: &Layout, release: &mut Release, output: Output) -> Result<()> {
    let staged = release.stage(layout)?;
    // A browser reads the probe from disk for each page, so not even the files may change under a session.
    wait_for_sessions_to_end(args, layout, output).await?;
    let browsers = if args.no_restart_daemon { Vec::new() } else { hosts::connected(&layout.home).await? };
    let snapshot = staged.swap_in(layout)?;
    for browser in &browsers {
        match hosts::renew(layout, browser).await {
            Ok(left) => left.iter().for_each(|left| output.warn(left)),
            Err(failure) => {
                let error = snapshot.restore_after(&format!("after the update, {}", failure.message));
                for browser in hosts::connected(&layout.home).await.unwrap_or_default() {
                    _ = hosts::renew(layout, &browser).await;
                }
                let hint = format!("{} If the browser stays away, reload the extension.", error.hint());
                return Err(error.with_hint(hint));
            }
        }
    }
    if let Err(error) = staged.refresh_harnesses(layout) {
        output.warn(&format!("{}. Run `bsk doctor --fix`.", error.message));
    }
    Ok(())
}

async fn wait_for_sessions_to_end(args: &UpdateArgs, layout: &Layout, output: Output) -> Result<()> {
    let (started, mut told) = (Instant::now(), false);
    while let live @ 1.. = hosts::live_sessions(&layout.home).await? {
        if started.elapsed() >= Duration::from_millis(args.timeout.0) {
            let message = format!("{live} session(s) were still live after {}", args.timeout);
            return Err(Error::new(Reason::SessionsLive, message));
        } else if !std::mem::replace(&mut told, true) {
            output.warn(&format!("waiting up to {} for {live} live session(s) to end", args.timeout));
        }
        tokio::time::sleep(SESSION_POLL).await;
    }
    Ok(())
}

fn agrees(change: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Error::new(
            Reason::InvalidArgument,
            format!("nobody is here to confirm the update {change}"),
        )
        .with_hint("Pass --yes."));
    }
    eprint!("Update Lendtab {change}? [y/N] ");
    let answer = io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
