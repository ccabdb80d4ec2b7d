use lendtab_core::address;
use lendtab_core::tab::loading::Mark;
use lendtab_protocol::commands::{
    Navigate, NavigateBack, NavigateForward, Navigated, Phase, Reload, WaitForNavigation,
};
use lendtab_protocol::text::{quote, shorten};
use lendtab_protocol::{EffectState, Error, Handle, Reason, Result};
use serde_json::json;

use crate::chrome::{self, tabs};
use crate::clock::{self, within};
use crate::context::OnTab;
use crate::probe::TOP_FRAME;

/// A page cannot tell whether there is a history entry on another site, so we see whether anything starts.
const HISTORY_TIMEOUT_MS: u64 = 2000;

/// The URL to load, in the browser's own spelling.
pub fn checked_url(typed: &str) -> Result<String> {
    let parsed = web_sys::Url::new(&address::to_load(typed)?);
    parsed
        .map(|url| url.href())
        .map_err(|_| Error::new(Reason::InvalidUrl, format!("{} is not a URL", quote(&shorten(typed, 80)))))
}

impl Handle<Navigate> for OnTab {
    async fn handle(&self, Navigate { url, until }: Navigate) -> Result<Navigated> {
        match url.as_deref().unwrap_or_default() {
            "back" => self.handle(NavigateBack { until }).await,
            "forward" => self.handle(NavigateForward { until }).await,
            typed => self.load(&checked_url(typed)?, until.wait_until).await,
        }
    }
}

impl Handle<NavigateBack> for OnTab {
    async fn handle(&self, request: NavigateBack) -> Result<Navigated> {
        self.revisit("navigate-back", request.until.wait_until, self.traverse(-1, "tabs.goBack")).await
    }
}

impl Handle<NavigateForward> for OnTab {
    async fn handle(&self, request: NavigateForward) -> Result<Navigated> {
        self.revisit("navigate-forward", request.until.wait_until, self.traverse(1, "tabs.goForward")).await
    }
}

impl Handle<Reload> for OnTab {
    async fn handle(&self, request: Reload) -> Result<Navigated> {
        let reload =
            async { chrome::run("tabs.reload", json!([self.id, { "bypassCache": request.hard }])).await };
        self.revisit("reload", request.until.wait_until, reload).await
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
        self.call.on_timeout(
            self.too_slow(phase).with_hint("If no navigation was due, use `bsk wait` or `bsk observe`."),
        );
        let arrived = self.arrival(mark, phase).await;
        self.update(|tab| tab.before_action = None);
        self.vet_arrival(arrived, phase).await
    }
}

impl OnTab {
    pub async fn load(&self, url: &str, phase: Phase) -> Result<Navigated> {
        self.clear_url(url).await?;
        crate::guard::network::bind_workers_of(self.id, url).await;
        let arrived = self.navigation(phase, tabs::update(self.id, json!({ "url": url }))).await?;
        Ok(Navigated { url: Some(url.into()), ..arrived })
    }

    async fn revisit(
        &self,
        command: &str,
        phase: Phase,
        start: impl Future<Output = Result<()>>,
    ) -> Result<Navigated> {
        let previous_url = Some(self.read(|tab| tab.loading.url.clone())?);
        Ok(Navigated { command: Some(command.into()), previous_url, ..self.navigation(phase, start).await? })
    }

    async fn navigation(&self, phase: Phase, start: impl Future<Output = Result<()>>) -> Result<Navigated> {
        self.ask_to_leave().await?;
        let mark = self.read(|tab| tab.loading.mark())?;
        self.update(|tab| tab.before_action = Some(mark));
        self.call.effect.set(EffectState::Unknown);
        self.call.on_timeout(self.too_slow(phase));
        start.await?;
        let arrived =
            self.arrival(mark, phase).await.inspect_err(|_| self.call.effect.set(EffectState::Committed));
        self.vet_arrival(arrived, phase).await
    }

    async fn traverse(&self, delta: i32, by_browser: &str) -> Result<()> {
        let mark = self.read(|tab| tab.loading.mark())?;
        // The browser's own buttons skip entries that were made without a real click, as all of ours are.
        let asked = match self.probe::<bool>(TOP_FRAME, "traverse", delta).await {
            Err(error) if error.reason == Reason::PageNotScriptable || error.reason.is_off_limits() => {
                chrome::run(by_browser, json!([self.id])).await.is_ok()
            }
            Err(error) if error.reason == Reason::PageChanged => true,
            asked => asked?,
        };
        let started = self.until(|tab| tab.loading.navigated_since(mark).then_some(()));
        if asked && let Some(started) = within(HISTORY_TIMEOUT_MS, started).await {
            return started;
        }
        let message = format!("there is no page to go {} to", if delta < 0 { "back" } else { "forward" });
        Err(Error::new(Reason::NoHistoryEntry, message).with_effect(EffectState::None))
    }

    /// Waits for the navigations since `mark` to reach `phase`.
    async fn arrival(&self, mark: Mark, phase: Phase) -> Result<Navigated> {
        self.until(|tab| tab.loading.outcome(mark, phase)).await??;
        while phase == Phase::NetworkIdle && !self.read(|tab| tab.loading.is_network_idle(clock::now()))? {
            clock::sleep(25).await;
        }
        // The dialogs of its load wait in the page until the probe is there to pass them on.
        self.greet().await;
        self.read(|tab| Navigated {
            tab_id: self.id,
            reached: phase,
            final_url: tab.loading.url.clone(),
            status: tab.loading.status.filter(|&status| status >= 400),
            ..Default::default()
        })
    }

    fn too_slow(&self, phase: Phase) -> Error {
        let message = format!("tab {} did not reach {phase} in {}", self.id, self.call.timeout);
        Error::new(Reason::NavigationTimeout, message)
            .with_data("reached", "timeout")
            .with_data("tab_id", self.id)
    }
}
