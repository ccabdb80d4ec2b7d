//! Holding a session to the site rules and to the terms of its loans.

mod asking;
mod confirming;
mod frames;
pub mod network;

use lendtab_core::access::{Access, Barrier, Cause, Gate};
use lendtab_core::address::{origin, without_details};
use lendtab_core::secrets::rewrite;
use lendtab_protocol::commands::{
    Navigate, NavigateBack, NavigateForward, Navigated, Phase, WaitForNavigation,
};
use lendtab_protocol::wire::Outcome;
use lendtab_protocol::{Effect, EffectState, Reason, Request, Result, Spec, TabId, Tool};
use serde_json::Value;

pub use self::confirming::Subject;
pub use self::frames::open_document;
use crate::context::{InSession, OnTab};
use crate::state::{self, State};

/// These touch nothing in the page that the tab shows, so they work wherever it is.
const WAYS_OUT: [&str; 4] =
    [Navigate::SPEC.name, NavigateBack::SPEC.name, NavigateForward::SPEC.name, WaitForNavigation::SPEC.name];

impl State {
    pub fn gate(&self, tab: TabId) -> Gate<'_> {
        Gate::of_tab(&self.settings, &self.registry, tab)
    }

    pub fn session_gate(&self, session: &str) -> Gate<'_> {
        Gate::of_session(&self.settings, &self.registry, session)
    }

    /// What closes the page that a leased tab shows.
    pub fn barrier(&self, tab: TabId) -> Option<Barrier> {
        self.gate(tab).page_barrier(&self.tabs.get(&tab)?.loading.url)
    }
}

pub fn is_closed(tab: TabId) -> bool {
    state::read(|state| state.barrier(tab).is_some())
}

/// Whether a log entry must be dropped, as it is by or about a closed page. That page may have gone since.
pub fn hides_report(tab: TabId, is_top: bool, url: &str) -> bool {
    let barrier = state::read(|state| match is_top {
        true => state.gate(tab).page_barrier(url),
        false => state.barrier(tab).or_else(|| state.gate(tab).site_barrier(url)),
    });
    barrier.is_some()
}

/// What stands for the title of a tab on `url`, if a session may not know it.
pub fn closed_title(tab: TabId, url: &str) -> Option<&'static str> {
    state::read(|state| match state.gate(tab).page_barrier(url)? {
        Barrier::Blocked(_) => Some("(blocked site)"),
        _ => state.registry.lease(tab).map(|_| "(needs the person's consent)"),
    })
}

impl InSession {
    pub fn site_barrier(&self, url: &str) -> Option<Barrier> {
        state::read(|state| state.session_gate(&self.id).site_barrier(url))
    }

    /// Refuses a URL on a blocked site, and asks the person where a rule says to.
    pub async fn clear_url(&self, url: &str) -> Result<()> {
        self.clear(url, || self.site_barrier(url)).await
    }
}

impl OnTab {
    pub fn site_barrier(&self, url: &str) -> Option<Barrier> {
        state::read(|state| state.gate(self.id).site_barrier(url))
    }

    /// Whether the extension may fetch for this tab what its page could load. The allowed list binds pages only.
    pub fn may_fetch(&self, url: &str) -> bool {
        matches!(self.site_barrier(url), None | Some(Barrier::AskFirst(_, Cause::Unlisted)))
    }

    /// [`InSession::clear_url`], for a URL that this tab is to load.
    pub async fn clear_url(&self, url: &str) -> Result<()> {
        self.in_session().clear(url, || self.site_barrier(url)).await
    }

    /// A file from a site that the tab's loan does not cover is judged as if an own tab had fetched it.
    pub async fn clear_download(&self, url: &str) -> Result<()> {
        let session = self.in_session();
        let is_closed = || state::read(|state| state.gate(self.id).page_barrier(url).is_some());
        session.clear(url, || session.site_barrier(url).filter(|_| is_closed())).await
    }

    pub fn in_session(&self) -> InSession {
        InSession { call: self.call.clone(), id: self.session.clone() }
    }

