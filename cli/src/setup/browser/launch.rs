//! `bsk browser launch`: starting the browser, or finding it running, and opening a first page.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lendtab_installers::launch::{Executable, Profile, profile_name};
use lendtab_installers::{Browsers, Layout, Plan};
use lendtab_protocol::text::{is_unsafe, quote};
use lendtab_protocol::{Error, Millis, Reason, Result};

use super::{RUNNING_PATIENCE, Report, arrival, mode_of};
use crate::EXTENSION;
use crate::output::Output;
use crate::setup::hosts;
use crate::survey::Browser;

/// An extension that was loaded by hand connects at once, and Google Chrome will load no other.
const BRANDED_PATIENCE: Duration = Duration::from_secs(10);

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

impl Launch {
    pub async fn run(self, layout: &Layout, output: Output) -> Result<Report> {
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
