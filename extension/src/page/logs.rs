//! Filling a leased tab's console and network logs.

use futures_util::future::{join, join_all};
use lendtab_core::access::sites::is_loopback;
use lendtab_core::address::{is_web_page, origin};
use lendtab_core::tab::frames::FrameInfo;
use lendtab_core::tab::operations;
use lendtab_core::tab::page_logs::{Batch, Stage, Terms, tokens_in, version_in};
use lendtab_protocol::{Result, TabId};
use wasm_bindgen_futures::spawn_local;

use super::mocks::{answering, offline};
use super::{overrides, probe, sources};
use crate::access::gate;
use crate::browser::events::{NavigationEvent, RequestEvent};
use crate::browser::tabs::frames;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::{registry, tab_state};

/// The log of a hung page is worth reading too.
const FRAME_TIMEOUT_MS: u64 = 1500;

pub fn is_on_loopback(tab: TabId) -> bool {
    tab_state::url(tab).is_some_and(|url| is_loopback(&url))
}

pub fn terms(tab: TabId) -> Terms {
    // A closed page's form may be sent to an open site.
    let bodies = (overrides::of(tab).bodies || is_on_loopback(tab)) && gate::barrier(tab).is_none();
    Terms { bodies, mocks: answering::has_answered(tab), offline: offline::is_offline(tab) }
}

fn is_hidden(tab: TabId, is_top: bool, url: &str) -> bool {
    let url = url.strip_prefix("ws").map_or_else(|| url.into(), |rest| format!("http{rest}"));
    gate::hides_report(tab, is_top, &url)
}

pub fn on_request(request: &RequestEvent, stage: Stage) {
    let tab = request.tab_id;
    let seen = request.sighting(if is_hidden(tab, request.is_for_page(), &request.url) {
        Stage::Void
    } else {
        stage
    });
    let terms =
        if seen.body.is_some() || seen.stage == Stage::Failed { terms(tab) } else { Terms::default() };
    let has_doubt = tab_state::update(tab, |tab| {
        if seen.stage == Stage::Sent {
            tokens_in(seen.headers).for_each(|token| tab.secrets.stored.add(token));
        }
        if seen.stage == Stage::Answered && seen.resource_type == "script" {
            tab.scripts.note_load(seen.url, version_in(seen.headers).map(Into::into));
        }
        tab.logs.take_sighting(&seen, terms, clock::now())
    });
    if has_doubt == Some(true) {
        spawn_local(settle_doubts(tab));
    }
}

pub fn on_new_page(at: &NavigationEvent) {
    let url = if is_hidden(at.tab_id, true, &at.url) { origin(&at.url) } else { at.url.clone() };
    tab_state::update(at.tab_id, |tab| {
        tab.scripts.note_new_page();
        tab.logs.mark_page(&url, at.is_from_form(), clock::now());
    });
}

/// Takes what a frame has recorded. `is_late` if the tab has left its page.
pub fn on_batch(tab: TabId, json: &str, is_late: bool) {
    if json.is_empty() {
        return;
    }
    let (mut batch, terms) = (Batch::parse(json, |url| is_hidden(tab, false, url)), terms(tab));
    if is_late {
        batch.mark_as_late();
    }
    tab_state::update(tab, |tab| tab.logs.take_batch(batch, terms, clock::now()));
    if is_on_loopback(tab) {
        sources::console::follow(tab);
    }
}

/// Asks each frame whether it refused the loads that it may have.
async fn settle_doubts(tab: TabId) {
    let Some(session) = registry::holder(tab) else { return };
    for doubt in tab_state::read(tab, |tab| tab.logs.doubts().to_vec()).unwrap_or_default() {
        let question = operations::ANSWER_ABOUT_LOAD.message(&doubt.question);
        let is_refused = probe::ask(tab, doubt.frame, &session, &question).await == Some(true);
        tab_state::update(tab, |tab| tab.logs.settle(&doubt, is_refused, clock::now()));
    }
}

/// False if it did not answer. A frame hands its entries over only once, so they are taken even if the caller gives up.
pub async fn collect_frame(tab: &OnTab, frame: i32) -> bool {
    let tab = tab.clone();
    let take = async move {
        let batch = probe::call(&tab, frame, operations::TAKE_PAGE_LOGS, &()).await?;
        on_batch(tab.id(), &batch, false);
        Result::<()>::Ok(())
    };
    clock::uninterrupted(take).await.is_ok()
}

/// Fetches what the frames have recorded and not yet sent, and says whether all of them answered.
pub async fn collect(tab: &OnTab) -> Result<bool> {
    let collect = async |frame: FrameInfo| {
        // A frame that never loaded has logged nothing.
        collect_frame(tab, frame.frame_id).await || frame.error_occurred || !is_web_page(&frame.url)
    };
    let frames = frames::list(tab.id()).await?;
    let answers = join(settle_doubts(tab.id()), join_all(frames.into_iter().map(collect)));
    let answers = within(FRAME_TIMEOUT_MS, Box::pin(answers)).await.map(|((), answers)| answers);
    if answers.is_none() {
        tab.call().note("part of the page is not answering, so its latest entries may be missing");
    }
    Ok(answers.is_some_and(|answers| !answers.contains(&false)))
}
