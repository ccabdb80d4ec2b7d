//! Taking a tab to a page, and following it there within the site rules.

use lendtab_core::access::Barrier;
use lendtab_core::address::to_load;
use lendtab_core::files::pdf::pdf_note;
use lendtab_core::tab::load_failures::unanswered;
use lendtab_core::tab::loading::Mark;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::user::consent::{Prompt, Question};
use lendtab_protocol::commands::{Navigated, Phase};
use lendtab_protocol::policy::ResultInfo;
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{EffectState, Error, Reason, Result};

use super::{dialogs, readiness};
use crate::access::{asking, gate, network};
use crate::browser::pdfs;
use crate::browser::tabs::{self, frames};
use crate::runtime::clock;
use crate::state::handles::OnTab;

/// The URL to load, in the browser's own spelling.
pub fn checked_url(typed: &str) -> Result<String> {
    let parsed = web_sys::Url::new(&to_load(typed)?);
    parsed
        .map(|url| url.href())
        .map_err(|_| Error::new(Reason::InvalidUrl, format!("{} is not a URL", quote(&shorten(typed, 80)))))
}

pub async fn load(tab: &OnTab, url: &str, phase: Phase) -> Result<Navigated> {
    asking::clear_url(tab, url).await?;
    network::bind_workers_of(tab.id(), url).await;
    let arrived = follow(tab, phase, async { Ok(tabs::load(tab.id(), url).await?) }).await?;
    Ok(Navigated { url: Some(url.into()), ..arrived })
}

/// Lets the page object, runs `start`, and waits for where that leads.
pub async fn follow(tab: &OnTab, phase: Phase, start: impl Future<Output = Result<()>>) -> Result<Navigated> {
    dialogs::ask_to_leave(tab).await?;
    let mark = tab.read(|tab| tab.loading.mark())?;
    tab.update(|tab| tab.before_action = Some(mark));
    tab.call().effect.set(EffectState::Unknown);
    tab.call().on_timeout(too_slow(tab, phase, false));
    start.await?;
    let arrived =
        arrival(tab, mark, phase).await.inspect_err(|_| tab.call().effect.set(EffectState::Committed));
    vet_arrival(tab, arrived, phase).await
}

/// Waits for the navigations since `mark` to reach `phase`.
pub async fn arrival(tab: &OnTab, mark: Mark, phase: Phase) -> Result<Navigated> {
    let outcome = tab.until(|known| {
        if known.loading.navigated_since(mark) {
            tab.call().on_timeout(too_slow(tab, phase, !known.loading.is_pending()));
        }
        known.loading.outcome(mark, phase)
    });
    outcome.await??;
    while phase == Phase::NetworkIdle && !tab.read(|tab| tab.loading.is_network_idle(clock::now()))? {
        clock::sleep(25).await;
    }
    // The dialogs of its load wait in the page until the probe is there to pass them on.
    readiness::greet(tab).await;
    let tab_id = tab.id();
    if pdfs::load_of(tab_id, &tab.url()?).is_some() {
        tab.call().note(pdf_note(tab_id));
    }
    tab.read(|tab| Navigated {
        tab_id,
        reached: phase,
        final_url: tab.loading.url.clone(),
        status: tab.loading.bad_status(),
        ..Default::default()
    })
}

pub fn too_slow(tab: &OnTab, phase: Phase, has_page: bool) -> Error {
    let message = format!("tab {} did not reach {phase} in {}", tab.id(), tab.call().timeout);
    let error = if has_page { Error::new(Reason::NavigationTimeout, message) } else { unanswered(message) };
    error.with_data("reached", "timeout").with_data("tab_id", tab.id())
}

/// Puts the need for a sign-in in place of the outcome of a command that met the browser's dialog for one.
pub fn unless_sign_in<T>(tab: &OnTab, outcome: Result<(T, ResultInfo)>) -> Result<(T, ResultInfo)> {
    let cause = tab.read(|tab| tab.loading.error_page.clone()).ok().flatten();
    let Some(mut sign_in) = cause.filter(|it| it.reason == Reason::SignInRequired) else { return outcome };
    match &outcome {
        Err(error) if error.reason == Reason::PageNotScriptable => Err(sign_in),
        Ok((_, info)) if info.acted.as_ref().is_some_and(|acted| acted.navigated_to.is_some()) => {
            sign_in.message = format!("{} was done, but {}", tab.call().spec.name, sign_in.message);
            Err(sign_in.with_effect(EffectState::Committed))
        }
        _ => outcome,
    }
}

/// Judges where a navigation has ended, which a redirect may have chosen.
pub async fn vet_arrival(tab: &OnTab, arrived: Result<Navigated>, phase: Phase) -> Result<Navigated> {
    let Ok(url) = tab.url() else { return arrived };
    if gate::site_barrier(tab.id(), &url).is_none() {
        return arrived;
    }
    tab.call().effect.set(EffectState::Committed);
    asking::clear_url(tab, &url).await?;
    if arrived.is_ok() { arrived } else { retry_load(tab, phase).await }
}

/// Asks the person whatever must be asked before the tab's page may be used, and loads a page that a rule stopped.
pub async fn clear_page(tab: &OnTab) -> Result<()> {
    while let Some(barrier) = gate::barrier(tab.id()) {
        let url = tab.url()?;
        let was_stopped = gate::site_barrier(tab.id(), &url).is_some();
        match barrier {
            Barrier::Unlent(_) => {
                let prompt = Prompt { question: Question::Moved, ..Default::default() };
                Box::pin(asking::renew_loan(tab, &url, prompt)).await?
            }
            _ => asking::clear_url(tab, &url).await?,
        }
        if was_stopped && tab.url()? == url && shows_error_page(tab).await {
            let effect = tab.call().effect.get();
            retry_load(tab, Phase::Load).await?;
            tab.call().effect.set(effect);
        }
    }
    Ok(())
}

async fn retry_load(tab: &OnTab, phase: Phase) -> Result<Navigated> {
    let url = tab.read(|tab| tab.loading.url_to_retry())?;
    Box::pin(load(tab, &url, phase)).await
}

async fn shows_error_page(tab: &OnTab) -> bool {
    let frames = frames::known(tab.id()).await.unwrap_or_default();
    frames.iter().any(|frame| frame.frame_id == TOP_FRAME && frame.error_occurred)
}
