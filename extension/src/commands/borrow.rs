use lendtab_core::access::Access;
use lendtab_core::address::origin;
use lendtab_core::user::consent::{Prompt, Question};
use lendtab_core::user::settings::Grant;
use lendtab_protocol::commands::{LoanTerms, TabBorrow, TabBorrowed, TabReturn, TabReturned};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result, TabId};

use crate::access::{asking, gate};
use crate::browser::tabs::{self, Tab};
use crate::page::navigation;
use crate::runtime::clock::uninterrupted;
use crate::session::{agent_window, loans};
use crate::state::handles::InSession;
use crate::state::registry;
use crate::user::{focus, settings};

impl Handle<TabBorrow> for InSession {
    async fn handle(&self, request: TabBorrow) -> Result<TabBorrowed> {
        let id = request.tab;
        let gone = || Error::new(Reason::TabNotFound, format!("tab {id} was closed"));
        if existing_loan(self, id).await?.is_some() {
            amend_loan(self, request).await?;
            return existing_loan(self, id).await?.ok_or_else(gone);
        }
        let shown = gate::lendable(id).await?;
        let grant = asking::ask_for_tab(self, &shown, prompt_for(request)).await?;

        self.call().effect.set(EffectState::Unknown);
        let session = self.id().to_owned();
        let taken = uninterrupted(async move {
            let window = agent_window::ensure(&session).await?;
            let now = gate::lendable(shown.id).await?;
            if [now.url.as_str(), now.destination()].iter().any(|url| origin(url) != origin(&shown.url)) {
                let message =
                    format!("tab {} left {} while the person was asked", now.id, origin(&shown.url));
                return Err(Error::new(Reason::TabChanged, message));
            }
            loans::take(session, now, window, grant).await
        })
        .await;
        // A call that joined the same prompt may have taken the tab first.
        existing_loan(self, id)
            .await?
            .ok_or_else(|| taken.err().unwrap_or_else(gone).with_effect(EffectState::None))
    }
}

/// The loan, if the session has this tab already. It becomes current, as for a new one.
async fn existing_loan(session: &InSession, tab: TabId) -> Result<Option<TabBorrowed>> {
    let lease = registry::settled_lease(tab).await.filter(|lease| lease.session == session.id());
    let Some(home) = lease.and_then(|lease| lease.home) else { return Ok(None) };
    agent_window::select(session.id(), tab).await?;
    let Tab { window_id: agent_window_id, url, .. } = tabs::get(tab).await?;
    let Grant { read_only, scripts } = gate::of_tab(tab, |gate| gate.grant(&url)).unwrap_or_default();
    Ok(Some(TabBorrowed {
        tab_id: tab,
        original_window_id: home.window,
        original_index: home.index,
        agent_window_id,
        terms: LoanTerms { site: origin(&url), read_only, scripts },
    }))
}

/// Brings a loan that the session has already in line with a new request.
async fn amend_loan(session: &InSession, request: TabBorrow) -> Result<()> {
    let tab = session.leased_tab(Some(request.tab)).await?;
    if request.read_only {
        registry::update(|registry| registry.make_read_only(tab.id()));
    }
    navigation::clear_page(&tab).await?;
    let url = tab.url()?;
    match gate::permit(&tab, Access::Script) {
        Err(refusal) if request.scripts && refusal.reason == Reason::ScriptsNotLent => {
            asking::renew_loan(&tab, &url, Prompt { question: Question::Scripts, ..prompt_for(request) })
                .await
        }
        Err(refusal) if request.scripts => Err(refusal),
        _ => Ok(()),
    }
}

fn prompt_for(TabBorrow { reason, read_only, scripts, .. }: TabBorrow) -> Prompt {
    let wants_scripts = scripts && settings::read(|settings| settings.scripts);
    Prompt { reason, read_only, wants_scripts, ..Default::default() }
}

impl Handle<TabReturn> for InSession {
    async fn handle(&self, request: TabReturn) -> Result<TabReturned> {
        let tab = self.leased_tab(Some(request.tab)).await?.id();
        if registry::read(|registry| registry.lease(tab).is_some_and(|lease| lease.is_borrowed())) {
            self.call().effect.set(EffectState::Unknown);
        }
        let returned = uninterrupted(loans::return_tab(tab)).await?;
        focus::show_current_tab(self.id()).await;
        Ok(returned)
    }
}
