//! `bsk install` and `bsk uninstall`.

use std::io::IsTerminal;
use std::time::Duration;

use lendtab_installers::{Browsers, Layout, Plan, Prefix, Record, harness};
use lendtab_protocol::commands::RestartHost;
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Millis, Reason, Result};
use serde_json::json;

use super::extension::EXTENSION;
use super::{hosts, manual};
use crate::args::setup::{InstallArgs, UninstallArgs};
use crate::client::discovery;
use crate::fs::print;
use crate::shell::output::Output;

pub async fn install(args: InstallArgs, layout: &Layout, output: Output) -> Result<()> {
    let (browsers, prefix) = match args.refresh {
        true => (Browsers::NoMore, Record::read(layout)?.prefix),
        false if args.firefox => (Browsers::Firefox, args.prefix),
        false => (args.user_data_dir.map_or(Browsers::Found, Browsers::Profile), args.prefix),
    };
    let plan = Plan {
        extension: EXTENSION,
        browsers,
        extension_ids: args.extension_id,
        prefix: prefix.map(|folder| Prefix { folder, files: manual::files(), force: args.force }),
        update_url: args.update_url,
    };
    let installed = lendtab_installers::install(layout, &plan)?;
    let harnesses =
        if args.refresh && !args.harnesses { Default::default() } else { harness::refresh(&layout.home) };
    let mut report = json!(installed);
    if !output.json {
        print(&format!("{harnesses}{installed}"))?;
    }
    let is_watched = std::io::stdout().is_terminal() && !output.json && !installed.manifests.is_empty();
    if args.wait || (is_watched && !args.no_wait) {
        if !output.json {
            print("\nWaiting for the extension to connect. Ctrl+C stops waiting, and undoes nothing.")?;
        }
        let connected = confirm(layout, args.timeout, output).await?;
        if !output.json {
            print(&format!("Connected to {}.", connected.join(", ")))?;
            print("Next, set up your agent with `bsk install-skill` or `bsk install-mcp`.")?;
        }
        report["connected"] = connected.into();
    }
    if output.json { output.report(&report) } else { Ok(()) }
}

/// The browsers that have answered a call.
async fn confirm(layout: &Layout, timeout: Millis, output: Output) -> Result<Vec<String>> {
    let browsers =
        discovery::browsers(&layout.home, &Scope::default(), Duration::from_millis(timeout.0)).await?;
    if browsers.is_empty() {
        return Err(Error::new(
            Reason::NoBrowser,
            format!("installed, but no browser connected in {timeout}"),
        )
        .with_hint("Load the extension, then run `bsk doctor`, which names what is missing."));
    }
    for browser in &browsers {
        browser.described.as_ref().map_err(Error::clone)?;
        if hosts::health(browser, Some(layout)).await.map_or(true, |health| health.outdated) {
            hosts::renew(layout, browser).await?.iter().for_each(|left| output.warn(left));
        }
    }
    Ok(browsers.iter().map(hosts::name_of).collect())
}

pub async fn uninstall(args: UninstallArgs, layout: &Layout, output: Output) -> Result<()> {
    if let Some(folder) = &args.user_data_dir {
        return output.report(&lendtab_installers::unregister(layout, folder)?);
    }
    // Without the extension's files, nothing could return a lent tab.
    if let live @ 1.. = hosts::live_sessions(&layout.home).await.unwrap_or_default() {
        return Err(Error::new(Reason::SessionsLive, format!("{live} session(s) are live")));
    }
    let browsers = hosts::connected(&layout.home).await.unwrap_or_default();
    let mut uninstalled = lendtab_installers::uninstall(layout)?;
    let harnesses = harness::remove(&layout.home);
    for browser in &browsers {
        // With its manifest gone, it stays ended.
        _ = hosts::ask(browser, RestartHost {}).await;
    }
    uninstalled.finish(layout, args.purge)?;
    if output.json {
        let mut report = json!(uninstalled);
        report["harnesses"] = json!(harnesses);
        return output.report(&report);
    }
    let last = "Remove Lendtab at chrome://extensions or about:addons too, which deletes its settings.";
    print(&format!("{harnesses}{uninstalled}{last}")).map(drop)
}
