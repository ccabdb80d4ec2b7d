//! Filling a leased tab's console and network logs.

use futures_util::future::join_all;
use lendtab_core::address::is_web_page;
use lendtab_core::tab::frames::FrameInfo;
use lendtab_core::tab::operations;
use lendtab_protocol::{Result, TabId};

use super::{overrides, probe};
use crate::access::gate;
use crate::browser::events::RequestEvent;
use crate::browser::tabs::frames;
use crate::runtime::clock::{self, within};
use crate::state::handles::OnTab;
use crate::state::tab_state;

/// The log of a hung page is worth reading too.
const FRAME_TIMEOUT_MS: u64 = 1500;

pub fn on_request(request: RequestEvent) {
    if !gate::hides_report(request.tab_id, request.is_for_page(), &request.url) {
        tab_state::update(request.tab_id, |tab| tab.logs.take_exchange(request.into_exchange()));
    }
}

/// Takes what a frame's hooks have recorded.
pub fn on_batch(tab: TabId, json: &str) {
    let wants_bodies = overrides::of(tab).bodies;
    tab_state::update(tab, |tab| tab.logs.take_batch(json, wants_bodies, clock::now()));
}

/// Fetches what the frames have recorded and not yet sent, and says whether all of them answered.
pub async fn collect(tab: &OnTab) -> Result<bool> {
    let collect = async |frame: FrameInfo| {
        let batch = probe::call(tab, frame.frame_id, operations::TAKE_PAGE_LOGS, &()).await;
        batch.iter().for_each(|batch| on_batch(tab.id(), batch));
        // A frame that never loaded has logged nothing.
        batch.is_ok() || frame.error_occurred || !is_web_page(&frame.url)
    };
    let frames = frames::list(tab.id()).await?;
    let answers = within(FRAME_TIMEOUT_MS, join_all(frames.into_iter().map(collect))).await;
    if answers.is_none() {
        tab.call().note("part of the page is not answering, so its latest entries may be missing");
    }
    Ok(answers.is_some_and(|answers| !answers.contains(&false)))
}
