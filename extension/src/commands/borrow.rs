use lendtab_core::address::{is_web_page, origin};
use lendtab_core::consent::{Prompt, PromptId, Verdict};
use lendtab_protocol::commands::{TabBorrow, TabBorrowed, TabReturn, TabReturned};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result, TabId};

use crate::chrome::tabs::{self, Tab};
use crate::chrome::windows;
use crate::clock::{self, race, uninterrupted};
use crate::context::InSession;
use crate::{agent_window, loans, state};

impl Handle<TabBorrow> for InSession {
    async fn handle(&self, request: TabBorrow) -> Result<TabBorrowed> {
        if let Some(loan) = self.existing_loan(request.tab).await? {
            return Ok(loan);
        }
        let shown = lendable(request.tab).await?;
        self.ask_person(&shown, request.reason).await?;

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
            loans::take(session, now, window).await
        })
        .await;
        // A call that joined the same prompt may have taken the tab first.
        self.existing_loan(request.tab).await?.ok_or_else(|| {
            let gone = Error::new(Reason::TabNotFound, format!("tab {} was closed", request.tab));
            taken.err().unwrap_or(gone).with_effect(EffectState::None)
        })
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
        let agent_window_id = tabs::get(tab).await?.window_id;
        Ok(Some(TabBorrowed {
            tab_id: tab,
            original_window_id: home.window,
            original_index: home.index,
            agent_window_id,
        }))
    }

    async fn ask_person(&self, tab: &Tab, reason: Option<String>) -> Result<()> {
        let prompt = Prompt {
            id: 0,
            session: self.id.clone(),
            agent: state::read(|state| state.registry.session(&self.id).map(|session| session.who()))?,
            reason,
            tab: tab.id,
            title: tab.title.clone(),
            origin: origin(&tab.url),
            expires_at_ms: self.call.deadline_ms,
        };
        let waiting = Waiting(state::update(|state| state.consent.ask(prompt))?);
        let unanswered = format!("the person did not answer in {}", self.call.timeout);
        self.call.on_timeout(Error::new(Reason::ConfirmationTimeout, unanswered));
        let answered = state::until(|state| state.consent.verdict(waiting.0).map(Ok));
        let verdict = race(answered, closed(tab.id)).await?;
        self.call.on_timeout(None);
        match verdict {
            Verdict::Allowed => Ok(()),
            Verdict::Denied => Err(Error::new(Reason::UserDenied, format!("the person kept tab {}", tab.id))),
        }
    }
}

/// A call's interest in a prompt. A cancelled or expired call withdraws it.
struct Waiting(PromptId);

impl Drop for Waiting {
    fn drop(&mut self) {
        state::update(|state| state.consent.leave(self.0));
    }
}

/// Fails once the tab is gone.
async fn closed<T>(tab: TabId) -> Result<T> {
    loop {
        clock::sleep(250).await;
        tabs::get(tab).await?;
    }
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
