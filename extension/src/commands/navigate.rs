use lendtab_core::tab::loading::Mark;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::commands::{
    Navigate, NavigateBack, NavigateForward, Navigated, Phase, Reload, WaitForNavigation,
};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};

use crate::browser::tabs;
use crate::page::mocks::telling;
use crate::page::{navigation, probe};
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;

/// A page cannot tell whether there is a history entry on another site, so we see whether anything starts.
const HISTORY_TIMEOUT_MS: u64 = 2000;

impl Handle<Navigate> for OnTab {
    async fn handle(&self, Navigate { url, until }: Navigate) -> Result<Navigated> {
        match url.as_deref().unwrap_or_default() {
            "back" => self.handle(NavigateBack { until }).await,
            "forward" => self.handle(NavigateForward { until }).await,
            typed => {
                afresh(self, navigation::load(self, &navigation::checked_url(typed)?, until.wait_until)).await
            }
        }
    }
}

impl Handle<NavigateBack> for OnTab {
    async fn handle(&self, request: NavigateBack) -> Result<Navigated> {
        revisit(self, "navigate-back", request.until.wait_until, traverse(self, -1)).await
    }
}

impl Handle<NavigateForward> for OnTab {
    async fn handle(&self, request: NavigateForward) -> Result<Navigated> {
        revisit(self, "navigate-forward", request.until.wait_until, traverse(self, 1)).await
    }
}

impl Handle<Reload> for OnTab {
    async fn handle(&self, request: Reload) -> Result<Navigated> {
        let reload = async { Ok(tabs::reload(self.id(), request.hard).await?) };
        afresh(self, revisit(self, "reload", request.until.wait_until, reload)).await
    }
}

impl Handle<WaitForNavigation> for OnTab {
    async fn handle(&self, request: WaitForNavigation) -> Result<Navigated> {
        let phase = request.until.wait_until;
        let mark = self.read(|tab| {
            let under_way = tab.before_action.filter(|&mark| tab.loading.navigated_since(mark));
            let loading = !tab.loading.is_pending() && !tab.loading.has_reached(Phase::Load);
            under_way.unwrap_or(if loading { Mark::ANY } else { tab.loading.mark() })
        })?;
        self.call().on_timeout(
            navigation::too_slow(self, phase, true)
                .with_hint("No navigation began. Use `bsk wait` or `bsk observe`."),
        );
        let arrived = navigation::arrival(self, mark, phase).await;
        self.update(|tab| tab.before_action = None);
        navigation::vet_arrival(self, arrived, phase).await
    }
}

/// A page that is loaded afresh shows nothing that mocks told the one before it.
async fn afresh(tab: &OnTab, load: impl Future<Output = Result<Navigated>>) -> Result<Navigated> {
    let (started_ms, mark) = (clock::now(), tab.read(|tab| tab.loading.mark())?);
    let arrived = Box::pin(load).await?;
    if tab.read(|tab| tab.loading.replaced_since(mark))? {
        telling::restart(tab.id(), started_ms);
    }
    Ok(arrived)
}

async fn revisit(
    tab: &OnTab,
    command: &str,
    phase: Phase,
    start: impl Future<Output = Result<()>>,
) -> Result<Navigated> {
    let previous_url = Some(tab.url()?);
    Ok(Navigated {
        command: Some(command.into()),
        previous_url,
        ..navigation::follow(tab, phase, start).await?
    })
}

async fn traverse(tab: &OnTab, delta: i32) -> Result<()> {
    let mark = tab.read(|tab| tab.loading.mark())?;
    // The browser's own buttons skip entries that were made without a real click, as all of ours are.
    let asked = match probe::call(tab, TOP_FRAME, operations::TRAVERSE, &delta).await {
        Err(error) if error.reason == Reason::PageNotScriptable || error.reason.is_off_limits() => {
            tabs::traverse(tab.id(), delta).await.is_ok()
        }
        Err(error) if error.reason == Reason::PageChanged => true,
        asked => asked?,
    };
    let started = tab.until(|tab| tab.loading.navigated_since(mark).then_some(()));
    if asked && let Some(started) = within(HISTORY_TIMEOUT_MS, started).await {
        return started;
    }
    let message = format!("there is no page to go {} to", if delta < 0 { "back" } else { "forward" });
    Err(Error::new(Reason::NoHistoryEntry, message).with_effect(EffectState::None))
}
