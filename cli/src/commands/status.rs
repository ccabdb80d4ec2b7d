//! The commands that tell of the hosts, their browsers and their sessions.

use std::time::Duration;

use lendtab_host::Home;
use lendtab_host::client::log_lines;
use lendtab_protocol::commands::{
    BrowserList, Browsers, Description, LogLines, Logs, Sessions, Status, StatusReport,
};
use lendtab_protocol::wire::HostInfo;
use lendtab_protocol::{Request, Result};

use super::subcalls::Subcalls;
use crate::client::{discovery, no_browser};
use crate::fs::print;

const FOLLOW_INTERVAL: Duration = Duration::from_millis(250);

pub async fn status(home: &Home, subcalls: &Subcalls) -> Result<StatusReport> {
    let answering =
        answering(home, subcalls, discovery::connect_timeout(Status::SPEC.default_timeout)?).await?;
    let (socket, host, _) = answering.first().ok_or_else(no_browser)?;
    let browsers: Vec<_> = answering.iter().map(|(_, _, it)| it.browser.clone()).collect();
    Ok(StatusReport {
        daemon_version: host.version.product.clone(),
        protocol_version: host.version.protocol,
        pid: host.pid,
        uptime_secs: lendtab_host::now_ms().saturating_sub(host.started_at_ms) / 1000,
        ws_port: None,
        sock_path: socket.clone(),
        sessions: answering.iter().flat_map(|(_, _, it)| it.sessions.clone()).collect(),
        version_skew_browsers: browsers.iter().filter(|browser| browser.version_skew).cloned().collect(),
        browsers,
    })
}

pub async fn browsers(home: &Home, subcalls: &Subcalls) -> Result<BrowserList> {
    let answering =
        answering(home, subcalls, discovery::connect_timeout(Browsers::SPEC.default_timeout)?).await?;
    Ok(BrowserList(answering.into_iter().map(|(_, _, it)| it.browser).collect()))
}

pub async fn sessions(home: &Home, subcalls: &Subcalls) -> Result<Sessions> {
    let answering = answering(home, subcalls, Duration::ZERO).await?;
    Ok(Sessions(answering.into_iter().flat_map(|(_, _, it)| it.sessions).collect()))
}

pub async fn logs(home: &Home, request: Logs) -> Result<LogLines> {
    let mut kept = log_lines(home).await?;
    let mut unseen = LogLines { lines: kept[kept.len().saturating_sub(request.lines)..].into() };
    if !request.follow {
        return Ok(unseen);
    }
    while print(&unseen.to_string())? {
        tokio::time::sleep(FOLLOW_INTERVAL).await;
        // Each line starts with its time, so the last one seen can be found again after a rotation.
        let last = kept.pop();
        kept = log_lines(home).await?;
        let seen = kept.iter().rposition(|line| Some(line) == last.as_ref()).map_or(0, |index| index + 1);
        unseen.lines = kept[seen..].into();
    }
    Ok(LogLines::default())
}

/// The browsers that answered, each with its socket. The others become notes, or the error if none did.
async fn answering(
    home: &Home,
    subcalls: &Subcalls,
    timeout: Duration,
) -> Result<Vec<(String, HostInfo, Description)>> {
    let (mut answering, mut notes, mut failure) = (Vec::new(), Vec::new(), None);
    for browser in discovery::browsers(home, &subcalls.scope(), timeout).await? {
        match &browser.described {
            Ok((host, it)) => answering.push((browser.endpoint.path.clone(), host.clone(), it.clone())),
            Err(error) => {
                notes.push(browser.trouble(error));
                failure = Some(error.clone());
            }
        }
    }
    if answering.is_empty() {
        failure.map_or(Ok(()), Err)?;
        notes.push(format!("{}. {}", no_browser().message, no_browser().hint()));
    }
    notes.into_iter().for_each(|note| subcalls.note(note));
    Ok(answering)
}