    fn url(&self) -> Result<String> {
        self.read(|tab| tab.loading.url.clone())
    }

    /// False under a read-only loan, which allows no scrolling either.
    pub fn may_write(&self) -> bool {
        self.url()
            .is_ok_and(|url| state::read(|state| state.gate(self.id).permit(Access::Write, &url).is_ok()))
    }

    /// Runs a page command, if the person's rules and terms allow it before and after.
    pub async fn guarded(
        &self,
        spec: &Spec,
        deed: Access,
        command: impl Future<Output = Result<Value>>,
    ) -> Result<Value> {
        let stays = spec.effect != Effect::Person && !WAYS_OUT.contains(&spec.name);
        let permit =
            |deed| self.url().and_then(|url| state::read(|state| state.gate(self.id).permit(deed, &url)));
        // The person is not asked for the sake of a command that would fail anyway.
        permit(deed).or_else(
            |refusal| if refusal.reason == Reason::ScriptsNotLent { Ok(()) } else { Err(refusal) },
        )?;
        if stays {
            self.clear_page().await?;
            permit(deed)?;
        }
        self.check_frames(spec.tool).await?;
        let result = command.await?;
        self.check_frames(spec.tool).await?;
        let Some(refusal) = state::read(|state| state.barrier(self.id)).as_ref().map(Barrier::error) else {
            return Ok(result);
        };
        if stays && deed != Access::Write {
            return Err(refusal);
        }
        self.call.note(format!("{}. {}", refusal.message, refusal.hint()));
        Ok(result)
    }

    /// Asks the person whatever must be asked before the tab's page may be used.
    pub async fn clear_page(&self) -> Result<()> {
        while let Some(barrier) = state::read(|state| state.barrier(self.id)) {
            let url = self.url()?;
            let was_stopped = self.site_barrier(&url).is_some();
            match barrier {
                Barrier::Unlent(_) => Box::pin(self.ask_to_go_on(&url)).await?,
                _ => self.clear_url(&url).await?,
            }
            if was_stopped && self.url()? == url && self.shows_error_page().await {
                let effect = self.call.effect.get();
                self.retry_load(Phase::Load).await?;
                self.call.effect.set(effect);
            }
        }
        Ok(())
    }

    /// Judges where a navigation has ended, which a redirect may have chosen.
    pub async fn vet_arrival(&self, arrived: Result<Navigated>, phase: Phase) -> Result<Navigated> {
        let Ok(url) = self.url() else { return arrived };
        if self.site_barrier(&url).is_none() {
            return arrived;
        }
        self.call.effect.set(EffectState::Committed);
        self.clear_url(&url).await?;
        if arrived.is_ok() { arrived } else { self.retry_load(phase).await }
    }

    async fn retry_load(&self, phase: Phase) -> Result<Navigated> {
        let url = self.read(|tab| tab.loading.url_to_retry())?;
        Box::pin(self.load(&url, phase)).await
    }
}

pub fn deed_of(spec: &Spec, params: &Value) -> Access {
    match spec.effect {
        _ if spec.tool == Tool::Evaluate => Access::Script,
        Effect::Write => Access::Write,
        // Looking for hover menus moves the mouse.
        _ if params["probe_hover"] == true => Access::Write,
        _ => Access::Read,
    }
}

/// Of a closed page's address, a session learns the origin only.
pub fn withhold_addresses(session: &str, outcome: &mut Outcome) {
    let closed: Vec<_> = state::read(|state| {
        let tabs = state.registry.leases_of(session).filter(|lease| state.barrier(lease.tab).is_some());
        tabs.filter_map(|lease| Some(state.tabs.get(&lease.tab)?.loading.url.clone())).collect()
    });
    let is_error = outcome.is_err();
    for url in closed {
        let (bare, shown) = (without_details(&url), format!("{}/", origin(&url)));
        rewrite(outcome, &|text| {
            if is_error || *text == url {
                *text = text.replace(&url, &shown).replace(&bare, &shown);
            }
        });
    }
}
