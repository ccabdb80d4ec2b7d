use lendtab_core::access::{Access, Barrier};
use lendtab_core::address::{is_web_page, origin};
use lendtab_core::user::consent::{Prompt, Question};
use lendtab_core::user::settings::Grant;
use lendtab_protocol::commands::{LoanTerms, TabBorrow, TabBorrowed, TabReturn, TabReturned};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result, TabId};

use crate::chrome::tabs::{self, Tab};
use crate::chrome::windows;
use crate::clock::uninterrupted;
use crate::context::InSession;
use crate::{agent_window, loans, state};

impl Handle<TabBorrow> for InSession {
    async fn handle(&self, request: TabBorrow) -> Result<TabBorrowed> {
        let id = request.tab;
        let gone = || Error::new(Reason::TabNotFound, format!("tab {id} was closed"));
        if self.existing_loan(id).await?.is_some() {
            self.amend_loan(request).await?;
            return self.existing_loan(id).await?.ok_or_else(gone);
        }
        let shown = lendable(id).await?;
        let grant = self.ask_for_tab(&shown, prompt_for(request)).await?;

        self.call.effect.set(EffectState::Unknown);
        let session = self.id.clone();
        let taken = uninterrupted(async move {
            let window = agent_window::ensure(&session).await?;
            let now = lendable(shown.id).await?;
            let bound_for = now.pending_url.as_ref().unwrap_or(&now.url);
            if [&now.url, bound_for].iter().any(|url| origin(url) != origin(&shown.url)) {
                let message =
                    format!("tab {} left {} while the person was asked", now.id, origin(&shown.url));
                return Err(Error::new(Reason::TabChanged, message));
            }
            loans::take(session, now, window, grant).await
        })
        .await;
        // A call that joined the same prompt may have taken the tab first.
        self.existing_loan(id)
            .await?
            .ok_or_else(|| taken.err().unwrap_or_else(gone).with_effect(EffectState::None))
    }
}

impl InSession {
    /// The loan, if the session has this tab already. It becomes current, as for a new one.
    async fn existing_loan(&self, tab: TabId) -> Result<Option<TabBorrowed>> {
        let home = state::until(|state| match state.registry.lease(tab) {
            Some(lease) if lease.in_transit => None,
            lease => {
                Some(lease.filter(|lease| lease.session == self.id).and_then(|lease| lease.home.clone()))
            }
        });
        let Some(home) = home.await else { return Ok(None) };
        agent_window::select(&self.id, tab).await?;
        let Tab { window_id: agent_window_id, url, .. } = tabs::get(tab).await?;
        let Grant { read_only, scripts } =
            state::read(|state| state.gate(tab).grant(&url)).unwrap_or_default();
        Ok(Some(TabBorrowed {
            tab_id: tab,
            original_window_id: home.window,
            original_index: home.index,
            agent_window_id,
            terms: LoanTerms { site: origin(&url), read_only, scripts },
        }))
    }

    /// Brings a loan that the session has already in line with a new request.
    async fn amend_loan(&self, request: TabBorrow) -> Result<()> {
        let tab = self.leased_tab(Some(request.tab)).await?;
        if request.read_only {
            state::update_registry(|registry| registry.make_read_only(tab.id));
        }
        tab.clear_page().await?;
        let url = tab.read(|tab| tab.loading.url.clone())?;
        match state::read(|state| state.gate(tab.id).permit(Access::Script, &url)) {
            Err(refusal) if request.scripts && refusal.reason == Reason::ScriptsNotLent => {
                tab.renew_loan(&url, Prompt { question: Question::Scripts, ..prompt_for(request) }).await
            }
            Err(refusal) if request.scripts => Err(refusal),
            _ => Ok(()),
        }
    }
}

fn prompt_for(TabBorrow { reason, read_only, scripts, .. }: TabBorrow) -> Prompt {
    let wants_scripts = scripts && state::read(|state| state.settings.scripts);
    Prompt { reason, read_only, wants_scripts, ..Default::default() }
}

pub async fn lendable(id: TabId) -> Result<Tab> {
    state::read(|state| state.registry.check_free(id))?;
    let tab = tabs::get(id).await?;
    if tab.incognito || !is_web_page(&tab.url) {
        return Err(Error::new(
            Reason::RestrictedTabUrl,
            format!("tab {id} does not show an ordinary web page"),
        )
        .with_hint("Only http and https pages can be borrowed. Open one with `bsk tab create --url URL`."));
    }
    if let Some(blocked @ Barrier::Blocked(_)) = state::read(|state| state.gate(id).site_barrier(&tab.url)) {
        return Err(blocked.error());
    }
    if !windows::get(tab.window_id).await?.is_normal() {
        return Err(Error::new(Reason::TabNotMovable, format!("tab {id} is in a popup or app window")));
    }
    Ok(tab)
}

impl Handle<TabReturn> for InSession {
    async fn handle(&self, request: TabReturn) -> Result<TabReturned> {
        let tab = self.leased_tab(Some(request.tab)).await?.id;
        if state::read(|state| state.registry.lease(tab).is_some_and(|lease| lease.home.is_some())) {
            self.call.effect.set(EffectState::Unknown);
        }
        let returned = uninterrupted(loans::send_home(tab)).await?;
        agent_window::show_current(&self.id).await;
        Ok(returned)
    }
}
