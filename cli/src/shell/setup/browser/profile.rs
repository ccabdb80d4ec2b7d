//! Choosing a profile, waiting for its browser, and focusing or stopping that.

use std::fmt;
use std::path::PathBuf;
use std::process::Child;
use std::time::{Duration, Instant};

use lendtab_installers::Layout;
use lendtab_installers::launch::Profile;
use lendtab_protocol::commands::{FocusBrowser, SessionStop};
use lendtab_protocol::text::one_line;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Reason, Result};
use serde::Serialize;

use crate::args::setup::ProfileArgs;
use crate::client::POLL_INTERVAL;
use crate::client::discovery::Browser;
use crate::shell::output::Output;
use crate::shell::setup::hosts;

/// For a running browser whose host is restarting.
pub const RECONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const QUIT_TIMEOUT: Duration = Duration::from_secs(15);
/// A signal ends Firefox without its saving anything, and it writes a page's storage 5 s after a change.
const FIREFOX_SAVE_DELAY: Duration = Duration::from_secs(6);

#[derive(Default, Serialize)]
pub struct BrowserReport {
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
    pub session_id: Option<String>,
}

impl BrowserReport {
    pub fn new(status: &'static str, profile: &Profile, browser: Option<&Browser>) -> Self {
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

impl fmt::Display for BrowserReport {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let folder = one_line(&self.profile_dir.to_string_lossy());
        write!(f, "{}: profile {} ({folder})", self.status.replace('_', " "), self.profile)?;
        let rows =
            [("Browser", &self.browser_instance_id), ("Mode", &self.mode), ("Session", &self.session_id)];
        rows.iter().try_for_each(|(name, value)| value.iter().try_for_each(|it| write!(f, "\n{name}: {it}")))
    }
}

pub fn choose(args: ProfileArgs, layout: &Layout) -> Result<Profile> {
    let mut running: Vec<_> =
        Profile::all(layout).into_iter().filter(Profile::is_in_use).map(|it| it.name).collect();
    running.sort();
    match (args.profile, running.as_slice()) {
        (Some(name), _) => Ok(Profile::named(layout, &name)),
        (None, [only]) => Ok(Profile::named(layout, only)),
        (None, [_, _, ..]) if !running.contains(&"default".into()) => {
            Err(Error::new(Reason::SeveralBrowsers, format!("these profiles run: {}", running.join(", ")))
                .with_hint("Choose one with --profile."))
        }
        (None, _) => Ok(Profile::named(layout, "default")),
    }
}

pub fn mode_of(browser: &Browser) -> &str {
    browser.described.as_ref().map_or("", |(_, it)| &it.browser.mode)
}

/// The profile's browser once it has connected, unless the time runs out or `child` ends first.
pub async fn wait_for_browser(
    layout: &Layout,
    profile: &Profile,
    timeout: Duration,
    mut child: Option<&mut Child>,
) -> Result<Option<Browser>> {
    let is_it =
        |it: &Browser| hosts::host_of(it).is_some_and(|host| host.launched.as_ref() == Some(&profile.name));
    let started = Instant::now();
    loop {
        let found = hosts::connected(&layout.home).await?.into_iter().find(is_it);
        let has_ended = child.as_mut().is_some_and(|child| !matches!(child.try_wait(), Ok(None)));
        if found.is_some() || (has_ended && !profile.is_in_use()) || started.elapsed() >= timeout {
            return Ok(found);
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}

pub async fn focus(layout: &Layout, profile: &Profile) -> Result<BrowserReport> {
    let timeout = if profile.is_in_use() { RECONNECT_TIMEOUT } else { Duration::ZERO };
    let browser = wait_for_browser(layout, profile, timeout, None).await?.ok_or_else(|| {
        Error::new(Reason::NoBrowser, format!("no browser is connected on profile {}", profile.name))
            .with_hint("Start it with `bsk browser launch`.")
    })?;
    if mode_of(&browser) == "headless" {
        return Err(Error::new(Reason::InvalidArgument, "a headless browser has no window")
            .with_hint("Run `bsk browser stop`, then launch it without --headless."));
    }
    hosts::ask(&browser, FocusBrowser {}).await?;
    Ok(BrowserReport::new("focused", profile, Some(&browser)))
}

pub async fn stop(layout: &Layout, profile: &Profile, output: Output) -> Result<BrowserReport> {
    if !profile.is_in_use() {
        return Ok(BrowserReport::new("not_running", profile, None));
    }
    // Lent tabs are returned first, so that they are in their places if the browser restores them.
    if profile.pid().is_some()
        && let Ok(Some(browser)) = wait_for_browser(layout, profile, Duration::ZERO, None).await
    {
        let scope = Scope { takeover: true, ..hosts::silently(None) };
        _ = hosts::ask_in(&browser, scope, SessionStop { id: None, all: true }).await;
    }
    if cfg!(unix) && profile.is_firefox() && profile.pid().is_some() {
        tokio::time::sleep(FIREFOX_SAVE_DELAY).await;
    }
    for force in [false, true] {
        if force {
            output.warn("the browser did not close when asked, so it is being ended");
        }
        profile.signal(force)?;
        let asked = Instant::now();
        while profile.is_in_use() && asked.elapsed() < QUIT_TIMEOUT {
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        if !profile.is_in_use() {
            profile.clear_dead_lock();
            return Ok(BrowserReport::new("stopped", profile, None));
        }
    }
    Err(Error::new(Reason::ProfileInUse, "the browser is still running").with_hint("End it by hand."))
}
