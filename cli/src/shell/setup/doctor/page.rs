//! The last link: a session of the doctor's own reads a page that the doctor serves. The person's tabs and
//! their focus are no part of it.

use std::io;

use axum::Router;
use axum::response::Html;
use lendtab_installers::doctor::{Finding, Status};
use lendtab_protocol::commands::{Navigate, SelfCheck, SessionStart, SessionStop, Snapshot};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Millis, Reason, Result};
use tokio::net::TcpListener;

use crate::client::discovery::Browser;
use crate::shell::setup::hosts::{self, is_relayed, name_of};

pub const NAME: &str = "page";
const PAGE: &str = "<!doctype html><title>Lendtab doctor</title><p>A test by <code>bsk doctor</code>.</p>\
                    <button>It works</button>";
const EXPECTED: &str = "button \"It works\"";

pub async fn check(browser: &Browser) -> Finding {
    let name = name_of(browser);
    let skipped = |why: &str| Finding::new(NAME, Status::Na, format!("{name}: {why}"));
    if is_relayed() {
        return skipped("it cannot reach a page on this machine; run `bsk doctor` on its own");
    }
    let listening = async {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        io::Result::Ok((format!("http://{}/", listener.local_addr()?), listener))
    };
    let (url, listener) = match listening.await {
        Ok(listening) => listening,
        Err(cause) => return skipped(&format!("cannot serve it a page from here: {cause}")),
    };
    if !hosts::ask(browser, SelfCheck { url: Some(url.clone()) }).await.is_ok_and(|health| health.may_open) {
        return skipped("Lendtab is paused, or a site rule covers 127.0.0.1");
    }
    let server = tokio::spawn(axum::serve(listener, Router::new().fallback(Html(PAGE))).into_future());
    let read = read(browser, &url).await;
    server.abort();
    let hint = if hosts::is_firefox(browser) {
        "Under Permissions for Lendtab at about:addons, turn on “Access your data for all websites”. \
         about:policies shows whether an administrator limits it."
    } else {
        "Under Details for Lendtab at chrome://extensions, set “Site access” to “On all sites”. \
         chrome://policy shows whether an administrator limits it."
    };
    match read {
        Ok(text) if text.contains(EXPECTED) => Finding::ok(NAME, format!("{name} opened a page and read it")),
        Ok(_) => Finding::fail(NAME, format!("{name} read something other than the test page"), hint),
        Err(error) if error.reason == Reason::ConnectionRefused => {
            skipped("it cannot reach a page served from here, as from a sandbox with its own network")
        }
        Err(error) => Finding::fail(NAME, format!("{name} cannot read a page: {}", error.message), hint),
    }
}

async fn read(browser: &Browser, url: &str) -> Result<String> {
    let start = SessionStart {
        agent: Some("bsk doctor".into()),
        // It ends by itself if the doctor is killed.
        idle: Some(Millis::seconds(30)),
        width: Some(500),
        height: Some(300),
        ..Default::default()
    };
    let session = hosts::ask_in(browser, hosts::silently(None), start).await?.session_id;
    let scope = hosts::silently(Some(&session));
    let within = |seconds| Scope { timeout: Some(Millis::seconds(seconds)), ..scope.clone() };
    let page = async {
        hosts::ask_in(browser, within(20), Navigate { url: Some(url.into()), ..Default::default() }).await?;
        hosts::ask_in(browser, within(10), Snapshot::default()).await
    };
    let page = page.await;
    hosts::ask_in(browser, scope, SessionStop::default()).await?;
    Ok(page?.text)
}
