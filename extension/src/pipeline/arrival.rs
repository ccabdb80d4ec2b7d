//! The short view that ends a command which arrives at a page. The command has succeeded, with a view or without.

use lendtab_core::address::BLANK;
use lendtab_core::tab::operations::TOP_FRAME;
use lendtab_core::view::CaptureRequest;
use lendtab_protocol::commands::{Phase, VIEW_FIELD};
use lendtab_protocol::{EffectState, Error, Reason, Result};

use super::handlers::Done;
use crate::access::gate;
use crate::page::capture;
use crate::runtime::clock::{self, within};
use crate::state::call::CallContext;
use crate::state::handles::{InSession, OnTab};
use crate::state::tab_queue;
use crate::state::tab_state::TabState;

const VIEW_TIMEOUT_MS: u64 = 2000;
/// No deadline can interrupt the work on a capture, so a larger one is left alone.
const MAX_NODES: usize = 100_000;
const NO_QUICK_VIEW: &str = "the page is too large or busy for a quick view: run `bsk observe`";
/// Many applications fetch their content once they have loaded. Others keep a request open for good.
const CONTENT_TIMEOUT_MS: u64 = 500;
/// For the page to draw an answer that it has got.
const DRAWING_MS: u64 = 30;
/// A request that is older is not for the page's first content.
const RECENT_MS: u64 = 2000;

pub fn is_due(call: &CallContext) -> bool {
    call.policy.ends_with_view && call.is_printed
}

/// For a command that holds the front of the tab's queue.
pub async fn add_view(tab: &OnTab, done: &mut Done) {
    add(tab, done, view(tab)).await;
}

pub async fn add_view_of_named_tab(session: &InSession, done: &mut Done) {
    let Ok(tab) = &session.leased_tab(done.1.tab).await else { return };
    let in_turn = async {
        let _place = tab_queue::reach_front(tab).await?;
        view(tab).await
    };
    add(tab, done, in_turn).await;
}

async fn add(tab: &OnTab, (result, _): &mut Done, view: impl Future<Output = Result<Option<String>>>) {
    let call = tab.call();
    // The person may stop the call meanwhile.
    call.effect.set(EffectState::Committed);
    let allowed_ms = VIEW_TIMEOUT_MS.min(call.deadline_ms.saturating_sub(clock::now()) / 2);
    match within(allowed_ms, Box::pin(view)).await {
        Some(Ok(Some(view))) => result[VIEW_FIELD] = view.into(),
        None | Some(Err(Error { reason: Reason::DeadlineExceeded, .. })) => call.note(NO_QUICK_VIEW),
        Some(_) => {}
    }
}

async fn view(tab: &OnTab) -> Result<Option<String>> {
    let is_readable = |known: &TabState| {
        known.loading.has_reached(Phase::DomContentLoaded)
            && known.loading.url != BLANK
            && !known.dialogs.blocked
    };
    if !tab.read(is_readable)? || gate::barrier(tab.id()).is_some() {
        return Ok(None);
    }
    // The result names the page that the command reached, so the view may be of no later one.
    let mark = tab.read(|known| known.loading.mark())?;
    let since_ms = clock::now().saturating_sub(RECENT_MS);
    let is_fetching = |known: &TabState| known.loading.is_fetching_first_content(since_ms);
    let content = async {
        while tab.read(is_fetching)? {
            tab.until(|known| (!is_fetching(known)).then_some(())).await?;
            clock::sleep(DRAWING_MS).await;
        }
        Result::<()>::Ok(())
    };
    let has_content = within(CONTENT_TIMEOUT_MS, content).await.is_some();
    if !tab.read(is_readable)? {
        return Ok(None);
    }
    let request = &CaptureRequest { max_elements: MAX_NODES as u32 / 2, ..Default::default() };
    let top = async || match capture::one_frame(tab, TOP_FRAME, request).await? {
        top if top.partial || top.nodes.len() / 3 > MAX_NODES => {
            Err(Error::new(Reason::DeadlineExceeded, NO_QUICK_VIEW))
        }
        top => Ok(top),
    };
    let outline = capture::page_by(tab, request, &|| Box::pin(top())).await?.outline();
    if tab.read(|known| known.loading.replaced_since(mark))? || gate::barrier(tab.id()).is_some() {
        return Ok(None);
    }
    let view = tab.update(|known| outline.first_screen(&mut known.shown.sightings));
    Ok(view.map(|view| if has_content { view } else { view + "\n… the page is still fetching" }))
}
