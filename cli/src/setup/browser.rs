//! `bsk browser`: a browser on a profile of Lendtab's own.

use std::fmt;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand};
use lendtab_installers::launch::{Executable, Profile, profile_name};
use lendtab_installers::{Browsers, Layout, Plan};
use lendtab_protocol::commands::FocusBrowser;
use lendtab_protocol::text::{is_unsafe, one_line, quote};
use lendtab_protocol::{Error, Millis, Reason, Result};
use serde::Serialize;

use super::hosts;
use crate::EXTENSION;
use crate::output::Output;
use crate::route::POLL_INTERVAL;
use crate::survey::Browser;

/// An extension that was loaded by hand connects at once, and Google Chrome will load no other.
const BRANDED_PATIENCE: Duration = Duration::from_secs(10);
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

#[derive(Args)]
pub struct Launch {
    /// A page to open: as your tab or, headless, in a new session
    url: Option<String>,
    /// The profile's name
    #[arg(long, value_name = "NAME", default_value = "default", value_parser = profile_name)]
    profile: String,
    /// Show no window. Nobody can then answer a request.
    #[arg(long)]
    headless: bool,
    /// The browser to start
    #[arg(long, value_name = "PATH", env = "BSK_CHROMIUM")]
    executable: Option<PathBuf>,
    /// How long to wait for the extension to connect
    #[arg(long, value_name = "DURATION", default_value = "1m", value_parser = Millis::positive)]
    timeout: Millis,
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

impl Launch {
    async fn run(self, layout: &Layout, output: Output) -> Result<Report> {
        self.url.as_deref().map_or(Ok(()), check_url)?;
        let executable = Executable::find(self.executable.as_deref())?;
        let profile = Profile::named(layout, &self.profile);
        let _turn = profile.take_turn()?;
        let (status, browser) = match profile.is_in_use() {
            true => ("running", self.rejoin(layout, &profile).await?),
            false => ("launched", self.start(layout, &profile, &executable, output).await?),
        };
        let mut report = Report::new(status, &profile, Some(&browser));
        match &self.url {
            // Nobody could lend a headless browser's own tab to an agent.
            Some(url) if self.headless => report.session_id = Some(open_in_session(&browser, url).await?),
            Some(url) => profile.open(&executable, url)?,
            None => {}
        }
        Ok(report)
    }

    async fn rejoin(&self, layout: &Layout, profile: &Profile) -> Result<Browser> {
        let in_use = |how: &str| {
            Error::new(
                Reason::ProfileInUse,
                format!("a browser is running on profile {} {how}", profile.name),
            )
            .with_hint(format!(
                "Run `bsk browser stop --profile {}`, or pass another --profile.",
                profile.name
            ))
        };
        let patience = RUNNING_PATIENCE.min(Duration::from_millis(self.timeout.0));
        let browser = arrival(layout, profile, patience, None).await?;
        let browser = browser.ok_or_else(|| in_use("without Lendtab connected"))?;
        if (mode_of(&browser) == "headless") != self.headless {
            return Err(in_use(&format!("already, {}", mode_of(&browser))));
        }
        Ok(browser)
    }

    async fn start(
        &self,
        layout: &Layout,
        profile: &Profile,
        executable: &Executable,
        output: Output,
    ) -> Result<Browser> {
        let has_display =
            ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| std::env::var(it).is_ok_and(|it| !it.is_empty()));
        if cfg!(target_os = "linux") && !self.headless && !has_display {
            return Err(Error::new(Reason::LaunchFailed, "there is no display to show a window on")
                .with_hint("Pass --headless, or set DISPLAY."));
        }
        let browsers = Browsers::Profile(profile.folder.clone());
        lendtab_installers::install(layout, &Plan { extension: EXTENSION, browsers, ..Default::default() })?;
        if profile.clear_dead_lock() {
            output.warn("cleared the lock of a browser that had not closed its profile");
        }
        let is_branded = executable.is_branded();
        let limit = if is_branded { BRANDED_PATIENCE } else { Duration::MAX };
        let mut child = profile.start(executable, layout, self.headless)?;
        let patience = limit.min(Duration::from_millis(self.timeout.0));
        let arrived = arrival(layout, profile, patience, Some(&mut child)).await;
        let failure = match (arrived, child.try_wait().ok().flatten()) {
            (Ok(Some(browser)), _) => return Ok(browser),
            (Err(error), _) => error,
            // The window stays, for the person to load the extension in.
            (Ok(None), None) if is_branded && !self.headless => {
                return Err(executable.ignores_extension(layout));
            }
            (Ok(None), None) if is_branded => executable.ignores_extension(layout),
            (Ok(None), None) => {
                Error::new(Reason::LaunchFailed, format!("the extension did not connect in {}", self.timeout))
                    .with_hint(
                        "Run `bsk doctor` to look for a policy in the way, or allow longer with --timeout.",
                    )
            }
            (Ok(None), Some(status)) => Error::new(
                Reason::LaunchFailed,
                format!("the browser ended ({status}): {}", profile.last_words()),
            ),
        };
        _ = profile.signal(true);
        _ = child.kill();
        _ = child.wait();
        Err(failure)
    }
}

/// Nothing that the browser could take for a flag, a script or a file.
fn check_url(url: &str) -> Result<()> {
    let after_colon = url.split('/').next().and_then(|start| start.split_once(':')).map(|(_, rest)| rest);
    let is_web = ["http://", "https://"].iter().any(|scheme| url.starts_with(scheme))
        || url == "about:blank"
        || (url.starts_with(char::is_alphanumeric)
            && after_colon.is_none_or(|port| port.parse::<u16>().is_ok()));
    match is_web && !url.contains(is_unsafe) {
        true => Ok(()),
        false => Err(Error::new(Reason::InvalidUrl, format!("{} is not a web page", quote(url)))),
    }
}

async fn open_in_session(browser: &Browser, url: &str) -> Result<String> {
    let started = hosts::run(browser, None, &["session", "start"]).await?;
    let id = started["session_id"].as_str().unwrap_or_default();
    if let Err(error) = hosts::run(browser, Some(id), &["navigate", url]).await {
        _ = hosts::run(browser, Some(id), &["session", "stop"]).await;
        return Err(Error { message: format!("the browser is running, but {}", error.message), ..error });
    }
    Ok(id.into())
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
