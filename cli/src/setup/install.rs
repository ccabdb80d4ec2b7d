//! `bsk install` and `bsk uninstall`.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use lendtab_installers::{Browsers, Layout, Plan, Prefix, Record, extension_id, harness};
use lendtab_protocol::commands::{RestartHost, SelfCheck};
use lendtab_protocol::wire::Scope;
use lendtab_protocol::{Error, Millis, Reason, Result};
use serde_json::json;

use super::{hosts, manual};
use crate::EXTENSION;
use crate::output::{Output, print};
use crate::survey::survey;

#[derive(Args)]
pub struct Install {
    /// Register with this profile folder only
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Also serve this build of the extension, such as a store's
    #[arg(long, value_name = "ID", value_parser = extension_id)]
    extension_id: Vec<String>,
    /// Also put bsk, its man page and its completions under this folder, such as ~/.local
    #[arg(long, value_name = "DIR")]
    prefix: Option<PathBuf>,
    /// Replace another program's bsk under --prefix
    #[arg(long, requires = "prefix")]
    force: bool,
    /// The release.json in which `bsk update` is to look
    #[arg(long, value_name = "URL")]
    update_url: Option<String>,
    /// Wait until the extension has connected [default: on a terminal]
    #[arg(long, overrides_with = "no_wait")]
    wait: bool,
    /// Do not wait for it
    #[arg(long)]
    no_wait: bool,
    /// How long to wait
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = Millis::positive)]
    timeout: Millis,
    /// Write again what the last install wrote. Every release of `bsk update` relies on this flag.
    #[arg(long, hide = true, conflicts_with_all = ["user_data_dir", "prefix", "wait"])]
    refresh: bool,
    /// The same for skills and MCP entries, once the update is certain
    #[arg(long, hide = true, requires = "refresh")]
    harnesses: bool,
}

impl Install {
    pub async fn run(self, layout: &Layout, output: Output) -> Result<()> {
        let (browsers, prefix) = match self.refresh {
            true => (Browsers::NoMore, Record::read(layout)?.prefix),
            false => (self.user_data_dir.map_or(Browsers::Found, Browsers::Profile), self.prefix),
        };
        let plan = Plan {
            extension: EXTENSION,
            browsers,
            extension_ids: self.extension_id,
            prefix: prefix.map(|folder| Prefix { folder, files: manual::files(), force: self.force }),
            update_url: self.update_url,
        };
        let installed = lendtab_installers::install(layout, &plan)?;
        let harnesses =
            if self.refresh && !self.harnesses { Default::default() } else { harness::refresh(&layout.home) };
        let mut report = json!(installed);
        if !output.json {
            print(&format!("{harnesses}{installed}"))?;
        }
        let is_watched = std::io::stdout().is_terminal() && !output.json && !installed.manifests.is_empty();
        if self.wait || (is_watched && !self.no_wait) {
            if !output.json {
                print("\nWaiting for the extension to connect. Ctrl+C stops waiting, and undoes nothing.")?;
            }
            let connected = confirm(layout, self.timeout, output).await?;
            if !output.json {
                print(&format!("Connected to {}.", connected.join(", ")))?;
                print("Next, set up your agent with `bsk install-skill` or `bsk install-mcp`.")?;
            }
            report["connected"] = connected.into();
        }
        if output.json { output.report(&report) } else { Ok(()) }
    }
}

/// The browsers that have answered a call.
async fn confirm(layout: &Layout, timeout: Millis, output: Output) -> Result<Vec<String>> {
    let browsers = survey(&layout.home, &Scope::default(), Duration::from_millis(timeout.0)).await?;
    if browsers.is_empty() {
        return Err(Error::new(
            Reason::NoBrowser,
            format!("installed, but no browser connected in {timeout}"),
        )
        .with_hint("Load the extension, then run `bsk doctor`, which names what is missing."));
    }
    for browser in &browsers {
        browser.described.as_ref().map_err(Error::clone)?;
        if hosts::ask(browser, SelfCheck::default()).await.map_or(true, |health| health.outdated) {
            hosts::renew(layout, browser).await?.iter().for_each(|left| output.warn(left));
        }
    }
    Ok(browsers.iter().map(hosts::name_of).collect())
}

#[derive(Args)]
pub struct Uninstall {
    /// Also delete your data: BSK_HOME, and the profiles of `bsk browser launch`
    #[arg(long)]
    purge: bool,
    /// Remove only this profile folder's registration
    #[arg(long, value_name = "DIR", conflicts_with = "purge")]
    user_data_dir: Option<PathBuf>,
}

impl Uninstall {
    pub async fn run(self, layout: &Layout, output: Output) -> Result<()> {
        if let Some(folder) = &self.user_data_dir {
            return output.report(&lendtab_installers::unregister(layout, folder)?);
        }
        // Without the extension's files, nothing could send a lent tab home.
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
        uninstalled.finish(layout, self.purge)?;
        if output.json {
            let mut report = json!(uninstalled);
            report["harnesses"] = json!(harnesses);
            return output.report(&report);
        }
        let last = "Remove Lendtab at chrome://extensions too, which deletes its settings.";
        print(&format!("{harnesses}{uninstalled}{last}")).map(drop)
    }
}
