use lendtab_core::access::Gate;
use lendtab_protocol::commands::{FocusBrowser, Health, ReloadExtension, RestartHost, SelfCheck};
use lendtab_protocol::{Error, Handle, Reason, Result};
use serde_json::json;

use crate::chrome::windows::{self, Window};
use crate::chrome::{self, bridge};
use crate::context::Running;
use crate::{feed, foreground, host_link, state};

async fn health(url: Option<String>) -> Health {
    let outdated = bridge::is_outdated().await;
    // The API is missing, or throws, until the person has switched it on.
    let user_scripts = chrome::run("userScripts.getScripts", json!([])).await.is_ok();
    state::read(|state| {
        let gate = Gate::of_session(&state.settings, &state.registry, "");
        let may_open = !state.pauses.any() && url.is_some_and(|url| gate.site_barrier(&url).is_none());
        Health { sessions: state.registry.sessions().count(), outdated, user_scripts, may_open }
    })
}

impl Handle<SelfCheck> for Running {
    async fn handle(&self, request: SelfCheck) -> Result<Health> {
        Ok(health(request.url).await)
    }
}

impl Handle<ReloadExtension> for Running {
    async fn handle(&self, _: ReloadExtension) -> Result<Health> {
        let health = health(None).await;
        // A reload wipes the sessions and the person's feed, so asking is not enough to get one.
        if health.outdated && health.sessions == 0 {
            chrome::send("runtime.reload", json!([]));
        }
        Ok(health)
    }
}

impl Handle<RestartHost> for Running {
    async fn handle(&self, _: RestartHost) -> Result<Health> {
        host_link::dismiss();
        Ok(Health::default())
    }
}

impl Handle<FocusBrowser> for Running {
    async fn handle(&self, _: FocusBrowser) -> Result<Health> {
        if !state::read(|state| state.launched) {
            return Err(Error::new(Reason::ForegroundReasonRequired, "this is the person's own browser")
                .with_hint("Use `bsk window raise --foreground \"REASON\"`."));
        } else if state::read(|state| state.pauses.any()) {
            return Err(Error::new(Reason::Paused, "the person has paused Lendtab"));
        }
        let window: Window = chrome::call("windows.getLastFocused", json!([])).await?;
        feed::tell("", "“bsk browser focus” brought the browser forward");
        if window.state == "minimized" {
            windows::update(window.id, json!({ "state": "normal" })).await?;
        }
        if !foreground::focus(window.id).await? {
            return Err(Error::new(Reason::BrowserError, "the desktop did not give the browser focus")
                .with_hint("Switch to its window by hand."));
        }
        Ok(Health::default())
    }
}
