use lendtab_core::user::pause::Pauses;
use lendtab_protocol::commands::{
    CheckExtension, CrashWorker, Description, FocusBrowser, Health, ReloadExtension, RestartHost,
};
use lendtab_protocol::{Error, Handle, Reason, Result};

use crate::access::gate;
use crate::browser::windows::{self, WindowState};
use crate::browser::{capabilities, extension};
use crate::state::call::CallContext;
use crate::state::{connection, outbox, registry};
use crate::user::{feed, focus, pauses};

async fn health(request: CheckExtension) -> Health {
    let outdated = extension::is_outdated(request.xpi_build).await;
    let user_scripts = capabilities::has_user_scripts().await;
    let may_open = !pauses::read(Pauses::any)
        && request.check.url.is_some_and(|url| gate::session_barrier("", &url).is_none());
    Health {
        sessions: registry::read(|registry| registry.sessions().count()),
        outdated,
        user_scripts,
        may_open,
    }
}

impl Handle<CheckExtension> for CallContext {
    async fn handle(&self, request: CheckExtension) -> Result<Health> {
        Ok(health(request).await)
    }
}

impl Handle<ReloadExtension> for CallContext {
    async fn handle(&self, _: ReloadExtension) -> Result<Health> {
        let health = health(CheckExtension::default()).await;
        // A reload wipes the sessions and the person's feed, so asking is not enough to get one.
        if health.outdated && health.sessions == 0 {
            extension::reload();
        }
        Ok(health)
    }
}

impl Handle<RestartHost> for CallContext {
    async fn handle(&self, _: RestartHost) -> Result<Health> {
        outbox::dismiss();
        Ok(Health::default())
    }
}

impl Handle<FocusBrowser> for CallContext {
    async fn handle(&self, _: FocusBrowser) -> Result<Health> {
        if !connection::is_launched() {
            return Err(Error::new(Reason::ForegroundReasonRequired, "this is the person's own browser")
                .with_hint("Use `bsk window raise --foreground \"REASON\"`."));
        } else if pauses::read(Pauses::any) {
            return Err(Error::new(Reason::Paused, "the person has paused Lendtab"));
        }
        let window = windows::last_focused().await?;
        feed::tell("", "“bsk browser focus” brought the browser forward");
        if window.state == WindowState::Minimized {
            windows::set_state(window.id, WindowState::Normal).await?;
        }
        if !focus::take(window.id).await? {
            return Err(Error::new(Reason::BrowserError, "the desktop did not give the browser focus")
                .with_hint("Switch to its window by hand."));
        }
        Ok(Health::default())
    }
}

impl Handle<CrashWorker> for CallContext {
    async fn handle(&self, _: CrashWorker) -> Result<Description> {
        panic!("`bsk crash-worker` asked for it")
    }
}
