//! Whether a tab's page is there to be worked on: awake, answering, and kept going while hidden.

use futures_util::future::join;
use lendtab_core::user::focus::PageMode;
use lendtab_protocol::{Error, Liveness, Reason, Result, TabId, Tool};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use crate::chrome::{self, tabs};
use crate::clock::{race, within};
use crate::context::{OnTab, unresponsive};
use crate::overrides;
use crate::probe::{self, TOP_FRAME};
use crate::state::{self, TabState};

/// A page that says nothing for this long is hung, unless the command allows longer.
const ANSWER_TIMEOUT_MS: u64 = 8000;
const GREETING_TIMEOUT_MS: u64 = 1000;

/// Puts the probe into a leased tab's new document. It relays the worker's clock and the page's dialogs.
pub fn on_new_document(tab: TabId, frame: i32) {
    let Some(session) = state::read(|state| Some(state.registry.lease(tab)?.session.clone())) else { return };
    state::update_tab(tab, |tab| {
        (tab.seen.frameless, tab.seen.light) = (false, false);
        if frame == TOP_FRAME {
            (tab.page, tab.dialogs.blocked) = (None, false);
            tab.awaiting_probe.clear();
        }
        tab.awaiting_probe.insert(frame);
    });
    spawn_local(async move {
        _ = probe::inject_and_run(tab, frame, &session, "pageMode", "null").await;
        state::update_tab(tab, |tab| tab.awaiting_probe.remove(&frame));
        crate::key_shield::tell_frame(tab, frame, &session).await;
        crate::recording::listen_in(tab, frame, &session).await;
        overrides::tell_frame(tab, frame).await;
    });
}

impl OnTab {
    /// Wakes a sleeping tab, and names what keeps a page from answering. Navigation and logs need no answer.
    pub async fn make_ready(&self, tool: Tool) -> Result<()> {
        self.get_ready(tool, false).await
    }

    /// [`Self::make_ready`] for a command about to run. Its own look will show whether a light page answers.
    pub async fn make_ready_to_run(&self, tool: Tool) -> Result<()> {
        self.get_ready(tool, matches!(tool, Tool::Observe | Tool::Pointer | Tool::Input)).await
    }

    async fn get_ready(&self, tool: Tool, look_follows: bool) -> Result<()> {
        if matches!(tool, Tool::Navigate | Tool::Console) {
            return Ok(());
        }
        let tab = tabs::get(self.id).await?;
        if tab.discarded {
            self.update(|state| state.loading.expect(tab.url));
            self.call.note("Chrome had discarded this tab, so it was loaded again");
            return chrome::run("tabs.reload", json!([self.id])).await;
        }
        if tab.status == "unloaded" {
            return Err(Error::new(Reason::PageCrashed, format!("the page in tab {} has crashed", self.id)));
        }
        if tab.frozen {
            tabs::update(self.id, json!({ "active": true })).await?;
        }
        self.call.page_unproven.set(true);
        let is_familiar = |tab: &TabState| {
            tab.seen.light && tab.page.is_some() && !tab.dialogs.blocked && !tab.loading.is_pending()
        };
        if look_follows && self.read(is_familiar)? {
            return Ok(());
        }
        match self.probe::<PageMode>(TOP_FRAME, "pageMode", ()).await {
            // The probe reports only changes, which would leave a restarted worker without the mode.
            Ok(mode) => _ = self.update(|tab| _ = tab.page.get_or_insert(mode)),
            Err(error) if matches!(error.reason, Reason::PageUnresponsive | Reason::DialogOpen) => {
                return Err(error);
            }
            Err(_) => {}
        }
        Ok(())
    }

    /// Waits for the page's first answer in a call, and names what keeps it from coming.
    pub async fn first_answer<T>(&self, answer: impl Future<Output = Result<T>>) -> Result<T> {
        let blocked = async {
            self.until(|tab| tab.dialogs.blocked.then_some(())).await?;
            Err(Error::new(Reason::DialogOpen, format!("a dialog is open in tab {}", self.id)))
        };
        let patience = self.call.scope.timeout.map_or(ANSWER_TIMEOUT_MS, |_| u64::MAX);
        let usual = self.call.swap_timeout_error(Some(unresponsive()));
        let answer = within(patience, race(answer, blocked)).await;
        self.call.on_timeout(usual);
        self.call.page_unproven.set(false);
        answer.unwrap_or_else(|| {
            // It may only have grown heavy.
            self.update(|tab| tab.seen.light = false);
            Err(unresponsive())
        })
    }

    /// Has a new page and its frames pass on what they have to report.
    pub async fn greet(&self) {
        let frames = self.until(|tab| tab.awaiting_probe.is_empty().then_some(()));
        within(GREETING_TIMEOUT_MS, join(self.probe::<PageMode>(TOP_FRAME, "pageMode", ()), frames)).await;
    }

    pub fn report_rung(&self, brought_forward: bool) {
        let rung = self.read(|tab| Some(tab.page?.rung(tab.live, brought_forward)));
        let rung = rung.ok().flatten();
        self.call.notices.borrow_mut().running = rung;
        let is_partial = rung.is_some_and(|rung| rung.liveness == Liveness::Partial);
        if self.update(|tab| std::mem::replace(&mut tab.told_partial, is_partial)) == Some(false)
            && is_partial
        {
            self.call.note("the tab is hidden; only if content fails to appear, ask the person for Keep live in the popup, or pass --foreground REASON");
        }
    }
}
