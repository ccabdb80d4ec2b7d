//! Putting a question to the person, and recording what they grant.

use lendtab_core::access::sites::{Site, web_origin};
use lendtab_core::access::{Barrier, Cause};
use lendtab_core::user::consent::{Decision, Prompt, PromptId, Question};
use lendtab_core::user::settings::{Change, Grant};
use lendtab_protocol::{Result, TabId};

use super::network;
use crate::chrome::tabs::{self, Tab};
use crate::clock::{self, race};
use crate::context::{InSession, OnTab};
use crate::{settings, state};

impl InSession {
    /// Shows `prompt` until the person answers or the call's time runs out.
    pub(super) async fn ask(&self, mut prompt: Prompt) -> Result<Grant> {
        prompt.agent = state::read(|state| state.registry.name_in_requests(&self.id))?;
        prompt.reason = prompt.reason.map(|reason| crate::secrets::masked_words(&self.id, &reason));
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
        if verdict == Decision::Denied {
            if prompt.question != Question::Act {
                state::update_registry(|registry| registry.refuse_site(&self.id, &prompt.origin));
                network::update().await;
            }
            return Err(prompt.denied());
        }
        match (choices.always, prompt.question) {
            (false, _) => {}
            (true, Question::Site(_)) => Site::parse(&prompt.title)
                .into_iter()
                .for_each(|site| settings::change(Change::AllowSite(site, true))),
            (true, _) => settings::change(Change::AlwaysLend(prompt.origin, Some(choices.grant))),
        }
        Ok(choices.grant)
    }

    /// `barrier` gives what closes `url`, for whichever tab is to go there.
    pub(super) async fn clear(&self, url: &str, barrier: impl Fn() -> Option<Barrier>) -> Result<()> {
        if let Some(Barrier::AskFirst(site, cause)) = barrier() {
            let prompt = Prompt {
                question: Question::Site(cause),
                title: site.to_string(),
                origin: web_origin(url).unwrap_or_default(),
                offers_always: cause == Cause::Unlisted,
                ..Default::default()
            };
            let allowed = async { Box::pin(self.ask(prompt)).await.map(drop) };
            race(allowed, state::until(|_| barrier().is_none().then_some(Ok(())))).await?;
            state::update_with_settings(|registry, settings| registry.allow_site(settings, &self.id, url));
            network::update().await;
        }
        // The rule may have become a block meanwhile.
        barrier().map_or(Ok(()), |barrier| Err(barrier.error()))
    }

    /// The terms on which the person lends `tab` where it is now. They are asked unless a setting answers.
    pub async fn ask_for_tab(&self, tab: &Tab, mut prompt: Prompt) -> Result<Grant> {
        (prompt.tab, prompt.title) = (tab.id, tab.title.clone());
        prompt.origin = web_origin(&tab.url).unwrap_or_default();
        prompt.offers_scripts = !prompt.read_only && state::read(|state| state.settings.scripts);
        prompt.offers_always = state::read(|state| !state.session_gate(&self.id).always_asks(&tab.url));
        let Prompt { read_only, wants_scripts, .. } = prompt;
        let standing = state::until(|state| {
            let grant = state.session_gate(&self.id).standing_grant(&tab.url);
            grant.filter(|grant| grant.scripts || !wants_scripts).map(Ok)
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
