//! Whether a tab's page is there to be worked on: awake, answering, and kept going while hidden.

use futures_util::future::join;
use lendtab_core::tab::operations::{self, TOP_FRAME};
use lendtab_protocol::policy::PageNeed;
use lendtab_protocol::{Error, Reason, Result};

use super::probe;
use crate::browser::{scripts, tabs};
use crate::runtime::clock::within;
use crate::state::handles::OnTab;
use crate::state::tab_state::TabState;

const GREETING_TIMEOUT_MS: u64 = 1000;

/// Wakes a sleeping tab, and names what keeps a page from answering, if the command needs an answer.
pub async fn ensure(tab: &OnTab) -> Result<()> {
    prepare(tab, false).await
}

/// [`ensure`] for a command about to run. Its own capture will show whether a light page answers.
pub async fn ensure_for_command(tab: &OnTab) -> Result<()> {
    prepare(tab, tab.call().policy.needs == PageNeed::Capture).await
}

async fn prepare(tab: &OnTab, capture_follows: bool) -> Result<()> {
    if tab.call().policy.needs == PageNeed::Nothing {
        return Ok(());
    }
    if !scripts::is_awake(tab.id()) {
        let now = tabs::get(tab.id()).await?;
        if now.discarded {
            tab.update(|tab| tab.loading.expect(now.url));
            tab.call().note("the browser had discarded this tab, so it was loaded again");
            return Ok(tabs::reload(tab.id(), false).await?);
        }
        if now.has_crashed() || scripts::shows_crash(tab.id()) {
            return Err(Error::new(Reason::PageCrashed, format!("the page in tab {} has crashed", tab.id())));
        }
        if now.frozen {
            tabs::activate(tab.id()).await?;
        }
    }
    tab.call().page_unproven.set(true);
    let is_familiar = |tab: &TabState| {
        tab.shown.light && tab.page.is_some() && !tab.dialogs.blocked && !tab.loading.is_pending()
    };
    if capture_follows && tab.read(is_familiar)? {
        return Ok(());
    }
    match probe::call(tab, TOP_FRAME, operations::PAGE_MODE, &()).await {
        // The probe reports only changes, which would leave a restarted worker without the mode.
        Ok(mode) => _ = tab.update(|tab| _ = tab.page.get_or_insert(mode)),
        Err(error) if matches!(error.reason, Reason::PageUnresponsive | Reason::DialogOpen) => {
            return Err(error);
        }
        Err(_) => {}
    }
    Ok(())
}

/// Has a new page and its frames pass on what they have to report.
pub async fn greet(tab: &OnTab) {
    let frames = tab.until(|tab| tab.awaiting_probe.is_empty().then_some(()));
    within(GREETING_TIMEOUT_MS, join(probe::call(tab, TOP_FRAME, operations::PAGE_MODE, &()), frames)).await;
}

/// Has the result say that the page is still loading, even if the command did not read it.
pub fn report_loading(tab: &OnTab) {
    let (mark, now) = (&tab.call().still_loading, tab.read(|tab| tab.loading.unfinished()).ok().flatten());
    mark.set(mark.get().or(now));
}

/// Has the result say how well the page runs.
pub fn report_liveness(tab: &OnTab, brought_forward: bool) {
    let running = tab.read(|tab| Some(tab.page?.liveness(tab.live, brought_forward))).ok().flatten();
    tab.call().notices.borrow_mut().running = running;
}
