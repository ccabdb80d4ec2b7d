//! `bsk browser launch`: starting the browser, or finding it running, and opening a first page.

use std::env;
use std::path::Path;
use std::time::{Duration, SystemTime};

use lendtab_installers::launch::{Executable, Profile, check_registration_is_free};
use lendtab_installers::{Browsers, Layout, Plan};
use lendtab_protocol::commands::{Navigate, SessionStart, SessionStop};
use lendtab_protocol::text::{is_unsafe, quote};
use lendtab_protocol::{Error, Reason, Result};

use super::profile::{BrowserReport, RECONNECT_TIMEOUT, mode_of, wait_for_browser};
use crate::args::setup::LaunchArgs;
use crate::client::discovery::Browser;
use crate::shell::output::Output;
use crate::shell::setup::extension::EXTENSION;
use crate::shell::setup::hosts;

/// An extension that was loaded by hand connects at once, and Google Chrome will load no other.
const BRANDED_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const REFUSAL_POLL: Duration = Duration::from_millis(500);

pub async fn run(args: LaunchArgs, layout: &Layout, output: Output) -> Result<BrowserReport> {
    args.url.as_deref().map_or(Ok(()), check_url)?;
    let executable = choose_executable(&args, layout)?;
    let usual = if executable.is_firefox() { "firefox" } else { "default" };
    let profile = Profile::named(layout, args.profile.as_deref().unwrap_or(usual));
    profile.check_fits(&executable)?;
    if executable.is_firefox() && !profile.is_in_use() {
        check_registration_is_free(layout)?;
    }
    let _lock = profile.lock()?;
    let (status, browser) = match profile.is_in_use() {
        true => ("running", rejoin(&args, layout, &profile).await?),
        false => ("launched", start(&args, layout, &profile, &executable, output).await?),
    };
    let mut report = BrowserReport::new(status, &profile, Some(&browser));
    match &args.url {
        // Nobody could lend a headless browser's own tab to an agent.
        Some(url) if args.headless => report.session_id = Some(open_in_session(&browser, url).await?),
        Some(_) if status == "launched" && executable.is_firefox() => {}
        Some(url) => profile.open(&executable, url)?,
        None => {}
    }
    Ok(report)
}

fn choose_executable(args: &LaunchArgs, layout: &Layout) -> Result<Executable> {
    let named = args.executable.as_deref();
    // BSK_CHROMIUM stands in for --executable, but says nothing about Firefox.
    let chosen = named.filter(|path| env::var_os("BSK_CHROMIUM").is_none_or(|it| it != path.as_os_str()));
    let is_firefox_profile =
        args.profile.as_ref().is_some_and(|name| Profile::named(layout, name).is_firefox());
    if !args.firefox && (chosen.is_some() || !is_firefox_profile) {
        return Executable::find(named);
    }
    let from_env = env::var_os("BSK_FIREFOX").filter(|it| !it.is_empty());
    Executable::find_firefox(chosen.or(from_env.as_ref().map(Path::new)))
}

async fn rejoin(args: &LaunchArgs, layout: &Layout, profile: &Profile) -> Result<Browser> {
    let in_use = |how: &str| {
        Error::new(Reason::ProfileInUse, format!("a browser is running on profile {} {how}", profile.name))
            .with_hint(format!(
                "Run `bsk browser stop --profile {}`, or pass another --profile.",
                profile.name
            ))
    };
    let timeout = RECONNECT_TIMEOUT.min(Duration::from_millis(args.timeout.0));
    let browser = wait_for_browser(layout, profile, timeout, None).await?;
    let browser = browser.ok_or_else(|| in_use("without Lendtab connected"))?;
    if (mode_of(&browser) == "headless") != args.headless {
        return Err(in_use(&format!("already, {}", mode_of(&browser))));
    }
    Ok(browser)
}

async fn start(
    args: &LaunchArgs,
    layout: &Layout,
    profile: &Profile,
    executable: &Executable,
    output: Output,
) -> Result<Browser> {
    let has_display =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|it| env::var(it).is_ok_and(|it| !it.is_empty()));
    if cfg!(target_os = "linux") && !args.headless && !has_display {
        return Err(Error::new(Reason::LaunchFailed, "there is no display to show a window on")
            .with_hint("Pass --headless, or set DISPLAY."));
    }
    let browsers =
        if executable.is_firefox() { Browsers::Firefox } else { Browsers::Profile(profile.folder.clone()) };
    lendtab_installers::install(layout, &Plan { extension: EXTENSION, browsers, ..Default::default() })?;
    if profile.clear_dead_lock() {
        output.warn("cleared the lock of a browser that had not closed its profile");
    }
    let is_branded = executable.is_branded();
    let limit = if is_branded { BRANDED_CONNECT_TIMEOUT } else { Duration::MAX };
    // Chromium sometimes never loads a page that it starts on. Firefox may have no way to be told of one later.
    let page =
        args.url.as_deref().filter(|_| executable.is_firefox() && !args.headless).unwrap_or("about:blank");
    let started = SystemTime::now();
    let mut child = profile.start(executable, layout, args.headless, page)?;
    let timeout = limit.min(Duration::from_millis(args.timeout.0));
    let connected = tokio::select! {
        connected = wait_for_browser(layout, profile, timeout, Some(&mut child)) => connected,
        refusal = wait_for_refusal(layout, profile, executable, started), if executable.is_firefox() => {
            // The window stays, for the person to load the extension in.
            if !args.headless {
                return Err(refusal);
            }
            Err(refusal)
        }
    };
    let failure = match (connected, child.try_wait().ok().flatten()) {
        (Ok(Some(browser)), _) => return Ok(browser),
        (Err(error), _) => error,
        // The window stays, for the person to load the extension in.
        (Ok(None), None) if is_branded && !args.headless => {
            return Err(executable.ignores_extension(layout));
        }
        (Ok(None), None) if is_branded => executable.ignores_extension(layout),
        (Ok(None), None) => {
            Error::new(Reason::LaunchFailed, format!("the extension did not connect in {}", args.timeout))
                .with_hint(
                    "Run `bsk doctor` to look for a policy in the way, or allow longer with --timeout.",
                )
        }
        (Ok(None), Some(status)) => Error::new(
            Reason::LaunchFailed,
            format!("the browser ended ({status}): {}", profile.stderr_tail()),
        ),
    };
    _ = profile.signal(true);
    _ = child.kill();
    _ = child.wait();
    Err(failure)
}

async fn wait_for_refusal(
    layout: &Layout,
    profile: &Profile,
    firefox: &Executable,
    started: SystemTime,
) -> Error {
    loop {
        if let Some(refusal) = profile.refusal(firefox, layout, started) {
            return refusal;
        }
        tokio::time::sleep(REFUSAL_POLL).await;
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
    let start = SessionStart { agent: env::var("BSK_AGENT").ok(), ..Default::default() };
    let id = hosts::ask_in(browser, hosts::silently(None), start).await?.session_id;
    let scope = hosts::silently(Some(&id));
    let navigate = Navigate { url: Some(url.into()), ..Default::default() };
    if let Err(error) = hosts::ask_in(browser, scope.clone(), navigate).await {
        _ = hosts::ask_in(browser, scope, SessionStop::default()).await;
        return Err(Error { message: format!("the browser is running, but {}", error.message), ..error });
    }
    Ok(id)
}
