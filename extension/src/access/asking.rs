//! Putting a question to the person, and recording what they grant.

use lendtab_core::access::sites::{Site, web_origin};
use lendtab_core::access::{Barrier, Cause};
use lendtab_core::user::consent::{Decision, Prompt, Question};
use lendtab_core::user::settings::{Change, Grant};
use lendtab_protocol::{Result, TabId};

use super::{gate, network};
use crate::browser::tabs::{self, Tab};
use crate::runtime::clock::{self, race};
use crate::runtime::watch;
use crate::state::handles::{InSession, OnTab};
use crate::state::{masking, registry};
use crate::user::prompts::ConsentRequest;
use crate::user::settings;

/// Shows `prompt` until the person answers or the call's time runs out.
pub async fn ask(session: &InSession, mut prompt: Prompt) -> Result<Grant> {
    let (call, id) = (session.call(), session.id());
    prompt.agent = registry::read(|registry| registry.name_in_requests(id))?;
    prompt.reason = prompt.reason.map(|reason| masking::masked_words(id, &reason));
    prompt.session = id.into();
    if prompt.expires_at_ms == 0 {
        prompt.expires_at_ms = call.deadline_ms;
    }
    let request = ConsentRequest::new(prompt.clone())?;
    let earlier = call.swap_timeout_error(Some(prompt.unanswered(call.timeout)));
    let (decision, choices) = request.answer().await;
    call.on_timeout(earlier);
    if decision == Decision::Denied {
        if prompt.question != Question::Act {
            registry::update(|registry| registry.refuse_site(id, &prompt.origin));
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

/// Refuses a URL on a blocked site, and asks the person where a rule says to. It is for a new tab.
pub async fn clear_new_url(session: &InSession, url: &str) -> Result<()> {
    clear(session, url, &|| gate::session_barrier(session.id(), url)).await
}

/// The same for a URL that this tab is to load.
pub async fn clear_url(tab: &OnTab, url: &str) -> Result<()> {
    clear(&tab.in_session(), url, &|| gate::site_barrier(tab.id(), url)).await
}

/// A file from a site that the tab's loan does not cover is judged as if an own tab had fetched it.
pub async fn clear_download(tab: &OnTab, url: &str) -> Result<()> {
    let is_closed = || gate::of_tab(tab.id(), |gate| gate.page_barrier(url).is_some());
    clear(&tab.in_session(), url, &|| gate::session_barrier(tab.session(), url).filter(|_| is_closed())).await
}

async fn clear(session: &InSession, url: &str, barrier: &dyn Fn() -> Option<Barrier>) -> Result<()> {
    if let Some(Barrier::AskFirst(site, cause)) = barrier() {
        let prompt = Prompt {
            question: Question::Site(cause),
            title: site.to_string(),
            origin: web_origin(url).unwrap_or_default(),
            offers_always: cause == Cause::Unlisted,
            ..Default::default()
        };
        let allowed = async { Box::pin(ask(session, prompt)).await.map(drop) };
        race(allowed, watch::until(|| barrier().is_none().then_some(Ok(())))).await?;
        settings::read(|settings| {
            registry::update(|registry| registry.allow_site(settings, session.id(), url))
        });
        network::update().await;
    }
    // The rule may have become a block meanwhile.
    barrier().map_or(Ok(()), |barrier| Err(barrier.error()))
}

/// The terms on which the person lends `tab` where it is now. They are asked unless a setting answers.
pub async fn ask_for_tab(session: &InSession, tab: &Tab, mut prompt: Prompt) -> Result<Grant> {
    (prompt.tab, prompt.title) = (tab.id, tab.title.clone());
    prompt.origin = web_origin(&tab.url).unwrap_or_default();
    prompt.offers_scripts = !prompt.read_only && settings::read(|settings| settings.scripts);
    prompt.offers_always = !gate::of_session(session.id(), |gate| gate.always_asks(&tab.url));
    let Prompt { read_only, wants_scripts, .. } = prompt;
    let standing = watch::until(|| {
        let grant = gate::of_session(session.id(), |gate| gate.standing_grant(&tab.url));
        grant.filter(|grant| grant.scripts || !wants_scripts).map(Ok)
    });
    let grant = race(standing, race(Box::pin(ask(session, prompt)), closed(tab.id))).await?;
    session.call().on_timeout(None);
    Ok(Grant { read_only: grant.read_only || read_only, ..grant })
}

/// Asks about a tab that is lent already, and adds the answer to its terms.
pub async fn renew_loan(tab: &OnTab, url: &str, prompt: Prompt) -> Result<()> {
    let mut shown = tabs::get(tab.id()).await?;
    shown.url = url.into();
    let read_only = gate::of_tab(tab.id(), |gate| gate.grant(url)).is_some_and(|it| it.read_only);
    let session = tab.in_session();
    let asked = ask_for_tab(&session, &shown, Prompt { read_only, ..prompt });
    record_loan(tab.id(), url, race(tab.until(|_| None), asked).await?);
    network::update().await;
    Ok(())
}

/// Records that the person has lent `tab` on the site of `url`.
pub fn record_loan(tab: TabId, url: &str, grant: Grant) {
    settings::read(|settings| registry::update(|registry| registry.lend(settings, tab, url, grant)));
}

/// Fails once the tab is gone.
async fn closed<T>(tab: TabId) -> Result<T> {
    loop {
        clock::sleep(250).await;
        tabs::get(tab).await?;
    }
}
