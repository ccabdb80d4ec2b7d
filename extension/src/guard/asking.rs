//! Putting a question to the person, and recording what they grant.

use lendtab_core::address::origin;
use lendtab_core::consent::{Prompt, PromptId, Question, Verdict};
use lendtab_core::settings::{Change, Grant};
use lendtab_core::sites::{Site, web_origin};
use lendtab_protocol::{Result, TabId};

use super::network;
use crate::chrome::tabs::{self, Tab};
use crate::clock::{self, race};
use crate::context::{InSession, OnTab};
use crate::{settings, state};

impl InSession {
    /// Shows `prompt` until the person answers or the call's time runs out.
    pub(super) async fn ask(&self, mut prompt: Prompt) -> Result<Grant> {
        prompt.agent = state::read(|state| state.registry.session(&self.id).map(|it| it.who()))?;
        prompt.session.clone_from(&self.id);
        if prompt.expires_at_ms == 0 {
            prompt.expires_at_ms = self.call.deadline_ms;
        }
        let waiting = Waiting(state::update(|state| state.consent.ask(prompt.clone()))?);
        let earlier = self.call.swap_timeout_error(Some(prompt.unanswered(self.call.timeout)));
        let (verdict, choices) =
            state::until(|state| Some((state.consent.verdict(waiting.0)?, state.consent.choices(waiting.0))))
                .await;
        self.call.on_timeout(earlier);
        if verdict == Verdict::Denied {
            return Err(prompt.denied());
        }
        if choices.always {
            settings::change(Change::AlwaysLend(prompt.origin, Some(choices.grant)));
        }
        Ok(choices.grant)
    }

    pub(super) async fn ask_for_site(&self, site: &Site, url: &str) -> Result<()> {
        let prompt = Prompt {
            question: Question::Site,
            title: site.to_string(),
            origin: origin(url),
            ..Default::default()
        };
        let allowed = async { self.ask(prompt).await.map(drop) };
        race(state::until(|_| self.site_barrier(url).is_none().then_some(Ok(()))), allowed).await?;
        state::update_with_settings(|registry, settings| registry.allow_site(settings, &self.id, url));
        network::update().await;
        // The rule may have become a block meanwhile.
        self.site_barrier(url).map_or(Ok(()), |barrier| Err(barrier.error()))
    }

    /// The terms on which the person lends `tab` where it is now. They are asked unless a setting answers.
    pub async fn ask_for_tab(&self, tab: &Tab, mut prompt: Prompt) -> Result<Grant> {
        (prompt.tab, prompt.title) = (tab.id, tab.title.clone());
        prompt.origin = web_origin(&tab.url).unwrap_or_default();
        let must_ask = self.site_barrier(&tab.url).is_some();
        prompt.offers_scripts = !prompt.read_only && state::read(|state| state.settings.scripts);
        prompt.offers_always = !must_ask && state::read(|state| !state.settings.unreadable);
        let Prompt { origin, read_only, wants_scripts, .. } = prompt.clone();
        let standing = state::until(|state| {
            let grant = state.settings.standing_grant(&origin);
            grant.filter(|grant| !must_ask && (grant.scripts || !wants_scripts)).map(Ok)
        });
        let grant = race(standing, race(Box::pin(self.ask(prompt)), closed(tab.id))).await?;
        self.call.on_timeout(None);
        Ok(Grant { read_only: grant.read_only || read_only, ..grant })
    }
}

impl OnTab {
    pub(super) async fn ask_to_go_on(&self, url: &str) -> Result<()> {
        self.renew_loan(url, Prompt { question: Question::Moved, ..Default::default() }).await
    }

    /// Asks about a tab that is lent already, and adds the answer to its terms.
    pub async fn renew_loan(&self, url: &str, prompt: Prompt) -> Result<()> {
        let mut tab = tabs::get(self.id).await?;
        tab.url = url.into();
        let read_only = state::read(|state| state.gate(self.id).grant(url)).is_some_and(|it| it.read_only);
        let session = self.in_session();
        let asked = session.ask_for_tab(&tab, Prompt { read_only, ..prompt });
        let grant = race(self.until(|_| None), asked).await?;
        state::update_with_settings(|registry, settings| registry.lend(settings, self.id, url, grant));
        network::update().await;
        Ok(())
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
