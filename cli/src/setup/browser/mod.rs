//! `bsk browser`: a browser on a profile of Lendtab's own.

mod launch;

use std::fmt;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use lendtab_installers::Layout;
use lendtab_installers::launch::{Profile, profile_name};
use lendtab_protocol::commands::FocusBrowser;
use lendtab_protocol::text::one_line;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;

use self::launch::Launch;
use super::hosts;
use crate::output::Output;
use crate::route::POLL_INTERVAL;
use crate::survey::Browser;

/// For a running browser whose host is restarting.
const RUNNING_PATIENCE: Duration = Duration::from_secs(5);
const QUIT_PATIENCE: Duration = Duration::from_secs(15);

#[derive(Subcommand)]
pub enum Command {
    /// Start Chromium or Chrome for Testing with the extension loaded, unless it is running
    Launch(Launch),
    /// Bring its window forward
    Focus(Which),
    /// End its sessions and close it. The profile stays.
    Stop(Which),
}

#[derive(Args)]
pub struct Which {
    /// The profile's name [default: the only one running, or `default`]
    #[arg(long, value_name = "NAME", value_parser = profile_name)]
    profile: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Report {
    /// `launched`, `running`, `focused`, `stopped` or `not_running`.
    status: &'static str,
    profile: String,
    profile_dir: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    browser_instance_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<String>,
}

impl Report {
    fn new(status: &'static str, profile: &Profile, browser: Option<&Browser>) -> Self {
        Self {
            status,
            profile: profile.name.clone(),
            profile_dir: profile.folder.clone(),
            browser_instance_id: browser.map(|it| it.id().into()),
            mode: browser.map(|it| mode_of(it).into()),
            pid: profile.pid(),
            session_id: None,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let folder = one_line(&self.profile_dir.to_string_lossy());
        write!(f, "{}: profile {} ({folder})", self.status.replace('_', " "), self.profile)?;
        let rows =
            [("Browser", &self.browser_instance_id), ("Mode", &self.mode), ("Session", &self.session_id)];
        rows.iter().try_for_each(|(name, value)| value.iter().try_for_each(|it| write!(f, "\n{name}: {it}")))
    }
}

impl Command {
    pub async fn run(self, layout: &Layout, output: Output) -> Result<Report> {
        match self {
            Self::Launch(launch) => launch.run(layout, output).await,
            Self::Focus(which) => focus(layout, &which.choose(layout)?).await,
            Self::Stop(which) => stop(layout, &which.choose(layout)?, output).await,
        }
    }
}

impl Which {
    fn choose(self, layout: &Layout) -> Result<Profile> {
        let mut running: Vec<_> =
            Profile::all(layout).into_iter().filter(Profile::is_in_use).map(|it| it.name).collect();
        running.sort();
        match (self.profile, running.as_slice()) {
            (Some(name), _) => Ok(Profile::named(layout, &name)),
            (None, [only]) => Ok(Profile::named(layout, only)),
            (None, [_, _, ..]) if !running.contains(&"default".into()) => Err(Error::new(
                Reason::SeveralBrowsers,
                format!("these profiles run: {}", running.join(", ")),
            )
            .with_hint("Choose one with --profile.")),
            (None, _) => Ok(Profile::named(layout, "default")),
        }
    }
}

fn mode_of(browser: &Browser) -> &str {
    browser.described.as_ref().map_or("", |(_, it)| &it.browser.mode)
}

/// The profile's browser once it has connected, unless the time runs out or `child` ends first.
async fn arrival(
    layout: &Layout,
    profile: &Profile,
    patience: Duration,
    mut child: Option<&mut Child>,
) -> Result<Option<Browser>> {
    let is_it =
        |it: &Browser| hosts::host_of(it).is_some_and(|host| host.launched.as_ref() == Some(&profile.name));
    let started = Instant::now();
    loop {
        let found = hosts::connected(&layout.home).await?.into_iter().find(is_it);
        let has_ended = child.as_mut().is_some_and(|child| !matches!(child.try_wait(), Ok(None)));
        if found.is_some() || (has_ended && !profile.is_in_use()) || started.elapsed() >= patience {
            return Ok(found);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

async fn focus(layout: &Layout, profile: &Profile) -> Result<Report> {
    let patience = if profile.is_in_use() { RUNNING_PATIENCE } else { Duration::ZERO };
    let browser = arrival(layout, profile, patience, None).await?.ok_or_else(|| {
        Error::new(Reason::NoBrowser, format!("no browser is connected on profile {}", profile.name))
            .with_hint("Start it with `bsk browser launch`.")
    })?;
    if mode_of(&browser) == "headless" {
        return Err(Error::new(Reason::InvalidArgument, "a headless browser has no window")
            .with_hint("Run `bsk browser stop`, then launch it without --headless."));
    }
    hosts::ask(&browser, FocusBrowser {}).await?;
    Ok(Report::new("focused", profile, Some(&browser)))
}

async fn stop(layout: &Layout, profile: &Profile, output: Output) -> Result<Report> {
    if !profile.is_in_use() {
        return Ok(Report::new("not_running", profile, None));
    }
    // Lent tabs go home first, so that they are in their places if the browser restores them.
    if profile.pid().is_some()
        && let Ok(Some(browser)) = arrival(layout, profile, Duration::ZERO, None).await
    {
        _ = hosts::run(&browser, None, &["session", "stop", "--all", "--takeover"]).await;
    }
    for force in [false, true] {
        if force {
            output.warn("the browser did not close when asked, so it is being ended");
        }
        profile.signal(force)?;
        let asked = Instant::now();
        while profile.is_in_use() && asked.elapsed() < QUIT_PATIENCE {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        if !profile.is_in_use() {
            profile.clear_dead_lock();
            return Ok(Report::new("stopped", profile, None));
        }
    }
    Err(Error::new(Reason::ProfileInUse, "the browser is still running").with_hint("End it by hand."))
}
